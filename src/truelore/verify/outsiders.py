"""Names that belong to someone else, though the project once had one that was spelt the same."""

import re

from truelore.core.findings import Claim
from truelore.verify import genre
from truelore.verify.filetypes import (
    PACKAGE_MANIFESTS,
    basename,
    enclosing_folders,
    folder_of,
    join,
)
from truelore.verify.history import History
from truelore.verify.kinds.base import Loss
from truelore.verify.tree import Tree

# The system, a runtime or a library reads these, whether or not the project's code does.
_STANDARD_VARIABLE = re.compile(
    r"(?:XDG|LD|DYLD|LC|SSL|NODE|NPM|RUST|CARGO|JAVA|GRADLE|MAVEN|PIP|UV|BUNDLE|RAILS|RACK|GIT"
    r"|GITHUB|GH|DOCKER|AWS|AZURE|GOOGLE|OTEL|CUDA|HF|CGO)_\w+|\w+_PROXY|(?:NO|FORCE)_COLOR"
    r"|(?:OPENAI|ANTHROPIC|GEMINI|GROQ|MISTRAL|OPENROUTER|XAI|DEEPSEEK|COHERE)_(?:API_KEY|BASE_URL)"
    r"|VIRTUAL_ENV|\w+_PLUGIN_ROOT"
)
_PROJECT_FILES = (*PACKAGE_MANIFESTS, "Makefile", "requirements.txt")
_DEMONSTRATION = re.compile(r"(?:^|/)(?:examples?|samples?|demos?|cookbooks?|tutorials?|docs?)/")
_MAKES_FILE = (
    r"(?:\b(?:curl|wget|touch|nano|vim?|tee)\b[^\n]*[ /]|(?:cat|echo)\b[^\n]*> ?(?:\S*/)?"
    r"|(?i:title|filename)=[\"']|(?i:\bsave\b[^\n.]{{0,40}} (?:as|to|in)|\bfile (?:named|called)"
    r"|\bcreate(?: an?| the)?(?: new)?(?: file)?) \W{{0,3}}(?:[\w./-]*/)?){0}(?![\w.-]*\w)"
)
_DEFINES = r"(?m)^\s*(?:\w+ ){{0,3}}(?:def|class|fn|func|function|const|let|var) {0}\b"
_PARAMETER = r"\b(\w++)\((?:[\w ,:\[]{{0,80}}[, ])?\[?{0}[\],):=]"
_LOCAL_VARIABLE = r"(?s)\n[ \t]*{0}=\S[^\n]*\n.*?\$\{{?{0}\b"


def is_standard_variable(name: str) -> bool:
    return bool(_STANDARD_VARIABLE.fullmatch(name))


def _shows(tree: Tree, document: str, pattern: str, name: str) -> bool:
    return bool(re.search(pattern.format(re.escape(name)), tree.text(document)))


def is_made_by_reader(tree: Tree, document: str, path: str) -> bool:
    """Say whether the document has its reader create or download the file."""
    return _shows(tree, document, _MAKES_FILE, basename(path))


def is_documents_own(tree: Tree, then: Tree, document: str, word: str, place: str) -> bool:
    """Say whether the document's sample code defines the word, as a lost demo at `place` did."""
    if _shows(tree, document, _LOCAL_VARIABLE, word):
        return True
    callers = re.findall(_PARAMETER.format(re.escape(word)), tree.text(document))
    if callers and not any(name in then.text(place) for name in callers):
        return True  # It names a parameter of a function that the lost file never spoke of.
    is_demo = _DEMONSTRATION.search(place) and folder_of(place) != folder_of(document)
    return bool(is_demo) and _shows(tree, document, _DEFINES, word)


def is_unrelated_package(history: History, document: str, loss: Loss) -> bool:
    """Say whether the thing went with a whole folder that the document never speaks of.

    A name that was only ever in some other part of a monorepo is more often a coincidence.
    """
    if genre.is_for_contributors(document):
        return False
    shared = enclosing_folders(document)
    apart = [f for f in enclosing_folders(loss.proof.place) if f not in shared]
    before, checkout = history.tree(loss.step - 1), history.checkout
    packages = [
        folder
        for folder in apart
        if not checkout.is_folder(folder)
        and any(before.version(join(folder, name)) for name in _PROJECT_FILES)
    ]
    text = checkout.text(document).lower()
    return bool(packages) and not any(basename(folder).lower() in text for folder in packages[-1:])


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
    package = "/".join(module.split("/")[: 1 + module.startswith("@")])
    declared = re.compile(rf'"name": *"{re.escape(package)}"')
    scope = package.partition("/")[0] + "/" if module.startswith("@") else None
    manifests = [join(f, name) for f in enclosing_folders(place) for name in PACKAGE_MANIFESTS]
    # One package of a scope often re-exports another's names.
    return not any(
        declared.search(text) or (scope and f'"name": "{scope}' in text)
        for text in map(tree.text, manifests)
    )
