"""One module for each kind of claim. `base.Kind` says what each must be able to answer."""

import importlib
from functools import cache
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from truelore.verify.kinds.base import Kind

_MODULES = {
    "path": "paths",
    "link": "links",
    "anchor": "links",
    "symbol": "symbols",
    "env": "symbols",
    "config": "symbols",
    "command": "commands",
    "dependency": "dependencies",
    "route": "routes",
}
NAMES = _MODULES.keys()


@cache
def kind_named(name: str) -> "Kind":
    # Imported late: a search needs only the kinds that its hits make.
    kind: Kind = importlib.import_module(f"{__package__}.{_MODULES[name]}").KIND
    return kind
