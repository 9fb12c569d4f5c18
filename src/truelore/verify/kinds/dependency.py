"""What a document says of packages: that one is used, in which versions, and with which extras.

The first word of a claim's `detail` names its form, and each form is in `verify/requirements`.
"""

from bisect import bisect_right
from collections.abc import Iterator
from itertools import accumulate

from truelore.core.findings import Claim
from truelore.documents.document import Document
from truelore.documents.outline import Block, Link
from truelore.verify import keys
from truelore.verify.claims.reference import MAX_CHARACTERS, CodeBlock, Command, Reference
from truelore.verify.code import declared_dependencies
from truelore.verify.code.checkout import Checkout
from truelore.verify.code.tree import Tree
from truelore.verify.evidence import Proof, Removal, Rename, StaticError
from truelore.verify.history.history import History
from truelore.verify.history.word_search import FileScope
from truelore.verify.kinds.base import Kind, Resolution
from truelore.verify.requirements import extras, library, minimum, own_name, own_version, statements

_LIBRARY, _MINIMUM = library.Library(), minimum.Minimum()
_FORMS: dict[str, Kind] = {
    **dict.fromkeys(
        (statements.MINIMUM, statements.SUPPORTED, statements.CELL, statements.CONSTRAINT), _MINIMUM
    ),
    **dict.fromkeys((extras.EXTRA, extras.FEATURE, extras.GROUP), extras.Extra()),
    own_version.RELEASE: own_version.OwnVersion(),
    own_name.NAME: own_name.OwnName(),
}


def _form(checkout: Checkout, claim: Claim) -> tuple[Kind, Claim]:
    """Return what judges the claim, and the claim as it reads it."""
    form, _, value = claim.detail.partition(" ")
    if form == statements.MINIMUM and not declared_dependencies.is_declared(checkout, claim.name):
        return _LIBRARY, claim._replace(detail=value)  # The question is whether it was dropped.
    return _FORMS.get(form, _LIBRARY), claim


class DependencyKind(Kind):
    def triggers(self, claim: Claim) -> list[str]:
        """A version may change under its name. A library that is dropped loses the name."""
        return [*super().triggers(claim), *([keys.SETTINGS] if claim.detail else [])]

    def in_span(self, text: str) -> list[Reference]:
        found = library.in_span(text)
        if found and ">=" in text:
            found = [found[0]._replace(detail=f"{statements.MINIMUM} {found[0].detail}")]
        return [*found, *extras.in_requirement(text)] if found or text.endswith("]") else []

    def in_link(self, document: Document, link: Link) -> Reference | None:
        """Read a minimum whose number labels a link to the web, as in `[Node 20+](https://…)`."""
        text, start, end = document.text, link.used_at, link.used_end
        if "shields.io/badge/" in link.target:
            found = statements.in_badge(text[start:end])
            return found and found._replace(offset=start + found.offset)
        label = text[start:end][:MAX_CHARACTERS].partition("]")[0]
        is_numbered = any(map(str.isdigit, label)) and "![" not in label
        if link.kind != "link" or not link.target.startswith("http") or not is_numbered:
            return None
        first = max(start - 100, document.line_starts[document.line_of(start) - 1])
        for found in statements.in_text(text[first : min(end, start + MAX_CHARACTERS) + 30]):
            if 0 < first + found.offset + len(found.text) - start <= len(label):
                return found._replace(offset=first + found.offset)
        return None

    def in_prose(self, block: Block, source: str) -> Iterator[Reference]:
        stated = list(statements.in_text(source))
        if block.kind == "row" and not stated:
            stated += statements.in_row(source)
        # What fills a span of code has been read there.
        yield from (
            each for each in stated if not library.in_span(each.text[:-1]) or each.text[-1] != "`"
        )
        ends = {each.offset + len(each.text.rstrip("+`")) for each in stated}
        for found in library.in_prose(source):
            if found.offset + len(found.text.rstrip("+")) not in ends:
                yield found

    def in_session_line(self, text: str) -> Reference | None:
        """Read a line of pasted help, or of a snippet in a fence that names no language."""
        if "equires " in text and " #" not in text:
            return next(statements.in_text(text), None)
        return (
            next(own_version.in_sample(text), None) if text[:1] in "{-<" or '= "' in text else None
        )

    def in_command(self, command: Command) -> Iterator[Reference]:
        yield from extras.in_command(command)
        yield from own_version.in_command(command)
        yield from own_name.in_command(command)

    def in_code_block(self, block: CodeBlock) -> Iterator[tuple[int, Reference]]:
        if block.language == "diff":
            return
        text = "\n".join(block.lines)
        starts = [0, *accumulate(len(line) + 1 for line in block.lines)]
        listed = extras.in_sample(text) if block.language == "toml" else ()
        imported = own_name.in_go(text) if block.language in ("go", "golang") else ()
        for found in (*own_version.in_sample(text), *listed, *imported):
            index = bisect_right(starts, found.offset) - 1
            yield index, found._replace(offset=found.offset - starts[index])

    def resolve(self, checkout: Checkout, document: str, claim: Claim) -> Resolution:
        form, claim = _form(checkout, claim)
        return form.resolve(checkout, document, claim)

    def may_have_held(self, history: History, document: str, claim: Claim, now: Resolution) -> bool:
        form, claim = _form(history.checkout, claim)
        return form.may_have_held(history, document, claim, now)

    def search_word(self, claim: Claim) -> tuple[str, FileScope] | None:
        form = claim.detail.partition(" ")[0]
        is_sought = form not in _FORMS or form == statements.MINIMUM
        return _LIBRARY.search_word(claim) if is_sought else None

    def prove(self, checkout: Checkout, tree: Tree, document: str, claim: Claim) -> Proof | None:
        form, claim = _form(checkout, claim)
        return form.prove(checkout, tree, document, claim)

    def is_excused(self, history: History, document: str, claim: Claim, removal: Removal) -> bool:
        form, claim = _form(history.checkout, claim)
        return form.is_excused(history, document, claim, removal)

    def is_only_a_hint(self, claim: Claim) -> bool:
        return claim.detail.startswith((own_version.RELEASE, own_name.NAME))

    def find_rename(
        self, history: History, document: str, claim: Claim, removal: Removal
    ) -> Rename | None:
        form, claim = _form(history.checkout, claim)
        return form.find_rename(history, document, claim, removal)

    def static_error(self, checkout: Checkout, document: str, claim: Claim) -> StaticError | None:
        form, claim = _form(checkout, claim)
        return form.static_error(checkout, document, claim)


KIND = DependencyKind()
