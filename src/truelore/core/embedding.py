"""The local embedding model: its one download, and text in, vectors out."""

import os
from collections.abc import Sequence

from truelore.core.cache import cache_home
from truelore.core.errors import TrueloreError
from truelore.core.files import write_atomically

MODEL = "Xenova/all-MiniLM-L6-v2"
REVISION = "751bff37182d3f1213fa05d7196b954e230abad9"
MEGABYTES = 23
DIMENSIONS = 384
_MAX_TOKENS = 256
_WEIGHTS, _TOKENIZER = "onnx/model_quantized.onnx", "tokenizer.json"
_FILES = {
    _WEIGHTS: (22_972_370, "afdb6f1a0e45b715d0bb9b11772f032c399babd23bfc31fed1c170afc848bdb1"),
    _TOKENIZER: (711_661, "da0e79933b9ed51798a3ae27893d3c5fa4a201126cef75586296df9b4d2c62a0"),
}
_TIMEOUT_SECONDS = 60


class ModelError(TrueloreError):
    """The model cannot be had. Search goes on by keywords."""


def _path(name: str) -> str:
    folder = os.environ.get("TRUELORE_MODEL_DIR") or os.path.join(cache_home(), "models")
    return os.path.join(
        folder, f"{MODEL.rpartition('/')[2]}-{REVISION[:8]}", os.path.basename(name)
    )


def _has(name: str) -> bool:
    return os.path.isfile(_path(name)) and os.path.getsize(_path(name)) == _FILES[name][0]


def is_installed() -> bool:
    return all(map(_has, _FILES))


def may_download() -> bool:
    switches = ("TRUELORE_OFFLINE", "HF_HUB_OFFLINE")
    return all(os.environ.get(name, "").lower() in ("", "0", "false") for name in switches)


def endpoint() -> str:
    return os.environ.get("HF_ENDPOINT", "https://huggingface.co").rstrip("/")


def announcement() -> str:
    return (
        f"Downloading the embedding model ({MODEL}, {MEGABYTES} MB) from "
        f"{endpoint()}, once. TRUELORE_OFFLINE=1 turns this off."
    )


def download() -> None:
    """Fetch the pinned files that are missing, and keep only those whose checksum is right."""
    import hashlib
    from http.client import HTTPException
    from urllib.request import urlopen

    for name, (size, checksum) in _FILES.items():
        if _has(name):
            continue
        try:
            os.makedirs(os.path.dirname(_path(name)), exist_ok=True)
            address = f"{endpoint()}/{MODEL}/resolve/{REVISION}/{name}"
            with urlopen(address, timeout=_TIMEOUT_SECONDS) as response:
                data = response.read(size + 1)
            if hashlib.sha256(data).hexdigest() != checksum:
                raise ValueError("the file has the wrong checksum")
            write_atomically(_path(name), data)
        except (OSError, ValueError, HTTPException) as error:
            raise ModelError(f"cannot download {MODEL}: {error}") from None


class Embedder:
    """Safe to share between threads."""

    def __init__(self) -> None:
        os.environ["ORT_DISABLE_TELEMETRY"] = "1"  # The runtime would report to its maker.
        import onnxruntime
        from tokenizers import Tokenizer, Truncation

        onnxruntime.disable_telemetry_events()
        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads = 1
        options.log_severity_level = 4
        try:
            self._session = onnxruntime.InferenceSession(
                _path(_WEIGHTS), options, providers=["CPUExecutionProvider"]
            )
            self._tokenizer = Tokenizer.from_file(_path(_TOKENIZER)).compile()
        except Exception as error:  # Neither library has a common class for its errors.
            folder = os.path.dirname(_path(_WEIGHTS))
            raise ModelError(f"cannot load the model; delete {folder} to fetch it again") from error
        self._truncation = Truncation(_MAX_TOKENS)

    def embed(self, text: str) -> bytes:
        """Return the text's direction as signed bytes.

        Texts go one at a time: the model quantizes per batch, so company would change the result.
        """
        import numpy as np

        encoded = self._tokenizer.encode(text, padding=None, truncation=self._truncation)
        tokens: Sequence[int] = encoded.ids
        ids = np.array([tokens], dtype=np.int64)
        inputs = {"input_ids": ids, "attention_mask": ids * 0 + 1, "token_type_ids": ids * 0}
        vector = self._session.run(None, inputs)[0][0].mean(axis=0)
        return bytes(np.round(vector * (127 / np.abs(vector).max())).astype(np.int8).tobytes())
