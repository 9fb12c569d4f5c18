"""The tasks that a Gradle build registers itself."""

import re

from truelore.verify.languages.base import Invocation, TaskRunner, Tasks

_REGISTRATION = (
    r"(?:\btasks\.(?:register|create)(?:<[\w.]+>)?[( ]\s*[\"']|^[ \t]*task(?:<[\w.]+>)?[( ][\"']?"
    r"|\bval (?=\w+ by tasks\.(?:registering|creating)))(\w+)(?=(.*(?:\n.*){0,3}))"
)
# A build may register one of these until a common plugin does it instead.
_FROM_PLUGINS = (
    r"(?:assemble|bundle|compile|connected|dokka|install|jacoco|ktlint|lint|publish|spotless)\w*"
    r"|(?:boot|dist|shadow)[A-Z]\w*|build|check|clean|detekt|jar|javadoc(?:Jar)?|run|sourcesJar"
    r"|test|wrapper"
)


def _tasks(text: str) -> Tasks:
    found = re.findall(_REGISTRATION, text, re.MULTILINE)
    return Tasks({name: " ".join(body.split()) for name, body in found}, is_complete=False)


RUNNER = TaskRunner(
    name="gradle",
    programs=r"gradle gradlew ./gradlew gradlew.bat ./gradlew.bat .\gradlew .\gradlew.bat",
    noun="task",
    files=r"build\.gradle(?:\.kts)?",
    fragments=r".+\.gradle(?:\.kts)?",
    parse=_tasks,
    invocation=lambda _, __: Invocation(tasks=slice(None), weak=True),
    takes_paths=True,
    built_in=_FROM_PLUGINS,
    spelling=lambda name: name,
    name_pattern=r"(?:[\w-]*:)*([a-z]\w*)",
)
