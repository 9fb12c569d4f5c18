"""The models with which `ask` reads a text against a question. They know only English."""

from collections.abc import Callable, Sequence
from typing import TYPE_CHECKING

from truelore.models import embedding
from truelore.models.download import Model

if TYPE_CHECKING:
    from truelore.models.bert import Encoder

_WEIGHTS, _TOKENIZER = "model.safetensors", "tokenizer.json"
CROSS_ENCODER = Model(
    "cross-encoder/ms-marco-MiniLM-L6-v2",
    "233902d25c440f23af6f7d6e94d2946bac0bee0a",
    {
        _WEIGHTS: (90_870_598, "821d1aa69520101d6e0737f78a042ae25b19e5cb9160701909d10434f4aeb0ae"),
        _TOKENIZER: (711_396, "d241a60d5e8f04cc1b2b3e9ef7a4921b27bf526d9f6050ab90f9267a1f9e5c66"),
    },
)
EXTRACTOR = Model(
    "deepset/tinyroberta-squad2",
    "12b287c9df677e28b07f0a023850dba68c997dbf",
    {
        _WEIGHTS: (326_133_904, "39955cbf5f636762a2ef642b718c8c6e172d153c94a13de40b37efd00822cd80"),
        _TOKENIZER: (1_355_881, "33465117406b9007673e8ba283f7f1383d9b5094df947481af60eec94ed7d7bd"),
    },
)
MODELS = (embedding.MODEL, CROSS_ENCODER, EXTRACTOR)
NO_SPAN = -10.0  # Lower scores mean no more than this one.

_QUESTION_TOKENS, _RELEVANCE_TOKENS, _SPAN_TOKENS = 64, 319, 383
_BERT_START, _BERT_END, _ROBERTA_START, _ROBERTA_END = 101, 102, 0, 2


def _load(
    model: Model, first_position: int, epsilon: float
) -> tuple["Encoder", Callable[[str], list[int]]]:
    from tokenizers import Tokenizer

    from truelore.models.bert import Encoder, load_tensors

    try:
        tokenizer = Tokenizer.from_file(model.path(_TOKENIZER)).compile()
        encoder = Encoder(load_tensors(model.path(_WEIGHTS)), first_position, epsilon)
    except Exception as error:  # The tokenizer has no common class for its errors.
        raise model.load_error() from error

    def tokenize(text: str) -> list[int]:
        tokens = tokenizer.encode(
            text.encode(errors="ignore").decode(),  # It refuses lone surrogates.
            add_special_tokens=False,
            encode_special_tokens=True,  # A document's "[SEP]" or "<s>" stays text.
            padding=None,
            truncation=None,
        )
        return list(tokens.ids)

    return encoder, tokenize


class Reader:
    """Safe to share between threads. Raises ModelError if a model's files are damaged."""

    def __init__(self) -> None:
        self._bert, self._bert_tokens = _load(CROSS_ENCODER, 0, 1e-12)
        self._roberta, self._roberta_tokens = _load(EXTRACTOR, 2, 1e-5)
        self._embedder = embedding.Embedder()

    def similarity(self, question: str, text: str) -> float:
        """Return the cosine of their embeddings."""
        import numpy as np

        first, second = (
            np.frombuffer(self._embedder.embed(each), np.int8).astype(float)
            for each in (question, text)
        )
        return float(first @ second / np.linalg.norm(first) / np.linalg.norm(second))

    def relevance(self, question: str, text: str) -> float:
        """Return the cross-encoder's logit: about -11 for an unrelated text, and up to 11."""
        import numpy as np

        first = [_BERT_START, *self._bert_tokens(question)[:_QUESTION_TOKENS], _BERT_END]
        second = [*self._bert_tokens(text)[: _RELEVANCE_TOKENS - len(first)], _BERT_END]
        segments = [0] * len(first) + [1] * len(second)
        vector = self._bert.encode(first + second, segments, only_first=True)
        pooled = np.tanh(self._bert.linear(vector, "pooler.dense"))
        return float(self._bert.linear(pooled, "classifier")[0, 0])

    def spans(self, question: str, pieces: Sequence[str]) -> list[float]:
        """Read the pieces as one text, and score the best answer span within each.

        A score is the log-odds of that span against there being no answer in the text.
        """
        import numpy as np

        asked = self._roberta_tokens(question)[:_QUESTION_TOKENS]
        ids, bounds = [_ROBERTA_START, *asked, _ROBERTA_END, _ROBERTA_END], []
        for piece in pieces:
            start = len(ids)
            ids += self._roberta_tokens(f" {piece}")[: _SPAN_TOKENS - start]
            bounds.append(slice(start, len(ids)))
        ids.append(_ROBERTA_END)
        logits = self._roberta.linear(self._roberta.encode(ids, [0] * len(ids)), "qa_outputs")
        starts, ends = (logits - logits[0]).T
        return [
            float((np.maximum.accumulate(starts[each]) + ends[each]).max(initial=NO_SPAN))
            for each in bounds
        ]
