"""JavaScript and TypeScript, with Node and its package managers."""

import json
import re
from functools import partial

from truelore.verify.languages import base
from truelore.verify.languages.base import FileType, Grammar, Invocation, Language, Manifest, Tasks

_QUERY = """
(function_declaration name: (_) @name) @function
(generator_function_declaration name: (_) @name) @function
(method_definition name: (_) @name) @function
(class_declaration name: (_) @name) @type
(program (_ (variable_declarator name: (identifier) @name) @value))
(export_statement (_ (variable_declarator name: (identifier) @name) @value))
(export_specifier alias: (_) @name) @value
(pair key: (property_identifier) @name) @key
(pair key: (_) @name value: [(arrow_function) (function_expression)]) @function
(assignment_expression left: (member_expression property: (_) @name)) @field
"""
_TYPED_QUERY = f"""{_QUERY}
(abstract_class_declaration name: (_) @name) @type
(interface_declaration name: (_) @name) @type
(type_alias_declaration name: (_) @name) @type
(enum_declaration name: (_) @name) @type
(function_signature name: (_) @name) @function
(method_signature name: (_) @name) @function
(abstract_method_signature name: (_) @name) @function
(public_field_definition name: (_) @name) @field
(property_signature name: (_) @name) @field
(enum_assignment name: (_) @name) @field
(enum_body name: (_) @name @field)
"""
_BUILT_IN_COMMANDS = """
    add audit bin cache ci config create dedupe deploy dlx doctor env exec fetch global help i
    import info init install link list login logout ls node outdated pack patch plugin prune
    publish rebuild remove rm set setup store uninstall unlink up update upgrade version view
    why workspace workspaces x
    """.split()


def read_package_json(text: str) -> base.Dependencies:
    """Composer's manifest has the same shape, with `require` sections."""
    manifest = base.table(json.loads(text))
    other_sections = ("engines", "require", "require-dev")
    for section in manifest:
        if section.lower().endswith("dependencies") or section in other_sections:
            yield from ((name, str(spec)) for name, spec in base.table(manifest, section).items())
    name, _, version = str(manifest.get("packageManager", "")).partition("@")
    if name:
        yield name, version


def _package(text: str) -> base.Package:
    manifest = base.table(json.loads(text))
    shipped = base.table(manifest, "dependencies") | base.table(manifest, "peerDependencies")
    return base.Package(
        str(manifest.get("name", "")),
        str(manifest.get("version", "")),
        development=[
            name for name in base.table(manifest, "devDependencies") if name not in shipped
        ],
    )


def _deno_tasks(text: str) -> Tasks:
    """Deno runs the scripts of a package.json too."""
    manifest = base.json_with_comments(text)
    tasks = base.table(manifest, "scripts") | base.table(manifest, "tasks")
    return Tasks(base.bodies(tasks), "workspace" not in manifest)


def _scripts(text: str) -> Tasks:
    try:
        scripts = json.loads(text).get("scripts", {})
        return Tasks({name: str(body) for name, body in scripts.items()}, True)
    except (ValueError, AttributeError, RecursionError):
        return Tasks({}, False)


def _invocation(program: str, operands: list[str]) -> Invocation | None:
    first = operands[0]
    if first in ("run", "run-script"):
        start, weak = 1, program != "npm"  # The others also run installed programs.
    elif (
        first in _BUILT_IN_COMMANDS
        or (program == "bun" and first in ("test", "build"))
        or (program == "npm" and first not in ("test", "start", "stop"))
    ):
        return None
    else:
        start, weak = 0, True
    script = slice(start, start + 1)
    runs_files = any(re.search(r"/|\.[jt]sx?$", word) for word in operands[script])
    return Invocation(script, weak, runs_files)


_NPM = base.TaskRunner(
    name="npm",
    programs="npm pnpm yarn bun",
    noun="script",
    files=r"package\.json",
    parse=_scripts,
    invocation=_invocation,
    is_run_by_users=True,
)
_DENO = base.TaskRunner(
    name="deno",
    programs="deno",
    noun="task",
    files=r"deno\.jsonc?|package\.json",
    parse=_deno_tasks,
    invocation=base.after("task"),
    is_run_by_users=True,
    takes_paths=True,
)
LANGUAGE = Language(
    name="node",
    aliases=["node-js", "nodejs"],
    release_parts=1,
    file_types=[
        FileType("js jsx mjs cjs", Grammar("tree_sitter_javascript", _QUERY)),
        FileType(
            "ts mts cts", Grammar("tree_sitter_typescript", _TYPED_QUERY, "language_typescript")
        ),
        FileType("tsx", Grammar("tree_sitter_typescript", _TYPED_QUERY, "language_tsx")),
        FileType("vue svelte astro"),
    ],
    manifests=[
        Manifest(r"package\.json", read_package_json, _package),
        Manifest(r"\.nvmrc|\.node-version", lambda text: [("node", text)]),
    ],
    package_files=["package.json", "deno.json"],
    package_names=r"@[a-z][\w.-]*/[a-z][\w.-]*",
    task_runners=[_NPM, _DENO],
    package_launchers="npx|bunx|dlx",
    stub_files=r".*\.d\.ts",
    conventional_stems="package|tsconfig",
    import_lines=r"import (?:type )?\{([\w, ]+)\} from ",
    route_files=(
        r"(?:^|/)(?:app|pages|routes)(/.*?)(?:/(?:route|page|index|\+server|\+page))?\.[jt]sx?$"
    ),
    standard_owners="""
        Array Buffer Date Intl JSON Map Math Number Object Promise Reflect Set String console
        document fs process window
        """.split(),
    is_standard_function=partial(
        re.fullmatch,
        "(?:set|clear)(?:Timeout|Interval)|parse(?:Int|Float)|(?:en|de)codeURI(?:Component)?"
        "|structuredClone|requestAnimationFrame",
    ),
    standard_variables=r"(?:NODE|NPM|DENO)_\w+",
)
