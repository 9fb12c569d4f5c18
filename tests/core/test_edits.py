import errno
import os

import pytest
from hypothesis import given
from hypothesis import strategies as st

from truelore.core.errors import DocumentError
from truelore.documents import edits
from truelore.documents.document import Document
from truelore.documents.edits import Edit
from truelore.system import files

texts = st.text("ab é配😀\r\n", max_size=12)


@given(texts, texts, texts, texts, st.sampled_from(["utf-8", "utf-16-le", "utf-16-be"]))
def test_an_edit_changes_no_other_byte(head, old, tail, new, codec):
    before = Document("a.md", f"\ufeff{head}{old}{tail}".encode(codec))
    after = edits.apply(before, [Edit(len(head), len(head) + len(old), new)])
    assert after.data == f"\ufeff{head}{new}{tail}".encode(codec)


def test_overlapping_edits_are_refused():
    with pytest.raises(DocumentError, match="overlap"):
        edits.apply(Document("a.md", b"abcdef"), [Edit(0, 3, "x"), Edit(2, 4, "y")])


def test_text_that_the_encoding_cannot_hold_is_refused():
    with pytest.raises(DocumentError, match="save it as UTF-8"):
        edits.apply(Document("a.md", "un café noir".encode("cp1252")), [Edit(0, 2, "配")])


def test_someone_elses_edit_is_not_overwritten(folder):
    before = Document.load(folder.write({"a.md": "one"}).path, "a.md")
    folder.write({"a.md": "theirs"})
    with pytest.raises(DocumentError, match="changed while"):
        edits.save(folder.path, before, Document("a.md", b"ours"))
    assert folder.read("a.md") == "theirs"


def test_a_write_goes_through_a_symlink_and_keeps_the_mode(folder):
    folder.write({"real.md": "old"})
    (folder.path / "real.md").chmod(0o640)
    (folder.path / "link.md").symlink_to("real.md")
    files.write_atomically(folder.path / "link.md", b"new")
    assert (folder.path / "link.md").is_symlink()
    assert folder.read("real.md") == "new"
    assert (folder.path / "real.md").stat().st_mode & 0o777 == 0o640


def test_a_full_disk_leaves_the_old_file_and_nothing_else(folder, monkeypatch):
    def full(_):
        raise OSError(errno.ENOSPC, "No space left on device")

    before = Document.load(folder.write({"a.md": "old"}).path, "a.md")
    monkeypatch.setattr(os, "fsync", full)
    with pytest.raises(DocumentError, match=r"No space left.*unchanged"):
        edits.save(folder.path, before, Document("a.md", b"new"))
    assert (os.listdir(folder.path), folder.read("a.md")) == (["a.md"], "old")
