"""Listen, and serve until told to stop."""

import signal
import socket
from collections.abc import Callable
from contextlib import closing

import anyio
import uvicorn

from truelore.core.errors import TrueloreError
from truelore.models import embedding
from truelore.models.download import ModelError, may_download
from truelore.models.embedding import Embedder
from truelore.project.project import Project
from truelore.web.server import log, mcp_tools
from truelore.web.server.routes import Application
from truelore.web.server.service import Service
from truelore.web.server.tokens import Keyring

_LAST_REQUESTS_SECONDS = 10


def listen(host: str, port: int) -> socket.socket:
    try:
        family = socket.AF_INET6 if ":" in host else socket.AF_INET
        listener = socket.create_server((host, port), family=family, backlog=1024)
    except (OSError, UnicodeError, TypeError) as error:
        cause = str(getattr(error, "strerror", None) or error).partition(" (while")[0]
        raise TrueloreError(
            f"cannot listen on {host}, port {port}: {cause}. Choose another --host or --port."
        ) from None
    # Connections inherit this. Without it, a reply's body waits 40 ms behind its headers.
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    return listener


def load_model(project: Project, notify: Callable[[str], None]) -> Embedder | None:
    if not project.config.embeddings:
        return None
    try:
        if not embedding.MODEL.is_installed():
            if not may_download():
                raise ModelError("the embedding model is not installed, and downloads are off")
            notify(embedding.announcement())
            embedding.MODEL.download()
        return Embedder()
    except ModelError as error:
        notify(f"Ranked by keywords alone: {error}.")
        return None


def serve(
    project: Project,
    listener: socket.socket,
    keyring: Keyring,
    model: Embedder | None,
    workers: int,
    per_minute: int,
) -> None:
    async def run() -> None:
        service = Service(project, workers, model)
        mcp = mcp_tools.transport(service)
        config = uvicorn.Config(
            Application(service, mcp.handle_request, keyring, per_minute),
            interface="asgi3",
            lifespan="off",
            ws="none",
            log_config=None,
            access_log=False,
            server_header=False,
            proxy_headers=False,
            timeout_graceful_shutdown=_LAST_REQUESTS_SECONDS,
        )
        with closing(service.readers):
            async with mcp.run():
                running = uvicorn.Server(config)
                for number in (signal.SIGINT, signal.SIGTERM):  # It raises them again at its end.
                    signal.signal(number, running.handle_exit)
                await running.serve([listener])

    log.capture_library_logs()
    anyio.run(run)
