"""Names that belong to someone else, though the project once had one that was spelt the same."""

import re
from collections.abc import Iterator
from functools import lru_cache

from truelore.core.findings import Claim
from truelore.core.patterns import lazy
from truelore.verify.code import declared_dependencies
from truelore.verify.code.checkout import Checkout
from truelore.verify.code.filetypes import (
    basename,
    enclosing_folders,
    folder_of,
    is_demo,
    is_source,
    is_test,
    join,
)
from truelore.verify.code.tree import Tree
from truelore.verify.evidence import Removal
from truelore.verify.filters import document_type
from truelore.verify.history.history import History
from truelore.verify.languages import registry
from truelore.verify.model import modules, source_files

# The system, a runtime or a library reads these, whether or not the project's code does.
_STANDARD_VARIABLE = registry.pattern(
    lambda language: language.standard_variables,
    r"{}|(?:XDG|LD|DYLD|LC|SSL|GIT|GITHUB|GH|DOCKER|AWS|AZURE|GOOGLE|OTEL|CUDA|HF)_\w+"
    r"|(?:OPENAI|ANTHROPIC|GEMINI|GROQ|MISTRAL|OPENROUTER|XAI|DEEPSEEK|COHERE)_(?:API_KEY|BASE_URL)"
    r"|\w+_PROXY|(?:NO|FORCE)_COLOR|\w+_PLUGIN_ROOT|CLIENT_(?:ID|SECRET)",
)
_TOOL_SETTINGS = lazy(
    r"(?:^|/)(?:\.|(?:[jt]sconfig|package|composer|pyproject|Cargo|mkdocs|tox|(?:docker-)?compose"
    r"|renovate|biome|deno|netlify|vercel)\b[^/]*$)|\.config\.\w+$|(?:^|/)(?:conf|setup|noxfile)\.\w+$"
)
_LICENCES = ("LICENSE", "LICENSE.md", "LICENSE.txt", "COPYING")
# These match the text before a name on its line.
_MAKES_FILE = lazy(
    r"(?:\b(?:curl|wget|touch|nano|vim?|tee)\b.*[ /]|\b(?:cat|echo)\b.*> ?(?:\S*/)?"
    r"|(?i:title|filename)=[\"']|(?i:\bsave\b[^.]{0,40} (?:as|to|in)|\bfile (?:named|called)"
    r"|\b(?:create|write)(?: an?| the)?(?: new)?(?: file)?) \W{0,3}(?:[\w./-]*/)?)$"
)
_ENTERS_CLONE = lazy(
    r"\bgit clone [^\n]{0,200}?/([\w.-]+?)(?:\.git)?(?:\s+| && )(?:\$ )?cd \1(?![\w.-])"
)
_DEFINES = lazy(r"\s*(?:\w+ ){0,3}(?:def|class|fn|func|function|const|let|var) ")
_OPEN_CALL = lazy(r"\b(\w++)\((?:[\w ,:\[]{0,80}[, ])?\[?$")
_CONTEXT_CHARACTERS = 200


def is_standard_variable(word: str) -> bool:
    return bool(_STANDARD_VARIABLE().fullmatch(word))


def is_a_services_key(tree: Tree, word: str) -> bool:
    """Say whether it is the key of a service that is not this project. Its client may read it."""
    service = re.fullmatch(r"([A-Z\d]+)\w*_API_(?:KEY|BASE|TOKEN)", word)
    return service is not None and service[1].lower() not in tree.names.stems


def is_in_a_librarys_section(tree: Tree, claim: Claim) -> bool:
    """Say whether the nearest heading is the name of one of the project's dependencies."""
    name = declared_dependencies.normal_name(claim.headings.strip().rpartition("\n")[2].strip("` "))
    is_own = name in declared_dependencies.own_packages(tree)
    is_library = not is_own and not declared_dependencies.release_parts(name)
    return is_library and declared_dependencies.is_declared(tree, name)


def was_left_to_its_library(history: History, word: str, removal: Removal) -> bool:
    """Say whether a variable is named after a dependency, which its file began to call instead."""
    library = word.partition("_")[0].lower()
    if not word.isupper() or not declared_dependencies.is_declared(history.checkout, library):
        return False
    call, place = rf"\b{re.escape(library)}(?:::|\.)\w", removal.proof.place
    before, after = (
        len(re.findall(call, history.tree(step).text(place)))
        for step in (removal.step - 1, removal.step)
    )
    return after > before and library not in declared_dependencies.own_packages(history.checkout)


def was_only_set(history: History, document: str, word: str, removal: Removal) -> bool:
    """Say whether the project set an environment variable but never read it."""
    if document_type.is_for_contributors(document):
        return False
    places = {removal.proof.place}.union(
        *(paths for (sought, _), paths in history.word_places.items() if sought == word)
    )
    if any(is_source(path) and not is_test(path) for path in places):
        return False
    text = history.tree(removal.step - 1).text(removal.proof.place)
    return not re.search(rf"\$\W{{0,3}}(?:\w+\.)?{word}\b", text)


def _uses(text: str, name: str) -> Iterator[tuple[str, str]]:
    """Yield the text before each use of `name` on its line, and the two characters after."""
    start = text.find(name)
    while start >= 0:
        end = start + len(name)
        before = text[max(0, start - _CONTEXT_CHARACTERS) : start].rpartition("\n")[2]
        if not re.match(r"[.-]?\w", after := text[end : end + 2]):
            yield before, after
        start = text.find(name, end)


def is_made_by_reader(tree: Tree, document: str, path: str) -> bool:
    """Say whether the document has its reader create or download the file."""
    uses = _uses(tree.text(document), basename(path))
    return any(_MAKES_FILE.search(before) for before, _ in uses)


def is_in_another_clone(checkout: Checkout, document: str, claim: Claim) -> bool:
    """Say whether the document has had its reader clone and enter some other repository."""
    entered = _ENTERS_CLONE.findall(checkout.text(document), 0, claim.start)
    own = {basename(name).lower() for name in (*checkout.remote_names, checkout.project.root)}
    return bool(entered and checkout.remote_names) and entered[-1].lower() not in own


def is_in_sample_code(tree: Tree, then: Tree, document: str, word: str, place: str) -> bool:
    """Say whether the word is a name in the document's own sample code, not the one at `place`."""
    uses = list(_uses(tree.text(document), word))
    is_assigned = any(not before.strip() and re.match(r"=\S", after) for before, after in uses)
    if is_assigned and any(before.endswith(("$", "${")) for before, _ in uses):
        return True
    calls = (_OPEN_CALL.search(before) for before, after in uses if after[:1] in tuple("],):="))
    functions = [call[1] for call in calls if call]
    if functions and not any(name in then.text(place) for name in functions):
        return True  # It is a parameter of a function that the removed file never mentioned.
    in_other_demo = is_demo(place) and folder_of(place) != folder_of(document)
    return in_other_demo and any(_DEFINES.fullmatch(before) for before, _ in uses)


def is_in_another_example(tree: Tree, document: str, place: str) -> bool:
    """Say whether only an example had the name, and the document is not about that example."""
    folder = folder_of(place)
    if not is_demo(place) or document_type.is_for_contributors(document):
        return False
    is_beside = (
        document_type.is_readme(document)
        and "/" in document
        and place.startswith(folder_of(document))
    )
    return not is_beside and folder not in tree.text(document)


def is_passed_on(checkout: Checkout, then: Tree, document: str, claim: Claim, place: str) -> bool:
    """Say whether a lone name was only a parameter, field or key of something else that is gone.

    Wrappers copy their libraries' arguments, and the document may mean the library's.
    """
    word = claim.name
    if not re.fullmatch(r"[a-z]\w*", word) or claim.detail == "call" or not is_source(place):
        return False
    if basename(place).partition(".")[0] == word:
        return False
    file = source_files.source_file(then, place)
    symbols = file.named(word) if file else []
    if any(each.kind in ("function", "type") or not each.parent for each in symbols):
        return False
    text, now = checkout.text(document), source_files.source_file(checkout, place)
    parents = (each.parent for each in symbols)
    owners = [p.owner if p.declaration.has("constructor") else p.name for p in parents if p]
    if not owners:
        return not checkout.version(place) and basename(place) not in text
    return not any(
        (now and now.named(name)) or f"`{name}" in text or f"{name}(" in text for name in owners
    )


def is_a_librarys_variable(tree: Tree, document: str, claim: Claim) -> bool:
    """Say whether the document's samples get the name, its qualifier or its call from a library."""
    root, text = re.split(r"\W", claim.name)[0], tree.text(document)
    made = re.search(rf"(?m)^\s*(?:const |let |var )?{root} = (?:new |await )?(\w+)[.(]", text)
    for name in (root, *(made.groups() if made else ()), *_enclosing_call(text, claim.start)):
        imported = re.search(
            rf"(?m)^\s*(?:from (\w+)[\w.]* import .*\b{name}\b|import ({name})$"
            rf"|(?:import|const) .*\b{name}\b.*(?: from |= require\()[\"']([@\w][^\"']*))",
            text,
        )
        if imported:
            module, language = (
                imported[imported.lastindex or 0],
                "javascript" if imported[3] else "python",
            )
            return not modules.packages(tree, language, module) and not module.startswith("@/")
    return False


def _enclosing_call(text: str, offset: int) -> list[str]:
    """Return the class in whose constructor's arguments the offset lies, if any."""
    depth, before = 0, text[max(0, offset - 1000) : offset].rpartition("```")[2]
    for bracket in reversed(list(re.finditer(r"(?:\bnew (\w+))?\(|\)", before))):
        depth += 1 if bracket[0] == ")" else -1
        if depth < 0:
            return [bracket[1]] if bracket[1] else []
    return []


def configures_a_tool(path: str) -> bool:
    """Say whether the file sets another tool's options, as a manual's reader may."""
    return bool(_TOOL_SETTINGS.search(path))


def names_a_family(checkout: Checkout, claim: Claim) -> bool:
    """Say whether it is a plural, as in "`Handler`s", and today's names end with it."""
    is_plural = re.match(r"`+s\b", claim.block[claim.at + len(claim.text) :])
    return bool(is_plural) and len(checkout.words.ending_with(claim.name)) > 1


def _is_installed_apart(checkout: Checkout, document: str, folder: str) -> bool:
    """Say whether a folder is gone, and the document installs a package that is named after it."""
    if checkout.is_folder(folder):
        return False
    installed = re.findall(r"\b(?:install|require|add) ([@\w./-]+)", checkout.text(document))
    own = declared_dependencies.own_packages(checkout)
    return any(
        name.lower().endswith(f"-{basename(folder).lower()}")
        and declared_dependencies.normal_name(name) not in own
        for name in installed
    )


def is_unrelated_package(history: History, document: str, removal: Removal) -> bool:
    """Say whether the thing went with a whole folder that the document never mentions.

    A name that was only ever in some other part of a monorepo is more often a coincidence.
    """
    if document_type.is_for_contributors(document):
        return False
    if _is_installed_apart(history.checkout, document, folder_of(removal.proof.place)):
        return True
    shared = enclosing_folders(document)
    unrelated = [f for f in enclosing_folders(removal.proof.place) if f not in shared]
    before, checkout = history.tree(removal.step - 1), history.checkout
    markers = [
        name for each in registry.languages() for name in (*each.package_files, *each.project_files)
    ]
    packages = [
        folder
        for folder in unrelated
        if not checkout.is_folder(folder)
        and any(before.version(join(folder, name)) for name in markers)
    ]
    text = checkout.text(document).lower()
    return bool(packages) and basename(packages[-1]).lower() not in text


@lru_cache(maxsize=4096)
def is_third_party(tree: Tree, document: str) -> bool:
    """Say whether the document is part of a test tool that was copied in, with its licence."""
    folders = filter(is_test, (folder + "/" for folder in enclosing_folders(document)))
    return any(tree.version(folder + name) for folder in folders for name in _LICENCES)


def is_indirect_dependency(tree: Tree, claim: Claim) -> bool:
    """Say whether a list nests the library under one that the project has, as its dependency."""
    parent = re.match(r"\W*([\w@/.-]+)\W* [-–—:]", claim.lead.rpartition("\n")[2])
    return bool(parent and declared_dependencies.is_declared(tree, parent[1]))


def is_imported_from_elsewhere(tree: Tree, claim: Claim, place: str) -> bool:
    """Say whether an import names another package than the one that defined the word at `place`."""
    module = claim.folder
    if claim.detail != "import" or module.startswith((".", "@/", "~", "#")):
        return False
    parts = re.split(r"[./]", module)
    if parts[0] in ("com", "org", "io", "net", "dev"):
        return "/".join(parts[:3]) not in place
    if not module.startswith("@") and f"/{parts[0]}/" in f"/{place.rpartition('.')[0]}/":
        return False
    package = "/".join(module.split("/")[: 2 if module.startswith("@") else 1])
    declared = re.compile(rf'"name": *"{re.escape(package)}"')
    scope = package.partition("/")[0] + "/" if module.startswith("@") else None
    paths = [join(f, name) for f in enclosing_folders(place) for name in registry.package_files()]
    # One package of a scope often re-exports another's names.
    return not any(
        declared.search(text) or (scope and f'"name": "{scope}' in text)
        for text in map(tree.text, paths)
    )
