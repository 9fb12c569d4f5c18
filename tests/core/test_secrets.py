"""What the scanner finds, and what it leaves."""

import base64

import pytest
from credential_forms import IN_DOCUMENTS, IN_FILES
from hypothesis import given
from hypothesis import strategies as st

from truelore.text import secrets

RANDOM = "".join(["q7Lm2Xv9", "Rt5kZw81", "mKpB4nYc", "H0dJs6Ug"])
PASSWORDS = [RANDOM[:12], "Harbour" + "2031!", "copper" + "-otter47", "vKq" + "TzXbNwpJr"]
FORMS = [("docs/a.md", form) for forms in IN_DOCUMENTS.values() for form in forms] + IN_FILES


def encoded(text):
    return base64.b64encode(text.encode()).decode()


@pytest.mark.parametrize(("path", "form"), FORMS, ids=lambda text: ascii(text[:30]))
def test_a_credential_is_found_and_removed(path, form):
    for password in PASSWORDS:
        for newline in ("\n", "\r\n"):
            text = form.replace("§", password).replace("¤", RANDOM).replace("\n", newline)
            redacted = secrets.redact(text, path)
            assert secrets.real_spans(text, path), text
            assert password[:-1] not in redacted and RANDOM[-12:] not in redacted
            assert redacted.count("\n") == text.count("\n")
            assert secrets.redact(redacted, path) == redacted


@pytest.mark.parametrize(
    "placeholder",
    ["${DB_PASSWORD}", "$PASSWORD", "<password>", "{{ vault_pw }}", "changeme", "x" * 32, "*" * 8],
)
def test_a_form_with_a_placeholder_is_no_secret(placeholder):
    texts = [(f.replace("§", placeholder).replace("¤", placeholder), path) for path, f in FORMS]
    assert [text for text, path in texts if secrets.real_spans(text, path)] == []


@pytest.mark.parametrize(
    "text",
    [
        "The password must have 12 characters, and is hashed with Argon2id or PBKDF2-SHA256.",
        "password: str = Field(min_length=12)",
        "password = os.environ['DB_PASSWORD_2']",
        "password = settings.db2.password",
        "token = base64.b64encode(raw)",
        "password_file: /run/secrets/db1",
        "secretName: shop-tls-2024",
        "secret: shop-tls-2024",
        "Password last changed: 2026-03-02T10:00:00Z",
        "| Token | Colour |\n|---|---|\n| primary-500 | blue |",
        "| Field | Type |\n|---|---|\n| password | varchar(255) |",
        f"public_key = {RANDOM}",
        f"Idempotency-Key: {RANDOM}",
        f"password_hash: $2b$12${RANDOM}",
        f"![coverage](https://example.com/badge.svg?token={RANDOM[:10]})",
        "The token bug was fixed in 3f9c2ab71d04e5.",
        "[Write to us](mailto:support2024@example.com)",
        "docker run -p 8080:8080 -u 1000:1000 shop:1.2",
        "The password reset broke in SHOP-2041, says @reviewer87.",
        "| `--cookie-expire` | how long a cookie lasts | 168h0m0s |",
        "ssl_ciphers 'HIGH:!PSK:!aECDH:!EDH-RSA-DES-CBC3-SHA:!KRB5';",
        '"integrity": "sha512-Ghj/u4FfXOOa98fPW+bihOJ4SjnoijweJrNThJfd3ifX=="',
        "deploy ALL=(root) NOPASSWD: FAIL2BAN",
        "key: 339062b8-a5a1-4303-bf1d-b1920146a622",
        f"https://example.com/calendar?sstoken={RANDOM}",
        "Password::min(8)->rules([new ZxcvbnRule2024]);",
        "The review pass `fdfad38b` found nothing.",
        f"https://zoom.us/j/739385290?pwd={RANDOM}",
        f"kind: Secret\n---\nkind: ConfigMap\ndata:\n  build: {RANDOM}\n",
        'psql postgres://admin:"$ADMIN_PASSWORD"@localhost',
        "[GET /reset_password](#get-reset_password)",
        "password: process.env.READ_DB_1_PW,",
        "{{ registry_pass | b64encode }}",
        "mkdir -p build/Release2024",
        "Tests pass on Windows2022.",
        "Authorization: AWS4-HMAC-SHA256 Credential=",
    ],
)
def test_text_about_credentials_is_kept(text):
    assert secrets.redact(text) == text


@pytest.mark.parametrize(
    "text",
    [
        "password: " + "mypassword123",
        "password: " + "P@ssw0rd!1",
        "AKIA" + "IOSFODNN7EXAMPLE",
        "ghp" + "_" + "X" * 36,
        "Authorization: Basic " + encoded("admin:" + "password123"),
        "A key starts with -----BEGIN " + "PRIVATE KEY----- on a line of its own.",
    ],
)
def test_an_example_is_hidden_but_raises_no_alarm(text):
    assert secrets.spans(text) and not secrets.real_spans(text)


@pytest.mark.parametrize(
    "form",
    ["API key: §", "| API Key |\n|---|\n| § |", "MAPS_KEY=§", "The token is §.", "Bearer §"],
)
def test_a_token_may_look_like_an_id(form):
    for value in (
        "4bbdbcdf5989ae04" + "78e73d8c4f6775c9",
        "339062b8-a5a1-4303-" + "bf1d-b1920146a622",
    ):
        assert secrets.real_spans(form.replace("§", value))


def test_an_encoded_password_is_judged_by_what_it_encodes():
    assert secrets.real_spans("Authorization: Basic " + encoded(f"admin:{PASSWORDS[1]}"))


def test_a_word_is_a_password_only_in_a_credential_file():
    paths = ["prod.env", ".env", ".env.example", "docs/secrets.md", "compose.yaml"]
    assert [path for path in paths if secrets.spans("DB_PASS=swordfish\n", path)] == paths[:2]


def test_a_long_value_is_removed_whole():
    assert secrets.redact(f"token: {RANDOM * 500} ok") == f"token: {secrets.REDACTED} ok"


@given(st.lists(st.sampled_from([form for _, form in FORMS]) | st.text(max_size=9)), st.randoms())
def test_spans_are_in_order_and_lines_keep_their_numbers(forms, chance):
    pieces = [form[chance.randint(0, 5) :].replace("§", PASSWORDS[1]) for form in forms]
    text = "".join(pieces).replace("¤", RANDOM)
    for path in ("", ".env"):
        edges = [edge for span in secrets.spans(text, path) for edge in span]
        assert edges == sorted(set(edges)) and all(0 <= edge <= len(text) for edge in edges)
        assert secrets.redact(text, path).count("\n") == text.count("\n")
