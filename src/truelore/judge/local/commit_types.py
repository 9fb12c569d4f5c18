"""Classify a commit as routine, a feature or a fix, and name its problem and resolution types."""

import re
from collections.abc import Sequence

_ROUTINE_KIND = re.compile(
    r"(?:chore|docs?|style|tests?|refactor|release|deps|clean-?up|tidy\S*)\b[^:]{0,30}:"
)
_ROUTINE = re.compile(
    r"^(?:bump|release|prepare|merge|rename|reformat|format|tidy|clean ?up|refactor|simplify"
    r"|document|translate|reword|v?\d+\.\d+|wip)\b"
    r"|\b(?:typos?|spelling|grammar|lint(?:ing|er)?|readme|docstrings?)\b|誤字|リファクタ"
)
_FEATURE = re.compile(r"^(?:feat\w*\b|(?:[\w/().-]+: )?(?:add|introduce|implement|expose|support))")
_FIX = re.compile(r"\b(?:fix\w*|bug\w*|hotfix|regression|workaround)\b|修正")
_PROSE = re.compile(
    r"\.(?:md|mdx|rst|adoc|txt|po)$|(?:^|/)(?:LICEN[CS]E|AUTHORS|NOTICE|\.gitignore)$"
)
_MANIFEST = re.compile(
    r"(?:^|/)(?:package(?:-lock)?\.json|go\.(?:mod|sum)|Gemfile|Cargo\.toml|pyproject\.toml"
    r"|pom\.xml|requirements[^/]*\.txt|[^/]*\.lock|pnpm-lock\.yaml)$"
)
_CONFIG = re.compile(r"\.(?:ya?ml|toml|ini|cfg|conf|json|env|properties|tf)$|Dockerfile$")
_PROBLEM_TYPES = {
    "security_issue": r"\b(?:cve-|vulnerab|security|xss|csrf|injection|traversal"
    r"|passwords?\b.*\blog)",
    "build_error": r"\b(?:fix(?:es)? (?:the )?build|build (?:fail|error|br)"
    r"|compil\w+ (?:error|fail)|linker)",
    "test_failure": r"\b(?:flak\w+|failing tests?|tests? (?:was |were )?fail\w*)",
    "runtime_error": r"\b(?:crash|panic|segfault|deadlock|hang(?:s|ing)?\b|\w*exception"
    r"|(?-i:\w+Error))",
    "performance_issue": r"\b(?:slow|latency|quadratic|memory leak|performance|n\+1|cpu\b)",
    "integration_issue": r"\b(?:webhook|third[- ]party|upstream|incompatib|provider|gateway)",
    "ui_bug": r"\b(?:css|layout|render\w*|scroll\w*|button|screen reader|tooltip|cursor)\b",
}


def is_routine(subject: str, paths: Sequence[str]) -> bool:
    subject = subject.lower()
    if paths and all(_PROSE.search(path) and not _MANIFEST.search(path) for path in paths):
        return True
    unscoped = re.sub(r"^[\w/().!-]+: ", "", subject)
    return bool(_ROUTINE_KIND.match(subject) or _ROUTINE.search(unscoped))


def is_feature(subject: str) -> bool:
    return bool(_FEATURE.match(subject.lower())) and not is_fix(subject)


def is_fix(subject: str) -> bool:
    return bool(_FIX.search(subject.lower()))


def is_code(path: str) -> bool:
    return not (_PROSE.search(path) or _MANIFEST.search(path))


def problem_type(text: str) -> str:
    matches = (name for name, pattern in _PROBLEM_TYPES.items() if re.search(pattern, text, re.I))
    return next(matches, "logic_error")


def resolution_type(paths: Sequence[str], tests: Sequence[str]) -> str:
    changed = [path for path in paths if not _PROSE.search(path) or _MANIFEST.search(path)]
    others = [path for path in changed if path not in tests]
    if not changed:
        return ""
    if not others:
        return "test_fix"
    if any(re.search(r"(?:^|/)migrat(?:e|ions?)/", path) for path in others):
        return "migration"
    if all(map(_MANIFEST.search, others)):
        return "dependency_update"
    return "config_change" if all(map(_CONFIG.search, others)) else "code_fix"
