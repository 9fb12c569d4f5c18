"""JavaScript and TypeScript, with Node and its package managers."""

import json
import re
from functools import partial

from truelore.verify.languages import base
from truelore.verify.languages.base import FileType, Grammar, Invocation, Language, Manifest, Tasks

_JAVASCRIPT = Grammar(
    "tree_sitter_javascript",
    "javascript",
    type="class_declaration abstract_class_declaration interface_declaration enum_declaration "
    "type_alias_declaration",
    function="function_declaration generator_function_declaration method_definition "
    "function_signature method_signature abstract_method_signature",
    variable="variable_declarator field_definition public_field_definition property_signature "
    "assignment_expression",
    variants="enum_body",
    namespace="internal_module",
    open="index_signature",
)
_TYPESCRIPT = _JAVASCRIPT._replace(package="tree_sitter_typescript", entry="language_typescript")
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
        FileType("js jsx mjs cjs", _JAVASCRIPT),
        FileType("ts mts cts", _TYPESCRIPT),
        FileType("tsx", _TYPESCRIPT._replace(entry="language_tsx")),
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
