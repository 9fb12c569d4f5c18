"""Start the shared server, and run it until it is told to stop."""

import socket
from collections.abc import Callable
from contextlib import closing

import anyio

from truelore.models import embedding, reader_loading
from truelore.models.download import ModelError, may_download
from truelore.models.embedding import Embedder
from truelore.models.reader import Reader
from truelore.project.project import Project
from truelore.web import serving
from truelore.web.server import log, mcp_tools
from truelore.web.server.routes import Application
from truelore.web.server.service import Service
from truelore.web.server.tokens import Keyring

_SHUTDOWN_SECONDS = 10


def listen(host: str, port: int) -> socket.socket:
    return serving.listen(host, port, "Choose another --host or --port.")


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


def load_reader(project: Project, notify: Callable[[str], None]) -> Reader | None:
    return reader_loading.load(notify, wait=True) if project.config.embeddings else None


def serve(
    project: Project,
    listener: socket.socket,
    keyring: Keyring,
    model: Embedder | None,
    reader: Reader | None,
    workers: int,
    per_minute: int,
) -> None:
    async def run() -> None:
        service = Service(project, workers, model, reader)
        mcp = mcp_tools.transport(service)
        application = Application(service, mcp.handle_request, keyring, per_minute)
        with closing(service.readers):
            async with mcp.run():
                await serving.serve(
                    application, listener, timeout_graceful_shutdown=_SHUTDOWN_SECONDS
                )

    log.capture_library_logs()
    anyio.run(run)
