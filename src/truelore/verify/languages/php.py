"""PHP, with Composer."""

import json
import re
from functools import partial

from truelore.verify.languages import base, javascript
from truelore.verify.languages.base import (
    FileType,
    Grammar,
    Invocation,
    Language,
    Manifest,
    Package,
    Tasks,
)

_GRAMMAR = Grammar(
    "tree_sitter_php",
    "php",
    entry="language_php",
    type="class_declaration interface_declaration trait_declaration enum_declaration",
    function="function_definition method_declaration",
    variable="const_element property_element",
    variant="enum_case",
    namespace="namespace_definition",
    base="use_declaration",
)
_BUILT_IN_COMMANDS = """
    about archive audit browse bump cc check-platform-reqs clear-cache clearcache config
    create-project depends diagnose dump-autoload dumpautoload exec fund global help home i info
    init install licenses list outdated prohibits r reinstall remove require search self-update
    selfupdate show status suggests u update upgrade validate why why-not
    """.split()
_LIBRARY = (
    r"(?:array|preg|mb|str|json|ob|ini|curl|spl|stream|password|iterator)_[a-z_]+|var_(?:dump|export)"
    r"|file_(?:get|put)_contents|is_(?:array|string|int|callable|null)|in_array|call_user_func\w*"
)


def _package(text: str) -> Package:
    manifest = base.table(json.loads(text))
    name, version = (str(manifest.get(key, "")) for key in ("name", "version"))
    return Package(name, version, development=list(base.table(manifest, "require-dev")))


def _scripts(text: str) -> Tasks:
    manifest = json.loads(text)
    aliases = map(base.strings, base.table(manifest, "scripts-aliases").values())
    scripts = {name: "" for names in aliases for name in names}
    return Tasks(scripts | base.bodies(base.table(manifest, "scripts")), True)


def _invocation(_: str, operands: list[str]) -> Invocation | None:
    if operands[0] in ("run", "run-script"):
        return Invocation(slice(1, 2))
    # Plugins add commands of their own.
    return None if operands[0] in _BUILT_IN_COMMANDS else Invocation(weak=True)


_COMPOSER = base.TaskRunner(
    name="composer",
    programs="composer",
    noun="script",
    files=r"composer\.json",
    parse=_scripts,
    invocation=_invocation,
    is_run_by_users=True,
    takes_paths=True,
)
LANGUAGE = Language(
    name="php",
    release_parts=2,
    file_types=[FileType("php", _GRAMMAR, base.in_hash_or_slash_comment)],
    manifests=[Manifest(r"composer\.json", javascript.read_package_json, _package)],
    package_files=["composer.json"],
    task_runners=[_COMPOSER],
    conventional_stems="composer|phpunit",
    standard_owners="ArrayAccess Closure DateTimeImmutable PDO Stringable Throwable".split(),
    is_standard_function=partial(re.fullmatch, _LIBRARY),
    standard_variables=r"(?:COMPOSER|XDEBUG|PHP)_\w+",
)
