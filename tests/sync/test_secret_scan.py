import pytest
from hypothesis import given
from hypothesis import strategies as st
from teams import TOKEN

from truelore.sync.hold_back import secret_in
from truelore.text import secrets

VALUE = "x9Y8" + "z7W6v5U4t3S2r1Q0"
SECRETS = [
    TOKEN,
    "AKIA" + "A1B2C3D4E5F6G7H8",
    "sk" + f"-{VALUE}",
    f"API key: {VALUE}",
    f"Bearer {VALUE}",
    f"postgres://app:{VALUE}@db",
    f"パスワードは{VALUE}",
    f"client_token = {VALUE}",
    "-----BEGIN " + f"PRIVATE KEY-----\n{VALUE}\n-----END PRIVATE KEY-----",
]


@given(st.sampled_from(SECRETS), st.text(), st.text(), st.sampled_from(["\n", "\r\n", " "]))
def test_a_secret_is_found_wherever_it_stands(secret, before, after, gap):
    text = f"{before}{gap}{secret}{gap * bool(after)}{after}"
    assert any(start < len(before + gap + secret) <= end + 3 for start, end in secrets.spans(text))


@pytest.mark.parametrize(
    "line",
    [
        f'"NextToken": "{VALUE}"',
        f"next_page_token={VALUE}",
        "arn:aws:secretsmanager:us-east-1:123456789012:secret:prod-db-1a2b3c",
        "We then identified Kindlin-3 as the cause.",
    ],
)
def test_cursors_and_names_are_no_secrets(line):
    assert secrets.spans(line) == []


def test_a_key_store_is_held_by_its_name():
    data = bytes(range(256))
    assert secret_in("docs/release.p12", data).reason == "secret"
    assert secret_in("docs/truststore.jks", data) is secret_in("docs/chart.png", data) is None
    assert secret_in("docs/id_rsa", b"Put your key here.\n") is None


def test_a_credential_file_is_held_unless_it_has_only_placeholders():
    assert secret_in("tools/.pgpass", b"# Staging\ndb:5432:shop:app:swordfish\n").line == 2
    assert secret_in("tools/.env.example", f"API_KEY={VALUE}\n".encode())
    assert secret_in("tools/prod.env", b"PORT=8080\nDB_PASS=changeme\nAPI_KEY=<key>\n") is None


def test_a_secret_that_the_team_has_or_that_is_marked_does_not_count():
    line = f"**Password:** {VALUE}".encode()
    assert secret_in("a.md", line)
    assert secret_in("a.md", b"Now:\n" + line, lambda: line) is None
    assert secret_in("a.md", line + b" <!-- truelore: not a secret -->") is None
