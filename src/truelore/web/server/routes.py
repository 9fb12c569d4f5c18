"""The ASGI application. Every route but /health needs a token, and is rate-limited."""

import time
from contextlib import suppress

import anyio
from starlette.requests import ClientDisconnect, Request
from starlette.responses import Response
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from truelore.core.errors import DocumentError
from truelore.retrieval.remote import schema
from truelore.retrieval.remote.schema import Json, Malformed
from truelore.web import serving
from truelore.web.server import log
from truelore.web.server.rate_limits import RateLimiter
from truelore.web.server.reader_pool import OUTAGES
from truelore.web.server.service import REQUESTS, Service
from truelore.web.server.tokens import Keyring, Token
from truelore.web.serving import Refusal

_ROUTES = {f"/{name}" for name in (*REQUESTS, "mcp")}
_VERSIONED = schema.record(version=schema.optional(schema.integer()))
_TOO_LARGE = f"the body is larger than {serving.MAX_BODY_BYTES >> 10} kB."
_HEALTH_SECONDS = 0.5  # Anyone may ask, so the database is not asked more often than this.
_PROBE_SECONDS = 5


def _json(status: int, body: Json, headers: dict[str, str] | None = None) -> Response:
    return Response(
        schema.encode(body), status, serving.HEADERS | (headers or {}), "application/json"
    )


def _error_response(refusal: Refusal) -> Response:
    headers = {401: {"WWW-Authenticate": "Bearer"}, 405: {"Allow": "POST"}}.get(refusal.status, {})
    if refusal.retry_after:
        headers["Retry-After"] = str(refusal.retry_after)
    return _json(refusal.status, {"error": str(refusal)}, headers)


class Application:
    def __init__(self, service: Service, mcp: ASGIApp, keyring: Keyring, per_minute: int) -> None:
        self._service, self._mcp, self._keyring = service, mcp, keyring
        self._limiter = RateLimiter(per_minute)
        self._probing = anyio.Lock()
        self._is_healthy, self._probed = True, float("-inf")

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        request, started, status = Request(scope, receive), time.monotonic(), 0
        route = scope["path"].rstrip("/")

        async def send_and_record(message: Message) -> None:
            nonlocal status
            status = message.get("status", status)
            await send(message)

        if route == "/health" and request.method in ("GET", "HEAD"):
            return await (await self._health())(scope, receive, send)
        try:
            await self._answer(request, route, send_and_record)
        except ClientDisconnect:
            return None
        except Exception as error:
            if not isinstance(error, Refusal):
                log.bug(error)
                error = Refusal(500, "truelore has a bug. The server's log says where.")
            if not status:
                await _error_response(error)(scope, receive, send_and_record)
        who = scope["token"].name if "token" in scope else "-"
        took = (time.monotonic() - started) * 1000
        # An unknown path may hold anything, a token too.
        return log.write(f"{who} {route if route in _ROUTES else '-'} {status} {took:.0f} ms")

    async def _answer(self, request: Request, route: str, send: Send) -> None:
        if "origin" in request.headers:
            raise Refusal(403, "web pages may not call this server.")
        token = request.scope["token"] = self._authenticate(request)
        with self._limiter.admit(token.id):
            if route not in _ROUTES:
                raise Refusal(404, "there is no such route. Use /search, /ask, /read or /mcp.")
            if request.method != "POST":
                raise Refusal(405, "send a POST with a JSON body.")
            body = await serving.read_body(request, _TOO_LARGE)
            self._authenticate(request)  # It may have been revoked while the body trickled in.
            if route == "/mcp":
                return await self._mcp(request.scope, _replay(body, request.receive), send)
            try:
                given = schema.decode(body, _VERSIONED)
                if given.get("version") not in (None, schema.VERSION):
                    raise Malformed(f"this server speaks version {schema.VERSION}; upgrade it")
            except Malformed as error:
                raise Refusal(400, f"{error}.") from None
            reply = await self._service.answer(route[1:], token, given)
            return await _json(200, reply)(request.scope, request.receive, send)

    def _authenticate(self, request: Request) -> Token:
        scheme, _, secret = request.headers.get("authorization", "").partition(" ")
        if scheme.lower() != "bearer":
            raise Refusal(401, "send a token, as `Authorization: Bearer TOKEN`.")
        try:
            token = self._keyring.find(secret.strip())
        except DocumentError as error:
            log.write(f"error: {error}.")
            raise Refusal(503, "tokens cannot be checked just now. Try again.", 5) from None
        if not token:
            raise Refusal(401, "the token is unknown or revoked. Ask for a new one.")
        return token

    async def _health(self) -> Response:
        async with self._probing:
            if time.monotonic() - self._probed > _HEALTH_SECONDS:
                problem = await self._probe()
                if bool(problem) == self._is_healthy:
                    log.write(f"Unhealthy: {problem}" if problem else "Healthy again.")
                self._is_healthy, self._probed = not problem, time.monotonic()
        if self._is_healthy:
            return _json(200, {"status": "ok"})
        return _json(503, {"status": "unavailable"}, {"Retry-After": "5"})

    async def _probe(self) -> str:
        try:
            self._keyring.current()
            with suppress(TimeoutError), anyio.fail_after(_PROBE_SECONDS):
                await anyio.to_thread.run_sync(self._service.readers.probe, abandon_on_cancel=True)
                return ""
        except (*OUTAGES, DocumentError, OSError) as error:
            return str(error)
        return f"the releases gave no answer in {_PROBE_SECONDS} s."


def _replay(body: bytes, receive: Receive) -> Receive:
    pending: list[Message] = [{"type": "http.request", "body": body}]

    async def replaying() -> Message:
        return pending.pop() if pending else await receive()

    return replaying
