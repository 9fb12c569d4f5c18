"""`truelore serve`."""

import gc
import signal
from argparse import Namespace
from contextlib import suppress

from truelore.cli.output import notice
from truelore.project.project import Project
from truelore.releases import factory as corpora
from truelore.system.http import is_loopback
from truelore.web.server import server, tokens


def run(project: Project, options: Namespace) -> int:
    corpora.company()  # Wrong settings are refused now, and not at the first request.
    if corpora.is_shared():
        corpora.database(project)
    keyring = tokens.Keyring(tokens.location(project, options.tokens))
    if all(token.revoked for token in keyring.current().values()):
        notice("Nobody can search yet. Make a token with `truelore token create NAME`.")
    model = server.load_model(project, notice)
    gc.set_threshold(10_000)  # Unlike a command, a server leaves cycles behind, and lives on.
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    with suppress(KeyboardInterrupt), server.listen(options.host, options.port) as listener:
        host, port = listener.getsockname()[:2]
        if not is_loopback(host):
            notice("Other machines can reach this port, which has no TLS. Put a proxy in front.")
        print(f"http://{f'[{host}]' if ':' in host else host}:{port}", flush=True)
        notice("The live release is served at this address. Ctrl-C stops it.")
        server.serve(project, listener, keyring, model, options.workers, options.rate)
    return 0
