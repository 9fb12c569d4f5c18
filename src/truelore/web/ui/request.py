"""What a view is given, and what an action gives back."""

from collections.abc import Mapping
from typing import NamedTuple
from urllib.parse import quote, urlencode

from truelore.project.project import Project
from truelore.search.store import View
from truelore.services.redaction import Redactor


class Scope(NamedTuple):
    """What the person who started the page may see, and chose to."""

    view: View
    company: str | None = None


class Visit:
    """One request. Its project is opened for it alone, so nothing is shown in an old form."""

    def __init__(self, project: Project, scope: Scope, parameters: Mapping[str, str]) -> None:
        self.project, self.parameters = project, parameters
        self.view, self.company = scope
        self.sight = Redactor(project, scope.view)

    def text(self, name: str) -> str:
        return self.parameters.get(name, "")

    def number(self, name: str) -> int:
        given = self.text(name)
        return int(given) if given.isdecimal() and len(given) < 10 else 0


class Done(NamedTuple):
    message: str
    undo: str = ""  # The id of a decision that can be taken back.


def address(view: str, **parameters: str | int | None) -> str:
    given = {name: value for name, value in parameters.items() if value}
    query = urlencode(given, safe="/", errors="surrogateescape", quote_via=quote)
    return f"{view}?{query}" if query else view


def link_to(view: str, **parameters: str | int | None) -> str:
    return f"#/{address(view, **parameters)}"
