"""What writes into documents must leave reStructuredText valid, or leave it alone."""

import pytest

from truelore.core.errors import DocumentError
from truelore.documents import edits, managed_block
from truelore.documents.document import Document
from truelore.retrieval.remote import protocol
from truelore.retrieval.remote.repositories import RepositoryPath
from truelore.services.retract import cut_sentences
from truelore.sync.merge import conflict_markers, files
from truelore.text.sentence_hashes import Finder, of_text
from truelore.web.ui import render_source
from truelore.web.ui.html import Html
from truelore.web.ui.render_markdown import Highlight

SECRET = "The kiln key hangs behind the blue door."
FINDER = Finder(of_text(SECRET))
WRAPPED = (
    "+------+--------------------+\n| one  | The kiln key hangs |\n"
    "| two  | behind the blue    |\n| more | door.              |\n+------+--------------------+\n"
)


def rst(text):
    return Document("a.rst", text.encode())


@pytest.mark.parametrize(
    "write",
    [
        lambda document: edits.append(document, "## More"),
        lambda document: edits.set_field(document, "tags", ["kiln"]),
        lambda document: managed_block.put(document, "notes", ["- One"]),
    ],
)
def test_markdown_is_not_written_into_it(write):
    with pytest.raises(DocumentError, match="it is reStructuredText"):
        write(rst("Kiln\n====\n"))


@pytest.mark.parametrize(
    ("before", "after"),
    [
        ("One. {} Two.\n", "One. Two.\n"),
        ("One. The :term:`kiln` key hangs\nbehind the `blue door <d.html>`_.\n", "One.\n"),
        ("Top\n\n{}\n" + "=" * 40 + "\n\nText\n", "Top\n\n\nText\n"),
        ("- One\n- {}\n- Two\n", "- One\n- Two\n"),
        ("- {}\n  Stays.\n", "- Stays.\n"),
        ("Top\n\n.. note::\n\n   {}\n\nEnd\n", "Top\n\n\n\nEnd\n"),
        (".. note:: {} Stays.\n", ".. note:: Stays.\n"),
        ("Top\n\n.. {}\n", "Top\n\n"),
        ("{} Run::\n\n   make\n", "Run::\n\n   make\n"),
        ("== ==\na  {}\n== ==\n", f"== ==\na  {' ' * 40}\n== ==\n"),
    ],
)
def test_a_retracted_sentence_is_cut_and_the_markup_stays(before, after):
    assert cut_sentences.without_matches(rst(before.format(SECRET)), FINDER).text == after


def test_a_sentence_that_wraps_in_a_cell_is_found_and_left_to_a_person():
    assert FINDER.spans(WRAPPED)
    with pytest.raises(DocumentError, match=r"line 2 .* remove it by hand"):
        cut_sentences.without_matches(rst(WRAPPED), FINDER)


def merged(*sides):
    return files.merge([files.text_of(side.encode()) for side in sides], path="a.rst")


def test_a_merge_keeps_both_sides_edits():
    base = "Kiln\n====\n\nOne.\n\nGlaze\n=====\n\nTwo.\n"
    result = merged(base, base.replace("One", "Uno"), base.replace("Two", "Dos"))
    assert result == b"Kiln\n====\n\nUno.\n\nGlaze\n=====\n\nDos.\n"


def test_a_merge_that_would_break_a_table_is_a_conflict():
    base = "== ==\na  b\nc  d\n== ==\n"
    assert merged(base, base.replace("== ==", "=  =="), base.replace("c  d", "ccc d")) is None


def test_it_is_searched_and_read(repo):
    repo.commit(
        {"docs/kiln.rst": "Kiln\n====\n\nCold.\n\nGlazes\n~~~~~~\n\nDip the **vase** twice.\n"}
    )
    (hit, *_) = repo.hits("dip vase", "--keywords")
    assert (hit["path"], hit["line"], hit["heading"]) == ("docs/kiln.rst", 6, "Glazes")
    assert "Dip the" in repo.run("read", "docs/kiln.rst:9").out


def test_the_review_page_shows_its_source_with_claims_marked():
    text = "Kiln\n====\n\nRun ``<a>.py``.\n"
    mark = Highlight("<a>.py", text.index("<a>"), None, Html("<mark>"), Html("</mark>"))
    assert render_source.render(rst(text), [mark]) == (
        '<h2 data-line="1">Kiln</h2><pre data-line="4">Run ``<mark>&lt;a&gt;.py</mark>``.</pre>'
    )


@pytest.mark.parametrize(("path", "is_checked"), [("a.rst", True), ("a.adoc", False)])
def test_a_reply_may_name_a_document_of_any_format(path, is_checked):
    sent = protocol.document_json(RepositoryPath(("host/a",), path), "living", 0)
    day = "2026-01-01T00:00:00Z"
    rest = {
        "path": path,
        "source": "s",
        "release": 1,
        "fetched": day,
        "checked": day,
        "trouble": "",
    }
    assert bool(protocol.document(sent | rest).repository) is is_checked
    assert not is_checked or sent["repository"] is None  # Old clients would reject the reply.


@pytest.mark.parametrize(
    "text",
    [
        "``src/a.py``\n============\n",
        "+--------------+\n| ``src/a.py`` |\n+--------------+\n",
        "============ ===\n``src/a.py`` Use\n============ ===\n",
    ],
)
def test_a_fix_that_would_not_fit_is_left_to_a_person(repo, text):
    repo.commit({"guide.rst": text, "src/a.py": "def fire():\n    return 1\n"})
    repo.rename("src/a.py", "src/longer_name.py")
    result = repo.run("check", "--fix")
    assert "edit it by hand" in result.out + result.err
    assert repo.read("guide.rst") == text


def test_a_retraction_reaches_a_copy_in_it(repo):
    copy = f"Kiln\n====\n\nFire slowly. {SECRET.replace('kiln', ':term:`kiln`')}\n"
    repo.commit({"notes.md": f"# Notes\n\n{SECRET}\n", "kiln.rst": copy})
    assert repo.run("retract", "notes.md:3", "--yes").code == 0
    assert repo.hits("blue door", "--keywords") == []
    repo.run("review", "accept", *(item["id"] for item in repo.waiting()))
    assert repo.read("kiln.rst") == "Kiln\n====\n\nFire slowly.\n"


def test_an_underline_in_a_conflict_is_not_taken_for_gits_marker():
    sides = b"Glazing\n=======\n\nA\n", b"B\n\nCone ten\n========\n"
    conflict = b"<<<<<<< mine\n%s=======\n%s>>>>>>> theirs\n" % sides
    assert conflict_markers.without_markers(conflict) == b"".join(sides)
