"""Keep what git sends to this machine away from the user's proxies."""

from collections.abc import Iterable, Mapping
from contextlib import suppress
from urllib.parse import urlsplit

from truelore.system.loopback import means_this_machine

# These cover the targets of redirects. To curl, a name includes its subdomains. It knows ranges
# from version 7.86 on.
_LOOPBACK = (
    *("localhost", "localhost.", "127.0.0.1", "127.0.0.0/8", "0.0.0.0"),
    *("::1", "::", "::ffff:127.0.0.0/104"),
)


def bypass_for_loopback(variables: Mapping[str, str], urls: Iterable[str]) -> dict[str, str]:
    """Return the variables to add for a command that reaches `urls`, as git has rewritten them.

    `no_proxy` outranks `http.proxy` and `remote.NAME.proxy` as well as the environment's proxies.
    """
    added, hosts = {}, list(_LOOPBACK)
    for url in urls:
        with suppress(ValueError):
            parts = urlsplit(url)
            if means_this_machine(host := parts.hostname or ""):
                hosts.append(host)
                if parts.scheme == "git":
                    added["GIT_PROXY_COMMAND"] = ""  # It outranks `core.gitProxy`.
    exempt = variables.get("no_proxy") or variables.get("NO_PROXY", "")
    if exempt.strip() != "*":  # The wildcard works only when it stands alone.
        added["no_proxy"] = added["NO_PROXY"] = ",".join(filter(None, [exempt, *hosts]))
    return added
