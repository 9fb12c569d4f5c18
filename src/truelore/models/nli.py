"""The natural language inference (NLI) model: a DeBERTa-v3 cross-encoder, implemented in numpy.

The weights are memory-mapped: most of them are the token embeddings, of which few rows are needed.
"""

import json
import math
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from tokenizers import Tokenizer

from truelore.models.download import Model

_WEIGHTS, _TOKENIZER = "model.safetensors", "tokenizer.json"
MODEL = Model(
    "cross-encoder/nli-deberta-v3-xsmall",
    "a150876415327c80daeff35ca6f68f5ed8cf5c24",
    {
        _WEIGHTS: (283_353_172, "4e4fc4977f8d29d2a164255c8f69b9d6c158deeb309bb5e70445b94666ccd9e9"),
        _TOKENIZER: (8_656_624, "5124ef2ead1a10a717703bc436de7f353da76d6340e4587719b42b1693707964"),
    },
)
Matrix = NDArray[np.float32]
_LAYERS, _HEADS, _HEAD_SIZE = 12, 6, 64
_ZERO_DISTANCE = 256  # Its row in the table of relative positions.
_MAX_TOKENS = 128  # Up to here each distance has its own row; beyond, they share rows.
_START, _SEPARATOR = 1, 2


class NliScores(NamedTuple):
    contradiction: float
    entailment: float
    neutral: float


def _map_safetensors(path: str) -> dict[str, Matrix]:
    data = np.asarray(np.memmap(path, np.uint8, "r"))
    start = 8 + int.from_bytes(data[:8].tobytes(), "little")
    tensors = {}
    for name, entry in json.loads(data[8:start].tobytes()).items():
        if entry.get("dtype") == "F32":
            first, end = entry["data_offsets"]
            values = data[start + first : start + end].view(np.float32)
            tensors[name.removeprefix("deberta.")] = values.reshape(entry["shape"])
    return tensors


def _softmax(scores: Matrix) -> Matrix:
    exponentials = np.exp(scores - scores.max(axis=-1, keepdims=True))
    result: Matrix = exponentials / exponentials.sum(axis=-1, keepdims=True)
    return result


def _gelu(x: Matrix) -> Matrix:
    result: Matrix = 0.5 * x * (1 + np.tanh(x * (0.7978846 + 0.0356774 * x * x)))
    return result


class NliModel:
    """Safe to share between threads."""

    def __init__(self) -> None:
        try:
            self._weights = _map_safetensors(MODEL.path(_WEIGHTS))
            self._tokenizer = Tokenizer.from_file(MODEL.path(_TOKENIZER)).compile()
        except (OSError, ValueError, LookupError, TypeError, MemoryError, OverflowError) as error:
            raise MODEL.load_error() from error
        table = self._weights["encoder.rel_embeddings.weight"]
        near = table[_ZERO_DISTANCE - _MAX_TOKENS : _ZERO_DISTANCE + _MAX_TOKENS]
        positions = self._layer_norm(near, "encoder.LayerNorm")
        self._positions = [
            [self._heads(positions, layer, part).swapaxes(1, 2) for part in ("query", "key")]
            for layer in range(_LAYERS)
        ]

    def _linear(self, x: Matrix, name: str) -> Matrix:
        return x @ self._weights[f"{name}.weight"].T + self._weights[f"{name}.bias"]

    def _layer_norm(self, x: Matrix, name: str) -> Matrix:
        x = x - x.mean(axis=-1, keepdims=True)
        x /= np.sqrt((x * x).mean(axis=-1, keepdims=True) + 1e-7)
        scaled: Matrix = x * self._weights[f"{name}.weight"] + self._weights[f"{name}.bias"]
        return scaled

    def _heads(self, x: Matrix, layer: int, part: str) -> Matrix:
        projected = self._linear(x, f"encoder.layer.{layer}.attention.self.{part}_proj")
        return projected.reshape(len(x), _HEADS, _HEAD_SIZE).swapaxes(0, 1)

    def _attention(self, x: Matrix, layer: int) -> Matrix:
        """Disentangled attention: content to content, content to position, and the reverse."""
        query, key, value = (self._heads(x, layer, part) for part in ("query", "key", "value"))
        size = len(x)
        window = slice(_MAX_TOKENS - size + 1, _MAX_TOKENS + size)
        position_query, position_key = (each[:, :, window] for each in self._positions[layer])
        row, column = np.ogrid[:size, :size]
        distance = row - column + size - 1
        scores = query @ key.swapaxes(1, 2)
        scores += (query @ position_key)[:, row, distance]
        scores += (key @ position_query)[:, column, distance]
        mixed = _softmax(scores / math.sqrt(3 * _HEAD_SIZE)) @ value
        return mixed.swapaxes(0, 1).reshape(size, -1)

    def _tokens(self, premise: str, hypothesis: str) -> list[int]:
        first, second = map(self._token_ids, (premise, hypothesis))
        room = _MAX_TOKENS - 3
        second = second[: max(room // 2, room - len(first))]
        return [_START, *first[: room - len(second)], _SEPARATOR, *second, _SEPARATOR]

    def infer(self, premise: str, hypothesis: str) -> NliScores:
        table = self._weights["embeddings.word_embeddings.weight"]
        x = self._layer_norm(table[self._tokens(premise, hypothesis)], "embeddings.LayerNorm")
        for layer in range(_LAYERS):
            name = f"encoder.layer.{layer}"
            attended = self._linear(self._attention(x, layer), f"{name}.attention.output.dense")
            x = self._layer_norm(x + attended, f"{name}.attention.output.LayerNorm")
            hidden = _gelu(self._linear(x, f"{name}.intermediate.dense"))
            output = self._linear(hidden, f"{name}.output.dense")
            x = self._layer_norm(x + output, f"{name}.output.LayerNorm")
        scores = self._linear(_gelu(self._linear(x[0], "pooler.dense")), "classifier")
        return NliScores(*map(float, _softmax(scores)))

    def _token_ids(self, text: str) -> list[int]:
        """Return the ids without the start and separator tokens."""
        text = text.encode(errors="ignore").decode()  # The tokenizer refuses lone surrogates.
        return list(self._tokenizer.encode(text, padding=None, truncation=None).ids)[1:-1]
