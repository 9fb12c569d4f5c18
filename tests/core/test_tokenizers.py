"""Our tokenizers give what the models were trained with."""

from folders import ROOT
from tokenizers import Tokenizer, Truncation

from truelore.models import embedding, nli
from truelore.models.unigram import Unigram
from truelore.models.wordpiece import WordPiece

TEXTS = [
    *(
        line
        for path in sorted(ROOT.glob("docs/*.md"))[:8]
        for line in path.read_text().split("\n\n")
    ),
    "Café naïve İstanbul ΟΔΟΣ Straße ﬁne ½ “quoted” — it’s… ¿qué? €5 ™ ①",
    "部署前必须备份数据库。パスワードを更新する。한국어 문장 ภาษาไทย हिन्दी مرحبا Привет",
    "tabs\tand\r\nbreaks\u00a0and\u200bzero\x07width 🎉⚙️ " + "x" * 150,
    "",
]


def test_word_pieces(model):
    path = embedding.MODEL.path("tokenizer.json")
    ours, theirs = WordPiece(path), Tokenizer.from_file(path).compile()
    for text in [*TEXTS, "a [SEP] b[MASK]c [sep]"]:
        wanted = theirs.encode(text, padding=None, truncation=Truncation(256)).ids
        assert ours.encode(text, 256) == list(wanted), text


def test_unigrams(both_models):
    path = nli.MODEL.path("tokenizer.json")
    ours, theirs = Unigram(path), Tokenizer.from_file(path).compile()
    for text in TEXTS:
        wanted = theirs.encode(text, padding=None, truncation=None).ids
        assert ours.encode(text) == list(wanted)[1:-1], text
