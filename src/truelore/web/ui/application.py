"""The review page's ASGI application: it checks each request, and turns failures into replies."""

import asyncio
import json
import os
import sqlite3
import traceback
from collections.abc import Mapping
from contextlib import suppress
from functools import partial
from urllib.parse import parse_qsl

from starlette import types
from starlette.requests import ClientDisconnect, Request
from starlette.responses import Response

from truelore.core.errors import DocumentError, TrueloreError
from truelore.project.project import Project
from truelore.review.inbox import Inbox
from truelore.system import json_records, sqlite_cache
from truelore.web import serving
from truelore.web.serving import Refusal
from truelore.web.ui import auth, failures, layout, routes, wording, worker
from truelore.web.ui.request import PageRequest, PageScope

_IDLE_SECONDS = 0.3
_MAX_WORKERS = 40
_TOO_LARGE = f"A request can hold {serving.MAX_BODY_BYTES >> 10} kB. Shorten the text."
_STOPPED_ACTION = "No text is lost. If the change was made, it is in the inbox, under Decided."


class Application:
    def __init__(self, folder: str, scope: PageScope, guard: auth.Guard) -> None:
        self._folder, self._scope, self._guard = folder, scope, guard
        self._assets = layout.assets()
        self._workers = asyncio.Semaphore(_MAX_WORKERS)
        self._preloading: asyncio.TimerHandle | None = None

    async def __call__(self, scope: types.Scope, receive: types.Receive, send: types.Send) -> None:
        self.preload_when_idle()
        try:
            response = await self._answer(Request(scope, receive))
        except ClientDisconnect:
            return
        except asyncio.CancelledError:
            response = _response(503, "truelore was stopped. Start it again.")
        except Exception as error:
            response = _error_response(error)
        await response(scope, receive, send)

    def preload_when_idle(self) -> None:
        """Import the slow modules at the next pause, so that no request waits for that."""
        if self._preloading:
            self._preloading.cancel()
        self._preloading = asyncio.get_running_loop().call_later(_IDLE_SECONDS, routes.preload)

    async def _answer(self, request: Request) -> Response:
        guard, method, path = self._guard, request.method, request.scope["path"]
        if method not in ("GET", "POST"):
            raise Refusal(501, "Send a GET or a POST.")
        guard.check_source(request.headers)
        # Starlette's own parser would spoil a file name that is not UTF-8.
        query = dict(parse_qsl(request.scope["query_string"].decode(), errors="surrogateescape"))
        if method == "GET" and path in self._assets:
            media_type, text = self._assets[path]
            return _response(200, text, media_type)
        if method == "GET" and path == "/":
            if guard.redeem(query.get("ticket", "")):
                return _response(303, "", Location=f"/?token={guard.token}")
            guard.check_token(query.get("token", ""))
            return await self._run(layout.page, {})
        guard.check_token(request.headers.get("authorization", "").removeprefix("Bearer "))
        if method == "GET" and path in routes.VIEWS:
            return await self._run(routes.VIEWS[path], query)
        if method == "POST" and path in routes.ACTIONS:
            return await self._run(routes.ACTIONS[path], await _form(request), _STOPPED_ACTION)
        raise Refusal(404, "There is no such page.")

    async def _run(
        self, route: routes.Route, parameters: Mapping[str, str], advice: str = "Try again."
    ) -> Response:
        async with self._workers:
            if response := await worker.run(partial(self._respond, route, parameters)):
                return response
        raise Refusal(500, f"The process that worked on this request was stopped. {advice}")

    def _respond(self, route: routes.Route, parameters: Mapping[str, str]) -> Response:
        """Run a route on a freshly opened project, and once more if its cache was damaged."""

        def attempt(project: Project) -> Response:
            with project:
                with suppress(TrueloreError, OSError):  # The next write reports it.
                    Inbox(project).finish_interrupted()
                result = route(PageRequest(project, self._scope, parameters))
            if isinstance(result, str):
                return _response(200, result, "text/html")
            return _response(200, json.dumps(result._asdict()), "application/json")

        try:
            project = Project(self._folder)
            try:
                return attempt(project)
            except sqlite3.DatabaseError as error:
                if not sqlite_cache.is_damage(error):
                    raise
            sqlite_cache.discard_damaged(project.cache_folder)
            return attempt(Project(self._folder))
        except Exception as error:
            return _error_response(error)


async def _form(request: Request) -> dict[str, str]:
    headers = request.headers
    if headers.get("content-type", "").partition(";")[0].strip().lower() != "application/json":
        raise Refusal(415, "Send JSON.")
    if "transfer-encoding" in headers or "content-length" not in headers:
        raise Refusal(411, "Give the request's length.")
    try:
        body = json_records.parse("the request", await serving.read_body(request, _TOO_LARGE))
    except DocumentError:
        body = None
    if body is None or not all(isinstance(value, str) for value in body.values()):
        raise Refusal(400, "Send one JSON object whose values are text.")
    return body


def _response(status: int, text: str, media_type: str = "text/plain", **headers: str) -> Response:
    headers |= auth.HEADERS | {"Content-Type": f"{media_type}; charset=utf-8"}
    return Response(text.encode(errors="replace"), status, headers)


def _error_response(error: Exception) -> Response:
    if isinstance(error, TrueloreError):
        status = error.status if isinstance(error, Refusal) else 422
        return _response(status, wording.for_page(str(error)))
    if isinstance(error, OSError):
        message = f"{failures.of_the_disk(error)}."
    elif isinstance(error, sqlite3.Error):
        message = f"Cannot use the cache: {error}. Free some space on its disk."
    else:
        if os.environ.get("TRUELORE_DEBUG"):
            traceback.print_exception(error)
        message = f"truelore has a bug ({error!r}). Please report it."
    return _response(500, message)
