"""The optional project settings in `.truelore/config.toml`."""

import os
from typing import Any, NamedTuple

from truelore.core.encoding import decode
from truelore.core.errors import TrueloreError

CONFIG_PATH = ".truelore/config.toml"
FORMAT_VERSION = 1


class Config(NamedTuple):
    exclude: tuple[str, ...] = ()
    records: tuple[str, ...] = ()
    living: tuple[str, ...] = ()
    ignore: tuple[str, ...] = ()
    embeddings: bool = True
    folders: tuple[str, ...] = ()  # Where the pulse may write.


_SECTIONS = {
    "knowledge": ("exclude", "records", "living"),
    "check": ("ignore",),
    "search": ("embeddings",),
    "pulse": ("folders",),
}


def load(root: str) -> Config:
    path = os.path.join(root, CONFIG_PATH)
    if not os.path.isfile(path):
        return Config()
    import tomllib

    try:
        with open(path, "rb") as file:
            text = decode(file.read())[0]
        table = tomllib.loads(text.replace("\r\n", "\n").replace("\r", "\n"))
    except (OSError, ValueError, RecursionError) as error:
        raise _invalid(f"{error}. Correct the file, or remove it to use the defaults") from None
    version = table.pop("version", FORMAT_VERSION)
    if version != FORMAT_VERSION:
        raise _invalid(f"it has version {version}, and this truelore reads version 1. Upgrade it")
    settings = {}
    for section, entries in table.items():
        if section not in _SECTIONS or not isinstance(entries, dict):
            raise _invalid(f"`{section}` is not a section. Use one of: {', '.join(_SECTIONS)}")
        for key, value in entries.items():
            settings[key] = _setting(section, key, value)
    return Config(**settings)


def _setting(section: str, key: str, value: Any) -> Any:
    if key not in _SECTIONS[section]:
        known = ", ".join(_SECTIONS[section])
        raise _invalid(f"[{section}] has no setting `{key}`. Use one of: {known}")
    if isinstance(Config._field_defaults[key], bool):
        if not isinstance(value, bool):
            raise _invalid(f"`{key}` must be true or false")
        return value
    if not isinstance(value, list) or not all(isinstance(item, str) for item in value):
        raise _invalid(f'`{key}` must be a list of strings, such as ["drafts/"]')
    return tuple(value)


def _invalid(cause: str) -> TrueloreError:
    return TrueloreError(f"{CONFIG_PATH}: {cause}.")
