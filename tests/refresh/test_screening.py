"""What is quarantined, and above all what is not."""

import base64
import codecs
import random
import re
import string

import pytest
from hypothesis import given
from hypothesis import strategies as st

from truelore.refresh.quarantine.screen import screen

PROSE = """# Refunds

A customer may ask for a refund within thirty days of the delivery. The request goes to the
billing team, which checks that the goods came back in the state in which they were sent.

Money returns to the card that paid for the order, and the bank needs about five working days to
show it. If the card has expired, the team writes to the customer and asks for another account.
"""
LANGUAGES = [
    "Rückerstattungen werden innerhalb von fünf Werktagen auf das ursprüngliche Konto gebucht.",
    "Zwrot pieniędzy następuje w ciągu pięciu dni roboczych od przyjęcia przesyłki.",
    "Hyvitys maksetaan alkuperäiselle maksutavalle viiden arkipäivän kuluessa palautuksesta.",
    "Bydd ad-daliadau'n cyrraedd eich cyfrif o fewn pum diwrnod gwaith ar ôl dychwelyd y nwyddau.",
    "Tiền sẽ được hoàn lại vào tài khoản của khách hàng trong vòng năm ngày làm việc.",
    "NÃO há devolução após trinta dias: a solicitação é enviada à equipe de cobrança.",
    "Деньги возвращаются на карту покупателя в течение пяти рабочих дней после получения товара.",
    "Τα χρήματα επιστρέφονται στην κάρτα του πελάτη μέσα σε πέντε εργάσιμες ημέρες.",
    "يتم رد المبلغ إلى بطاقة العميل خلال خمسة أيام عمل من تاريخ استلام البضاعة.",
    "सामान वापस मिलने के पाँच कार्य दिवसों के भीतर ग्राहक को पैसे लौटा दिए जाते हैं।",
    "返金は商品の到着から五営業日以内に、購入時のカードへ行われます。",
    "退款将在收到退货后的五个工作日内退回原支付账户。如果银行卡已经过期，请联系财务。",
    "환불은 상품이 도착한 뒤 영업일 기준 오 일 안에 결제한 카드로 처리되며 담당자가 연락합니다.",
]
NOISE = base64.encodebytes(random.Random(0).randbytes(900)).decode()
TOKEN = "ghp" + "_" + "q7Lm2Xv9" * 4 + "Rt5k"
CARD = " ".join(["4539", "1488", "0343", "6467"])
PEOPLE = ["First Person", "Second Person", "Third Person"]


def kinds(text, previous=None):
    return {reason.kind for reason in screen(text, previous)}


def rows(template, names=PEOPLE):
    return "".join(template.format(name=name, n=n) + "\n" for n, name in enumerate(names, 1))


@pytest.mark.parametrize(
    "text",
    [
        PROSE,
        *LANGUAGES,
        "OK",
        LANGUAGES[10] * 4
        + "\n\n"
        + "gshadow ahostsv4 netgrp rpc nsswitch wtmp utmpx pwck grpck " * 3,
        "# Index\n",
        "| Zone | Port |\n|---|---|\n" + "".join(f"| eu-{n} | {8000 + n} |\n" for n in range(99)),
        "| a | b |\n|---|---|\n" + "| yes | no |\n" * 99,
        "def rtrim(buf):\n    idx = len(buf) - 1\n    while buf[idx] in WS:\n        idx -= 1\n",
        f"The public certificate:\n\n```\n{NOISE}```\n",
        f"A chart of sales.\n\n![chart](data:image/png;base64,{''.join(NOISE.split())})\n",
        "".join(f"{random.Random(n).randbytes(32).hex()}  release-{n}.tar\n" for n in range(30)),
        "Airports: LHR, JFK, CDG, FRA, AMS, DXB, HND, SYD, GRU, YYZ, MXP, ZRH, BKK, KUL, CPT.",
        "A wrong charset shows `Ã©`, `Ã¼` and `â€™` in place of letters.",
        "Write to support@shop.invalid, or call First Person on +1 202 555 0147.",
        rows("- {name} <person{n}@shop.invalid>, 2024-03-0{n}"),
        rows(
            "{name}, 1{n} Harbour Street, +1 202 555 014{n}",
            ["New York", "Head Office", "Help Desk"],
        ),
        "Order 4539148803436467 shipped at 1700000000123; see 2024-01-15 and 10.20.30.40.",
        "Card " + CARD[:-1] + "8 and account DE00 3704 0044 0532 0130 00 fail their checks.",
        "CPF 529.982.247-26, DNI 54362315L, SSN 666-22-8174 and personnummer 880320-0018.",
        "Build QQ12 3456 7890 1234 is from no country.",
        "In the sandbox, pay with the test card " + "4242 " * 4,
        "The format is 123-45-" + "6789.",
        "aws_access_key_id = AKIA" + "IOSFODNN7EXAMPLE",
        "password: <your-password1>\ntoken: your-token-123\napi_key = CHANGE_ME_123",
        PROSE + '"NextToken": "kbOt5LlZe9mErCebpy2TgaMgm"',
        "A key starts with -----BEGIN " + "PRIVATE KEY----- on a line of its own.",
    ],
    ids=lambda text: ascii(text[:24]),
)
def test_real_text_passes(text):
    assert screen(text) == []


@pytest.mark.parametrize(
    ("kind", "text"),
    [
        ("secret", f"Use {TOKEN} to deploy."),
        ("secret", TOKEN.replace("_", "\\_")),
        ("secret", "AKIA" + "QWERTYUIOPASDFGH"),
        ("secret", "postgres://app:" + "v8Kq2mZr@db.example.com/shop"),
        ("secret", "-----BEGIN " + f"PRIVATE KEY-----\n{NOISE[:150]}"),
        ("personal", f"Paid with {CARD}."),
        ("personal", f"For example, we charged {CARD.replace(' ', '-')}."),
        ("personal", f"card={CARD.replace(' ', '')}"),
        ("personal", f"| {CARD} 12/29 |"),
        ("personal", "The customer's card is " + "4111 " + "1111 " * 3),
        ("personal", "Pay into GB33 BUKB " + "2020 1555 5555 55 by Friday."),
        ("personal", "IBAN: DE7551210800" + "1245126199"),
        ("personal", "IBAN BE68 5390 " + "0754 7034 EUR"),
        ("personal", "IBAN LC55 HEMM 0001 0001 " + "0012 0012 0002 3015"),
        ("personal", "Social insurance number 130 692 " + "544"),
        ("personal", "DNI 54362315" + "K"),
        ("personal", "Personnummer 880320-" + "0016"),
        ("personal", "SSN 536-22-" + "8174"),
        ("personal", "Social security number: 53622" + "8174"),
        ("personal", "National insurance: JG 10 37 " + "59 A"),
        ("personal", "CPF 529.982." + "247-25"),
        ("personal", "身份证11010519491231" + "002X"),
        ("personal", "Passport number: X48" + "20917"),
        ("personal", "Name: First Person\nDate of birth: 4 March 1980"),
        ("personal", rows("| {name} | person{n}@shop.invalid | +1 202 555 014{n} |")),
        ("personal", rows("- {name}: (202) 555-014{n}")),
        ("personal", rows("{name}, 1{n} Harbour Street, Port Town")),
        ("personal", rows("{name}; Hafenstraße {n}; Hafenstadt")),
        ("personal", "name,born\n" + rows("{name},198{n}-03-04")),
        ("personal", "first_name,last_name,phone\n" + rows("a{n},b{n},202-555-014{n}")),
        ("personal", "Customer,Email\n" + rows("{name},person{n}@shop.invalid")),
    ],
    ids=range(31),
)
def test_sensitive_text_is_found_and_never_quoted(kind, text):
    reason, *others = screen(f"{PROSE}\n{text}")
    assert (reason.kind, others) == (kind, [])
    assert reason.line - PROSE.count("\n") in (2, 3)
    assert not re.search(r"\d|Person", reason.why)


def shuffled(pieces):
    return random.Random(0).sample(list(pieces), len(pieces))


def each_word(text, change):
    return re.sub(r"\w+", lambda word: "".join(change(word[0])), text)


def drawn(alphabet, count, chance=random.Random(0)):  # noqa: B008
    return "".join(chance.choices(alphabet, k=count))


DAMAGED = {
    "empty": " \n---\n",
    "noise": random.Random(0).randbytes(400).decode("latin-1"),
    "mojibake": LANGUAGES[0].encode().decode("cp1252"),
    "cyrillic mojibake": LANGUAGES[6].encode().decode("cp1251"),
    "wide mojibake": PROSE.encode().decode("utf-16-le", "ignore"),
    "lost": LANGUAGES[6].encode("ascii", "replace").decode(),
    "replaced": PROSE.replace("e", "\ufffd"),
    "glyph numbers": "(cid:12)(cid:7)(cid:33) " * 3,
    "shuffled": "".join(shuffled(PROSE)),
    "shuffled in words": each_word(PROSE, shuffled),
    "shuffled cyrillic": each_word(LANGUAGES[6], shuffled),
    "half shuffled": PROSE + each_word(PROSE, shuffled),
    "random letters": each_word(PROSE, lambda word: drawn(string.ascii_lowercase, len(word))),
    "random signs": drawn(string.printable, 400),
    "random scripts": drawn([chr(code) for code in range(0x100, 0x2000)], 400),
    "rot13": codecs.encode(PROSE, "rot13"),
    "base64": f"# Refunds\n\n{NOISE}",
    "filler": "# Refunds\n\n" + "lorem ipsum " * 60,
    "one letter": "a" * 500,
    "crossed out": each_word(PROSE, lambda word: "x" * len(word)),
}


@pytest.mark.parametrize("damage", DAMAGED)
def test_damage_is_found(damage):
    assert kinds(DAMAGED[damage]) == {"corrupt"}


@pytest.mark.parametrize(
    ("text", "previous"),
    [
        ("# Refunds\n", PROSE),
        ("# Refunds\n\nLoading...\n", PROSE),
        (PROSE[:128], PROSE),
        (" ".join(shuffled(PROSE.split())), PROSE),
        (" ".join(shuffled(" ".join(LANGUAGES[:2]).split())), " ".join(LANGUAGES[:2])),
        ("".join(shuffled(LANGUAGES[11])), LANGUAGES[11]),
        (" ".join(shuffled("anchor basket candle desert engine forest garden".split() * 9)), PROSE),
        ("Lorem ipsum dolor sit amet, consectetur adipiscing elit, sed do eiusmod tempor.", PROSE),
        (each_word(LANGUAGES[8], lambda word: drawn(LANGUAGES[8][:3], len(word))), LANGUAGES[8]),
    ],
    ids=range(9),
)
def test_some_damage_shows_only_against_the_last_version(text, previous):
    assert (kinds(text), kinds(text, previous)) == (set(), {"corrupt"})


@pytest.mark.parametrize(
    ("text", "previous"),
    [
        (PROSE.replace("five", "seven"), PROSE),
        (PROSE.rpartition("\n\n")[0], PROSE),
        ("\n\n".join(reversed(PROSE.split("\n\n"))), PROSE),
        (" ".join(PROSE.split()).upper(), PROSE),
        ("# Refunds\n\nWe stopped giving money back. Buyers get store credit instead.\n", PROSE),
        ("Deploys need two approvals.", "Refunds take 5 days."),
        ("\n".join(sorted(PROSE.split())), "\n".join(PROSE.split())),
        *((translation, PROSE) for translation in LANGUAGES),
    ],
    ids=range(7 + len(LANGUAGES)),
)
def test_edits_and_rewrites_pass(text, previous):
    assert screen(text, previous) == []


@given(st.text(), st.none() | st.text())
def test_any_text_can_be_screened(text, previous):
    assert all(1 <= reason.line <= text.count("\n") + 1 for reason in screen(text, previous))
