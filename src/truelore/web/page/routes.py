"""Every view and action of the page, and what becomes of a failure in one."""

import functools
import os
import sqlite3
import traceback
from collections.abc import Callable, Mapping
from http import HTTPStatus
from importlib import import_module
from typing import TypeVar

from truelore.core import databases, secrets
from truelore.core.errors import TrueloreError
from truelore.core.project import Project
from truelore.verify.kinds import kind_named
from truelore.web.page.guards import Refused
from truelore.web.page.markup import Html
from truelore.web.page.views import (
    document,
    findings,
    health,
    inbox,
    proposal,
    receipt,
    releases,
    search,
    sync,
)
from truelore.web.page.visit import Done, Scope, Visit

Result = TypeVar("Result")
Route = Callable[[Visit], Result]

VIEWS: dict[str, Route[Html]] = {
    "/view/health": health.view,
    "/view/broken": health.broken,
    "/view/inbox": inbox.view,
    "/view/proposal": proposal.view,
    "/view/findings": findings.view,
    "/view/checked": findings.checked,
    "/view/search": search.view,
    "/view/hits": search.hits,
    "/view/document": document.view,
    "/view/provenance": document.origins,
    "/view/releases": releases.view,
    "/view/receipt": receipt.view,
    "/view/sync": sync.view,
}
ACTIONS: dict[str, Route[Done]] = {
    "/do/accept": inbox.accept,
    "/do/reject": inbox.reject,
    "/do/edit": inbox.edit,
    "/do/undo": inbox.undo,
    "/do/fix": findings.fix,
    "/do/switch": releases.switch,
}


@functools.cache
def preload() -> None:
    """Load once what is loaded late, and would otherwise be loaded by each request's process."""
    for name in ("core.markdown", "verify.extract", "verify.grounding", "verify.survey"):
        import_module(f"truelore.{name}")
    for kind in ("path", "link", "symbol", "command"):
        kind_named(kind)
    secrets.spans("")


def run(route: Route[Result], folder: str, scope: Scope, given: Mapping[str, str]) -> Result:
    try:
        return _with_project(route, folder, scope, given)
    except TrueloreError as error:
        raise Refused(HTTPStatus.UNPROCESSABLE_ENTITY, str(error)) from None
    except OSError as error:
        message = f"{error.filename or 'The disk'}: {error.strerror or error}."
    except sqlite3.Error as error:
        message = f"Cannot use the cache: {error}. Free some space, or set XDG_CACHE_HOME."
    except Exception as error:
        if os.environ.get("TRUELORE_DEBUG"):
            traceback.print_exc()
        message = f"truelore has a bug ({error!r}). Set TRUELORE_DEBUG=1 for details to report."
    raise Refused(HTTPStatus.INTERNAL_SERVER_ERROR, message)


def _with_project(
    route: Route[Result], folder: str, scope: Scope, given: Mapping[str, str]
) -> Result:
    project = Project(folder)
    try:
        with project:
            return route(Visit(project, scope, given))
    except sqlite3.DatabaseError as error:
        if not databases.is_damage(error):
            raise
    databases.discard_damaged(project.cache_folder)
    with Project(folder) as project:
        return route(Visit(project, scope, given))
