"""`truelore policies`."""

from argparse import Namespace

from truelore.cli.output import as_json, notice, one_line, styled
from truelore.core.errors import DocumentError
from truelore.policies import cache, loader, matching, scopes
from truelore.policies.matching import Event
from truelore.project import vaults
from truelore.project.project import Project

_EVENTS = {"start": "SessionStart", "request": "UserPromptSubmit", "tool": "PreToolUse"}


def run(project: Project, options: Namespace) -> int:
    home, text, problems = vaults.home_of(project), " ".join(options.text), list[DocumentError]()
    company = vaults.active_company(home, project.folder, options.company)
    if company:
        vaults.require_company(home, company)
    repository = scopes.repository_at(home, project.folder)
    sources = scopes.folders(home, company, repository or project.root)
    policies = list(map(cache.rule_of, loader.load(project.root, sources, problems)))
    name = _EVENTS.get(options.event, options.event) or _EVENTS["request" if text else "start"]
    branch = project.git.branch() if project.git else ""
    event = Event(name, text, options.intent, bool(company), bool(repository), branch)
    matches = [each for each in matching.match(policies, event) if each.applies or options.all]
    for problem in problems:
        notice(f"{problem}.")
    shown = [
        {
            "id": policy.id,
            "title": policy.title,
            "file": policy.path,
            "scope": policy.scope,
            "enforcement": "hard" if policy.is_hard else "soft",
            "when": policy.when,
            "on": policy.on,
            "applies": applies,
            "reason": reason,
            "rule": policy.summary,
        }
        for policy, applies, reason in matches
    ]
    if options.json:
        print(as_json({"event": name, "company": company, "policies": shown}))
        return 0
    for each in shown:
        heading = one_line(f"{each['id']} ({each['enforcement']}, {each['scope']}) {each['file']}")
        print(styled(heading, "bold" if each["applies"] else "unchecked"))
        verdict = "applies" if each["applies"] else "does not apply"
        print(f"  {verdict}: {one_line(str(each['reason']))}")
    print(f"{sum(each.applies for each in matches)} of {len(policies)} policies apply on {name}.")
    return 0
