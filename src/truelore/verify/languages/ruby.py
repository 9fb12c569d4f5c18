"""Ruby, with Bundler and Rake."""

import re

from truelore.verify.languages import base
from truelore.verify.languages.base import FileType, Grammar, Invocation, Language, Manifest, Tasks

_GRAMMAR = Grammar(
    "tree_sitter_ruby",
    "ruby",
    type="class module",
    function="method singleton_method",
    variable="assignment",
    macro="call",
)
_GEM = r"^[ \t]*gem [\"']([\w.-]+)[\"'](?:, *[\"']([^\"']*))?"
_PART_OF_RAILS = (
    "railties|active(?:support|record|model|job|storage)|action(?:pack|view|mailer|cable)"
)
# A lookahead, since the lines taken for one task's body may declare the next.
_TASK = r"(?m)(?=^([ \t]*)(namespace|task|multitask)[ (]+[:\"']*([\w:-]*\w)(.*(?:\n.*){0,3}))"


def _gemspec(text: str) -> base.Dependencies:
    quoted = r"[\"']([^\"'\n]*)"
    yield from re.findall(rf"\.add_\w*dependency[ (]+{quoted}[\"'](?:, *\[?{quoted})?", text)
    # A gem depends on the parts of Rails that it needs, and they all have the version of Rails.
    for part, spec in re.findall(
        rf"\.add_(?:runtime_)?dependency[ (]+{quoted}[\"'], *\[?{quoted}", text
    ):
        if re.fullmatch(_PART_OF_RAILS, part):
            yield "rails", spec
    if version := base.first(rf"\.required_ruby_version *= *[\w:.(\[]*{quoted}", text):
        yield "ruby", version


def _gem(text: str) -> base.Package:
    name, version = (
        base.first(rf"\.{key} *= *[\"']([\w.-]+)", text) for key in ("name", "version")
    )
    development = re.findall(r"\.add_development_dependency[ (]+[\"']([\w.-]+)", text)
    return base.Package(name, version, development=development)


def _rakefile(text: str) -> Tasks:
    bodies = {}
    namespaces: list[tuple[int, str]] = []
    for indent, keyword, name, body in re.findall(_TASK, text):
        namespaces = [entry for entry in namespaces if entry[0] < len(indent)]
        if keyword == "namespace":
            namespaces.append((len(indent), name))
        else:
            full_name = ":".join([*(outer for _, outer in namespaces), name])
            bodies[full_name] = " ".join(body.split())
    return Tasks(bodies, is_complete=False)  # Any gem can add tasks.


_RAKE = base.TaskRunner(
    name="rake",
    programs="rake bin/rake ./bin/rake rails bin/rails ./bin/rails",
    noun="task",
    files="Rakefile",
    fragments=r".*\.rake",
    parse=_rakefile,
    invocation=lambda program, _: Invocation(weak=program.endswith("rails")),
)
LANGUAGE = Language(
    name="ruby",
    release_parts=2,
    file_types=[
        FileType("rb rake", _GRAMMAR, base.in_hash_comment),
        FileType("gemspec", in_comment=base.in_hash_comment),
        FileType("erb"),
    ],
    manifests=[
        Manifest("Gemfile", base.find_all(_GEM)),
        Manifest(r".+\.gemspec", _gemspec, _gem),
        Manifest(r"\.ruby-version", lambda text: [("ruby", text)]),
    ],
    package_files=["Gemfile"],
    task_runners=[_RAKE],
    command_wrappers="bundle exec(?: --)?",
    bare_files="Rakefile|Gemfile",
    route_calls="match",
    standard_owners="Dir File Hash Integer Kernel Time".split(),
    standard_variables=r"(?:BUNDLE|RAILS|RACK)_\w+",
)
