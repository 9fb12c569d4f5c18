"""Find the few places where a rule could match. Plain searches are far faster than patterns."""

from collections.abc import Iterator

_LOWER, _DIGITS = b"abcdefghijklmnopqrstuvwxyz", b"0123456789"
_TOKEN_CHARACTERS = _LOWER + _LOWER.upper() + _DIGITS + b"_-.+/=~:\\"
_AS_WORDS = bytes(byte if byte in _LOWER else 32 for byte in bytes(range(256)).lower())
_AS_RUNS = bytes(120 if byte in _TOKEN_CHARACTERS else 32 for byte in range(256))
_SHORTEST_TOKEN = b"x" * 19

# Every label holds one of these. A space stands for anything but a letter.
_KEYWORDS = (
    *b"pass pw secret token key auth cred bearer login psk securestring cookie".split(),
    *b"getconnection kennwort contrase senha wachtwoord".split(),
    *(b"basic ", b"identified ", b" log in", b" sign in"),
    *(b" user", b" pin ", b" pat ", b" sig ", b"connect ", b"wifi ", b"wi fi "),
    *(b"recovery code", b"backup code"),
)
_OPTIONS = (*"pPwauUNkS", "-password-stdin", "-passwd-stdin", "-with-token")
FOREIGN_PASSWORDS = ("パスワード", "密码", "密碼", "비밀번호", "пароль", "Пароль")
FOREIGN_TOKENS = ("トークン", "APIキー", "シークレット", "密钥", "令牌")


def keywords(text: str) -> list[int]:
    """Return the offset of each word that may be a label, in order."""
    words = f" {text} ".encode("ascii", "replace").translate(_AS_WORDS)
    found = []
    for keyword in _KEYWORDS:
        shift, at = 0 if keyword.startswith(b" ") else 1, -1
        while (at := words.find(keyword, at + 1)) >= 0:
            found.append(at - shift)
    if not text.isascii():
        for word in (*FOREIGN_PASSWORDS, *FOREIGN_TOKENS):
            found += offsets(text, word)
    return sorted(found)


def long_runs(data: bytes) -> list[tuple[int, int]]:
    """Return each run of a token's characters that is long enough, and is not just words."""
    mask, found, end = data.translate(_AS_RUNS) + b" ", [], 0
    while (start := mask.find(_SHORTEST_TOKEN, end)) >= 0:
        end = mask.find(b" ", start)
        run = data[start:end]
        if not run.islower() or run.translate(None, _DIGITS) != run:
            found.append((start, end))
    return found


def short_options(text: str) -> list[int]:
    """Return the offset of each option that gives some program a password."""
    return [at + 1 for at in offsets(text, " -") if text.startswith(_OPTIONS, at + 2)]


def offsets(text: str, part: str) -> Iterator[int]:
    at = -1
    while (at := text.find(part, at + 1)) >= 0:
        yield at
