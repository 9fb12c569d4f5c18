"""`truelore serve`."""

import gc
import signal
from argparse import ArgumentParser, Namespace
from contextlib import suppress

from truelore.cli.options import port, positive
from truelore.cli.output import notice
from truelore.project.project import Project
from truelore.releases import factory

EXAMPLES = ("serve", "serve --port 9000 --rate 120")


def add_arguments(parser: ArgumentParser) -> None:
    add = parser.add_argument
    add("--host", default="127.0.0.1", help="the address to listen on (default: 127.0.0.1)")
    add("--port", type=port, default=8377, help="0 takes a free one (default: 8377)")
    add("--workers", type=positive, default=4, metavar="N", help="queries at once (default: 4)")
    rate = "requests a minute for each token (default: 600)"
    add("--rate", type=positive, default=600, metavar="N", help=rate)
    add("--tokens", metavar="FILE", help="where the tokens' hashes are kept")


def run(project: Project, options: Namespace) -> int:
    from truelore.system.loopback import is_loopback
    from truelore.web.server import server, tokens  # Too slow an import for `--help`.

    factory.company()  # Wrong settings are refused now, and not at the first request.
    if factory.is_shared():
        factory.database(project)
    keyring = tokens.Keyring(tokens.location(project, options.tokens))
    if all(token.revoked for token in keyring.current().values()):
        notice("Nobody can search yet. Make a token with `truelore token create NAME`.")
    model, reader = server.load_model(project, notice), server.load_reader(project, notice)
    gc.set_threshold(10_000)  # Unlike a command, a server leaves cycles behind, and lives on.
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    with suppress(KeyboardInterrupt), server.listen(options.host, options.port) as listener:
        host, number = listener.getsockname()[:2]
        if not is_loopback(host):
            notice("Other machines can reach this port, which has no TLS. Put a proxy in front.")
        print(f"http://[{host}]:{number}" if ":" in host else f"http://{host}:{number}", flush=True)
        notice("The live release is served at this address. Ctrl-C stops it.")
        server.serve(project, listener, keyring, model, reader, options.workers, options.rate)
    return 0
