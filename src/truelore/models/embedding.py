"""The local embedding model: text in, vectors out."""

import os

from truelore.models.download import Model, endpoint

DIMENSIONS = 384
_MAX_TOKENS = 256
_WEIGHTS, _TOKENIZER = "onnx/model_quantized.onnx", "tokenizer.json"
MODEL = Model(
    "Xenova/all-MiniLM-L6-v2",
    "751bff37182d3f1213fa05d7196b954e230abad9",
    {
        _WEIGHTS: (22_972_370, "afdb6f1a0e45b715d0bb9b11772f032c399babd23bfc31fed1c170afc848bdb1"),
        _TOKENIZER: (711_661, "da0e79933b9ed51798a3ae27893d3c5fa4a201126cef75586296df9b4d2c62a0"),
    },
)


def announcement() -> str:
    return (
        f"Downloading the embedding model ({MODEL.name}, {MODEL.megabytes} MB) from "
        f"{endpoint()}, once. TRUELORE_OFFLINE=1 turns this off."
    )


class Embedder:
    """Safe to share between threads."""

    def __init__(self) -> None:
        os.environ["ORT_DISABLE_TELEMETRY"] = "1"  # The runtime sends telemetry by default.
        import onnxruntime
        from tokenizers import Tokenizer, Truncation

        onnxruntime.disable_telemetry_events()
        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads = 1
        options.log_severity_level = 4
        self._truncation = Truncation(_MAX_TOKENS)
        try:
            self._session = onnxruntime.InferenceSession(
                MODEL.path(_WEIGHTS), options, providers=["CPUExecutionProvider"]
            )
            self._tokenizer = Tokenizer.from_file(MODEL.path(_TOKENIZER)).compile()
        except Exception as error:  # The runtime has no common class for its errors.
            raise MODEL.load_error() from error

    def embed(self, text: str) -> bytes:
        """Return the text's embedding, scaled to signed bytes.

        There is no batching: the model quantizes per batch, so other texts would alter the result.
        """
        import numpy as np

        text = text.encode(errors="ignore").decode()  # The tokenizer refuses lone surrogates.
        tokens = self._tokenizer.encode(text, padding=None, truncation=self._truncation)
        ids = np.array([list(tokens.ids)], dtype=np.int64)
        inputs = {"input_ids": ids, "attention_mask": ids * 0 + 1, "token_type_ids": ids * 0}
        vector = self._session.run(None, inputs)[0][0].mean(axis=0)
        return bytes(np.round(vector * (127 / np.abs(vector).max())).astype(np.int8).tobytes())
