"""Every view and action of the page, and what becomes of a failure in one."""

import functools
import os
import sqlite3
import traceback
from collections.abc import Callable, Mapping
from http import HTTPStatus
from importlib import import_module
from typing import TypeVar

from truelore.core.errors import TrueloreError
from truelore.project.project import Project
from truelore.system import sqlite_cache
from truelore.text import secrets
from truelore.verify.kinds.registry import kind_named
from truelore.web.ui.auth import Refused
from truelore.web.ui.html import Html
from truelore.web.ui.request import Done, Scope, Visit
from truelore.web.ui.views import (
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
    for name in ("documents.markdown", "verify.claims.extract", "verify.grounding", "verify.check"):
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
        if not sqlite_cache.is_damage(error):
            raise
    sqlite_cache.discard_damaged(project.cache_folder)
    with Project(folder) as project:
        return route(Visit(project, scope, given))
