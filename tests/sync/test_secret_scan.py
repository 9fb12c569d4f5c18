import pytest
from hypothesis import given
from hypothesis import strategies as st
from teams import TOKEN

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
    ],
)
def test_cursors_and_names_are_no_secrets(line):
    assert secrets.spans(line) == []
