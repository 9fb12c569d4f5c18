"""Copies are folded, and pages that say something else never are."""

import textwrap

import pytest
from hypothesis import given
from hypothesis import strategies as st

from truelore.refresh.near_duplicates import are_duplicates, groups, signature

BODY = (
    "Refunds take 5 days, and don't need approval from Billing if the sum is < 1.5 times the "
    "order. A follow-up goes out on 2026-03-02, and the limit is 7. Keep the store at -4 degrees."
)
STEPS = "1. Run `refund -r`.\n2. Read [the terms](https://shop.invalid/terms).\n"
PAGE = f"# Refunds\n\n{BODY}\n\n{STEPS}"


@pytest.mark.parametrize(
    "copy",
    [
        PAGE,
        PAGE.upper(),
        "\ufeff" + PAGE.replace("\n", "  \r\n"),
        PAGE.replace("# Refunds", "Refunds\n======="),
        PAGE.replace("5 days", "**5\xa0days**").replace("don't", "don’t"),
        PAGE.replace("don't", "do not").replace("follow-up", "follow up").replace("<", "&lt;"),
        PAGE.replace("1. ", "- ").replace("2. ", "* "),
        PAGE.replace("days,", "days\\,").replace("order.", "order\\."),
        f"---\ntitle: Refunds\ndate: 2026-01-01\ntags:\n  - money\n---\n{PAGE}",
        f"{PAGE}\n_Last updated: March 2, 2026_\n",
        f"Skip to content\n\n{PAGE}\n---\n© 2026 Shop Inc. All rights reserved.\n[Back to top](#)",
        f"{PAGE}\nCopied from the old wiki.\n",
    ],
    ids=range(12),
)
def test_a_copy_is_a_duplicate(copy):
    assert signature(copy) == signature(PAGE)
    assert are_duplicates(copy, PAGE)
    assert are_duplicates(PAGE, copy)


@given(st.integers(10, 200))
def test_wrapping_changes_nothing(width):
    assert are_duplicates(PAGE.replace(BODY, textwrap.fill(BODY, width)), PAGE)


@pytest.mark.parametrize(
    ("old", "new"),
    [
        ("5 days", "7 days"),
        ("don't", "do"),
        ("Billing", "Sales"),
        ("<", ">"),
        ("1.5", "15"),
        ("1.5", "1,5"),
        ("-4", "4"),
        ("03-02", "03-09"),
        ("-r", "-R"),
        ("/terms", "/old-terms"),
        ("5 days", "~~5 days~~"),
        ("degrees.", "degrees. Gifts are excluded."),
        ("degrees.", "degrees.\n\nUpdated 2026-04-01: gifts are excluded."),
        ("degrees.", "degrees.\n\nCopyright 2026 Shop. Gifts are excluded."),
        ("# Refunds", "# Returns"),
        ("# Refunds", "---\nstatus: withdrawn\n---\n# Refunds"),
    ],
)
def test_a_page_that_differs_in_substance_is_not_a_duplicate(old, new):
    assert not are_duplicates(PAGE.replace(old, new), PAGE)
    assert not are_duplicates(PAGE, PAGE.replace(old, new))


def test_a_number_that_wrapped_to_a_new_line_is_not_a_list_marker():
    assert not are_duplicates("The limit is\n5. Ask first.", "The limit is\n7. Ask first.")


def test_groups_contain_only_copies():
    texts = {f"sibling{n}": PAGE.replace("5 days", f"{n} days") for n in range(9)}
    texts |= {"loud": PAGE.upper(), "other": "Hello"}
    assert groups({key: signature(text) for key, text in texts.items()}) == [["sibling5", "loud"]]


def test_signatures_are_stored_so_they_must_not_change():
    assert signature(PAGE).hex() == "01e36a8ce581f936ba84edf66dd8b1cb3d"
