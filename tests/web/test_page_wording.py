"""Messages of the lower layers, as the page gives them."""

import pytest

from truelore.models import embedding
from truelore.refresh import releases
from truelore.web.ui.wording import for_page, reworded


@pytest.mark.parametrize(
    ("message", "shown"),
    [
        (releases.NO_RELEASE, "there is no release yet."),
        ("there is no run 9. See `truelore releases`.", "there is no run 9."),
        ("no such id. See `truelore review list`.", "no such id. See the inbox."),
        ("it is off; `truelore sync on` switches it on. Ask why.", "it is off. Ask why."),
        ("a.md: it changed; run the command again", "a.md: it changed; try again"),
        (
            "it needs more: give why, fix with `review edit`",
            "it needs more: fill in why, fix under Edit",
        ),
    ],
)
def test_advice_for_the_command_line_is_reworded_or_left_out(message, shown):
    assert for_page(message) == shown


@pytest.mark.parametrize(
    "message",
    [
        'a.md no longer says "Be quick. Run `truelore check` first."',
        "`truelore lint` is gone. `--fast` was removed in v1.2; see `docs/a.md`.",
    ],
)
def test_what_the_user_wrote_stays(message):
    assert for_page(message) == message


def test_the_first_download_names_no_variable():
    assert for_page(embedding.announcement()).endswith(", once.")


def test_a_proposals_text_loses_no_sentence():
    text = "Be quick. Run `truelore check` first."
    assert reworded(text) == text
