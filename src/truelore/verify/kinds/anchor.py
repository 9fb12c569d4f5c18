"""Links to a heading in the same document. They are verified as any other link is."""

from collections.abc import Iterator

from truelore.documents.document import Document
from truelore.documents.outline import Link
from truelore.verify.claims.reference import CodeBlock, Reference
from truelore.verify.kinds.link import LinkKind, as_written


class AnchorKind(LinkKind):
    fixes_label = False

    def in_code_block(self, block: CodeBlock) -> Iterator[tuple[int, Reference]]:
        return iter(())

    def in_link(self, document: Document, link: Link) -> Reference | None:
        target = link.target.strip()
        is_anchor = target.startswith("#") and target.strip("#") and not link.form
        return as_written("anchor", document, link) if is_anchor else None


KIND = AnchorKind()
