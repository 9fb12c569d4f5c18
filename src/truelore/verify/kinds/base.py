"""The interface of a kind of claim: how to find one in a document, and how to verify it."""

import re
from abc import ABC, abstractmethod
from collections.abc import Iterable, Sequence
from enum import Enum, auto
from typing import TYPE_CHECKING, NamedTuple

from truelore.core.findings import Claim, Finding
from truelore.documents.document import Document
from truelore.documents.outline import Block, CodeSpan, Link
from truelore.verify import keys
from truelore.verify.claims.page import Part
from truelore.verify.claims.reference import CodeBlock, Command, Reference
from truelore.verify.code.checkout import Checkout
from truelore.verify.code.tree import Tree
from truelore.verify.evidence import Proof, Removal, Rename, StaticError
from truelore.verify.filters.sentence_context import SentenceContext
from truelore.verify.history.history import History
from truelore.verify.history.word_search import FileScope

if TYPE_CHECKING:
    from truelore.verify.model.source_files import Symbol


class Status(Enum):
    FOUND = auto()
    LOOSE = auto()  # Something has the name, but the thing that was meant may be gone.
    MISSING = auto()
    UNKNOWN = auto()


class Resolution(NamedTuple):
    status: Status
    place: str = ""  # The file or folder that has the thing, or should have it.


MISSING = Resolution(Status.MISSING)
UNKNOWN = Resolution(Status.UNKNOWN)


class Kind(ABC):
    is_link = False  # A reader follows it, so it must work whatever the sentence says.
    names_file = False  # It resolves to the file or folder that it names.
    names_definition = False  # Its last part is a name that source code defines.
    needs_source = False  # In a project without source code, it is about some other project.
    is_bound = False  # It is tied to one declaration, so any time since the edit is proof enough.
    is_fallback = False  # It gets only the names that no other kind claims on their line.
    reads_settings = False  # An edit to a manifest can break it, without touching its name.
    may_be_borrowed = False  # Its words may mean a library's thing, or the reader's.
    fixes_label = False  # `--fix` also updates a link's label that repeats its text.
    renames_every_use = False  # `--fix` also updates the name wherever the document's code has it.

    # Extraction. These see only the document, and give offsets into the text that they are given.

    def in_span(self, text: str) -> list[Reference]:
        """Read a span of inline code. The first kind that finds something has it."""
        return []

    def in_role(self, span: CodeSpan) -> list[Reference]:
        """Read a site generator's reference to code, before it is read as a span."""
        return []

    def in_link(self, document: Document, link: Link) -> Reference | None:
        """Read a link. The first kind that finds something has it."""
        return None

    def in_prose(self, block: Block, source: str) -> Iterable[Reference]:
        """Read a block's source. What lies in code spans or links is dropped afterwards."""
        return ()

    def in_session_line(self, text: str) -> Reference | None:
        """Read a line of a shell or plain code block, which is then not taken for a command."""
        return None

    def in_command(self, command: Command) -> Iterable[Reference]:
        return ()

    def in_code_block(self, block: CodeBlock) -> Iterable[tuple[int, Reference]]:
        """Read a diagram or source code, giving each reference with the index of its line."""
        return ()

    def in_page(self, parts: Sequence[Part]) -> Iterable[tuple[Part, Reference]]:
        """Read what takes several blocks to understand. Here offsets are into the document."""
        return ()

    def names_checked(self, claim: Claim) -> list[str]:
        """Return the words that need no fallback, as this claim breaks when they leave the code."""
        return re.findall(r"\w[\w-]*", claim.name)

    # Verification.

    @abstractmethod
    def resolve(self, checkout: Checkout, document: str, claim: Claim) -> Resolution:
        """Look the claim up generously: any reading under which it holds will do."""

    @abstractmethod
    def prove(self, checkout: Checkout, tree: Tree, document: str, claim: Claim) -> Proof | None:
        """Look the claim up strictly in a past or a branch's `tree`: a coincidence will not do."""

    def may_have_held(self, history: History, document: str, claim: Claim, now: Resolution) -> bool:
        """Rule a claim out cheaply, before any old file is read."""
        return True

    def search_word(self, claim: Claim) -> tuple[str, FileScope] | None:
        """Return the word that `prove` gives to `tree.files_with`, and the files to search."""
        return None

    def search_words(self, checkout: Checkout, claim: Claim) -> list[tuple[str, FileScope]]:
        """As `search_word`, for a kind whose words depend on how the claim resolves."""
        return list(filter(None, [self.search_word(claim)]))

    def triggers(self, claim: Claim) -> list[str]:
        """Return keys, one of which a change must have to break the claim. See `change.py`."""
        return [*keys.keys_of(claim.name), *([keys.SETTINGS] if self.reads_settings else [])]

    def rests_on(self, checkout: Checkout, document: str, claim: Claim) -> list[str]:
        """Return the files, besides the one that it resolves to, on which a claim's truth rests."""
        return []

    def declarations(self, tree: Tree, claim: Claim) -> Sequence["Symbol"]:
        """Return the declarations that a claim which holds is bound to."""
        return ()

    def places(self, document: str, claim: Claim) -> list[str]:
        """Return where a missing file would be, to ask whether git ignores it there."""
        return []

    def is_excused(self, history: History, document: str, claim: Claim, removal: Removal) -> bool:
        """Say whether the text may be right, although the thing was here once and is gone."""
        return False

    def years_believed(self, document: str, claim: Claim, proof: Proof) -> int | None:
        """Return how long a removal counts as an error in a maintained document, if it ages."""
        return 3 if self.may_be_borrowed else None

    def is_only_a_hint(self, claim: Claim) -> bool:
        """Say whether such a claim is an error only while its change is fresh.

        Of those that stay in a document for longer, too many are examples or other projects' names.
        """
        return self.is_fallback

    def is_displaced(
        self, history: History, document: str, claim: Claim, removal: Removal, now: Resolution
    ) -> bool:
        """Say whether today's loose match is something other than what was removed."""
        return True

    def is_intended(self, checkout: Checkout, finding: Finding, in_same_commit: bool) -> bool:
        """Say whether an author who edited the line at or after the removal meant the old name."""
        return in_same_commit and not finding.suggestion

    def find_rename(
        self, history: History, document: str, claim: Claim, removal: Removal
    ) -> Rename | None:
        return None

    def static_error(self, checkout: Checkout, document: str, claim: Claim) -> StaticError | None:
        """Say why a missing claim can only be an error, whatever its history."""
        return None

    def may_be_on_a_branch(self, claim: Claim) -> bool:
        """Say whether a match on another branch would be more than a coincidence."""
        return not claim.weak

    def is_definite(self, claim: Claim) -> bool:
        """Say whether the claim's absence should stop new text from being stored."""
        return not claim.weak

    def is_expected(self, checkout: Checkout, claim: Claim) -> bool:
        """Say whether a missing claim that never held is worth listing as unresolved."""
        return not claim.weak

    def is_from_a_library(self, checkout: Checkout, claim: Claim) -> bool:
        """Say whether a missing name in new text is a library's or the system's."""
        return False

    def context(self, claim: Claim) -> SentenceContext:
        return SentenceContext(claim, self.is_link)
