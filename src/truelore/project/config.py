"""The optional project settings in `.truelore/config.toml`."""

import os
from collections.abc import Mapping
from typing import Any, NamedTuple, TypeVar

from truelore.core.encoding import decode
from truelore.core.errors import TrueloreError
from truelore.system.files import read_at_most

CONFIG_PATH = ".truelore/config.toml"
FORMAT_VERSION = 1


class Config(NamedTuple):
    exclude: tuple[str, ...] = ()
    records: tuple[str, ...] = ()
    living: tuple[str, ...] = ()
    ignore: tuple[str, ...] = ()
    embeddings: bool = True
    folders: tuple[str, ...] = ()  # Where the pulse may write.
    tables: Mapping[str, Mapping[str, Any]] = {}  # Sections that a stage reads with `section`.


_SECTIONS = {
    "knowledge": ("exclude", "records", "living"),
    "check": ("ignore",),
    "search": ("embeddings",),
    "pulse": ("folders",),
}
_STAGE_SECTIONS = ("refresh", "sync", "hooks")

Settings = TypeVar("Settings", bound=NamedTuple)


def load(root: str) -> Config:
    path = os.path.join(root, CONFIG_PATH)
    if not os.path.isfile(path):
        return Config()
    import tomllib

    try:
        with open(path, "rb") as file:
            text = decode(read_at_most(file, 5))[0]
        table = tomllib.loads(text.replace("\r\n", "\n").replace("\r", "\n"))
    except (OSError, ValueError, RecursionError) as error:
        raise _invalid(f"{error}. Correct the file, or remove it to use the defaults") from None
    version = table.pop("version", FORMAT_VERSION)
    if version not in (FORMAT_VERSION, str(FORMAT_VERSION)):
        raise _invalid(f"it has version {version}, and this truelore reads version 1. Upgrade it")
    settings: dict[str, Any] = {"tables": {}}
    for name, entries in table.items():
        known = (*_SECTIONS, *_STAGE_SECTIONS)
        if name not in known or not isinstance(entries, dict):
            raise _invalid(f"`{name}` is not a section. Use one of: {', '.join(known)}")
        if name in _STAGE_SECTIONS:
            settings["tables"][name] = entries
        else:
            defaults = {key: Config._field_defaults[key] for key in _SECTIONS[name]}
            settings |= _checked(name, entries, defaults)
    return Config(**settings)


def section(config: Config, name: str, defaults: Settings) -> Settings:
    """Return a stage's settings. Each must have the type of its default."""
    return defaults._replace(**_checked(name, config.tables.get(name, {}), defaults._asdict()))


def _checked(name: str, entries: Mapping[str, Any], defaults: Mapping[str, Any]) -> dict[str, Any]:
    for key in entries:
        if key not in defaults:
            raise _invalid(f"[{name}] has no setting `{key}`. Use one of: {', '.join(defaults)}")
    return {key: _value(key, value, defaults[key]) for key, value in entries.items()}


def _value(key: str, value: Any, default: Any) -> Any:
    if isinstance(default, tuple):
        if not isinstance(value, list) or not all(isinstance(item, str) for item in value):
            raise _invalid(f'`{key}` must be a list of strings, such as ["drafts/"]')
        return tuple(value)
    if type(value) is not type(default) or (isinstance(value, int) and value < 0):
        kinds = {bool: "true or false", int: "a whole number from 0", str: "text in quotes"}
        raise _invalid(f"`{key}` must be {kinds[type(default)]}")
    return value


def _invalid(cause: str) -> TrueloreError:
    return TrueloreError(f"{CONFIG_PATH}: {cause}.")
