"""Check a proposal's references to code. The checkout is opened only if a text may have any."""

import re
from functools import cached_property
from typing import TYPE_CHECKING

from truelore.core.findings import Verdict, worst
from truelore.project.discovery import matcher
from truelore.project.project import Project

if TYPE_CHECKING:
    from truelore.verify.code.checkout import Checkout
    from truelore.verify.draft_claims import Grounding

_MAY_NAME_CODE = re.compile(r"[`/_]|\(\)|\w\.\w|\d")


class ReferenceChecker:
    def __init__(self, project: Project) -> None:
        self.project = project

    @cached_property
    def checkout(self) -> "Checkout":
        from truelore.verify.code.checkout import Checkout

        return Checkout(self.project)

    def check(self, text: str, earlier: str = "") -> list["Grounding"]:
        """Check each reference in `text`. Names in `earlier`, such as a diff, may be gone now."""
        if not _MAY_NAME_CODE.search(text):
            return []
        from truelore.verify.draft_claims import ground

        is_ignored = matcher(self.project.config.ignore)
        found = ground(self.checkout, text, earlier)
        return [each for each in found if not is_ignored(each.text.removesuffix("()"))]

    def verdict(self, text: str, earlier: str = "") -> Verdict:
        return worst(each.verdict for each in self.check(text, earlier))

    def discrepancies(self, text: str, earlier: str = "") -> list[str]:
        return unresolved(self.check(text, earlier))

    def was_removed(self, name: str, since: str) -> bool:
        """Say whether a missing path or name was in the project's code at the commit `since`."""
        if not (since and (git := self.project.git)):
            return False
        if "/" in name:
            return bool(git.run("rev-parse", "--verify", "--quiet", f"{since}:{name.strip('./')}"))
        search = ("grep", "--no-textconv", "-IlwF", "-e", _last_part(name))
        code = ("--", ":!*.md")
        return not git.run(*search, *code) and bool(git.run(*search, since, *code))

    def close(self) -> None:
        if "checkout" in self.__dict__:
            self.checkout.close()


def _last_part(name: str) -> str:
    return name if "/" in name else re.split(r"\.|::|#|->", name)[-1] or name


def is_named(name: str, text: str) -> bool:
    """Say whether `text` has every part of a name such as `Cache.get`."""
    parts = [name] if "/" in name else re.findall(r"[\w-]+", name)
    return all(re.search(rf"(?<!\w){re.escape(part)}(?!\w)", text) for part in parts)


def unresolved(groundings: list["Grounding"]) -> list[str]:
    return [
        f"it names the {each.kind} `{each.text}`, which is not in this checkout"
        for each in groundings
        if each.verdict is Verdict.UNRESOLVED
    ]
