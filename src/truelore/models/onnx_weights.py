"""Read a quantized BERT's weights out of its ONNX file, for machines without ONNX Runtime.

The file is pinned by its checksum, so only the few protobuf fields that it uses are known here.

That runtime has no wheel for several systems, and a dependency's marker cannot tell musl from
glibc. The two engines' vectors have a cosine of 0.99, so they share an index.
"""

from collections.abc import Iterator
from typing import Any

import numpy as np

from truelore.models.bert import Matrix

_GRAPH = 7  # Of a model.
_NODE, _TENSOR = 1, 5  # Of a graph.
_INPUT, _NODE_NAME = 1, 3  # Of a node.
_SIZE, _TYPE, _FLOATS, _INTEGERS, _NAME, _BYTES = 1, 2, 4, 5, 8, 9  # Of a tensor.
_TYPES = {1: np.float32, 2: np.uint8, 3: np.int8, 7: np.int64}
_PRODUCT, _QUANTIZED = "/MatMul_quant", "_quantized"


def _number(data: memoryview, position: int) -> tuple[int, int]:
    value = shift = 0
    while True:
        value |= (data[position] & 127) << shift
        position, shift = position + 1, shift + 7
        if data[position - 1] < 128:
            return value, position


def _fields(message: memoryview) -> Iterator[tuple[int, Any]]:
    position = 0
    while position < len(message):
        key, position = _number(message, position)
        value, position = _number(message, position)
        if key & 7:  # The number was a length.
            yield key >> 3, message[position : (position := position + value)]
        else:
            yield key >> 3, value


def _all(message: memoryview, field: int) -> list[Any]:
    return [value for number, value in _fields(message) if number == field]


def _tensor(message: memoryview) -> tuple[str, Any]:
    fields = dict(_fields(message))
    name, shape = str(fields[_NAME], "ascii"), _all(message, _SIZE)
    if _INTEGERS in fields:  # A zero point, which is the same for every column.
        return name, np.float32(_number(fields[_INTEGERS], 0)[0])
    data = fields.get(_BYTES) or fields[_FLOATS]
    return name, np.frombuffer(data, _TYPES[fields[_TYPE]]).reshape(shape)


def load_tensors(path: str) -> dict[str, Matrix]:
    """Return the weights as floats, under the names that `bert.Encoder` uses."""
    with open(path, "rb") as file:
        (graph,) = _all(memoryview(file.read()), _GRAPH)
    stored = dict(map(_tensor, _all(graph, _TENSOR)))

    def restored(name: str) -> Matrix:
        name = name.removesuffix(_QUANTIZED)
        values: Matrix = stored[name + _QUANTIZED] - stored[f"{name}_zero_point"]
        values *= stored[f"{name}_scale"]
        return values

    tensors = {}
    for name, values in stored.items():
        if name.startswith("embeddings.") and name.endswith(_QUANTIZED):
            tensors[name.removesuffix(_QUANTIZED)] = restored(name)
        elif name.endswith((".weight", ".bias")):
            tensors[name] = values.copy()  # The file leaves them unaligned.
    for node in _all(graph, _NODE):  # Only the node that uses a matrix tells which one it is.
        if (name := str(_all(node, _NODE_NAME)[0], "ascii")).endswith(_PRODUCT):
            layer = name.removesuffix(_PRODUCT).strip("/").replace("/", ".")
            tensors[f"{layer}.weight"] = restored(str(_all(node, _INPUT)[1], "ascii")).T
    return tensors
