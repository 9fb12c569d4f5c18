"""A tree of company vaults."""

import json
import os
import time
from datetime import date

from folders import Folder

KNOWLEDGE = "companies/acme/knowledge"
POLICIES = "companies/acme/policies"
REPORT = f"workspace/reports/knowledge-pulse/acme-{date.today()}.md"
HEALTH = "workspace/metrics/knowledge-health.jsonl"
TAGGED = (
    "---\ntype: guide\nstatus: canonical\ntags: [billing]\n---\n\n# Billing\n\nSend invoices.\n"
)


def policy(name, rule="Be careful.", **fields):
    fields = {
        "id": name,
        "title": name,
        "when": "deploy",
        "on": "[PreToolUse]",
        "enforcement": "hard",
    } | fields
    fields = {
        "version": 1,
        "created": "2026-01-01",
        "updated": "2026-01-01",
        "public": "false",
    } | fields
    lines = "".join(f"{key}: {value}\n" for key, value in fields.items() if value is not None)
    return f"---\n{lines}---\n\n## Rule\n\n{rule}\n\n## Rationale\n\nSee `core/why.md`.\n"


class Vault(Folder):
    def __init__(self, path):
        super().__init__(path)
        manifest = (
            "companies:\n  acme: {repos: [repos/private/shop]}\n  other: {qmd_collections: [o]}\n"
        )
        self.write(
            {"companies/manifest.yaml": manifest, "companies/other/knowledge/a.md": "Theirs."}
        )
        (self.path / KNOWLEDGE).mkdir(parents=True)

    def put(self, files, days_old=0):
        self.write({f"{KNOWLEDGE}/{name}": content for name, content in files.items()})
        for name in (name for name, content in files.items() if content is not None):
            os.utime(self.path / KNOWLEDGE / name, (time.time() - days_old * 86_400 - 60,) * 2)
        return self

    def get(self, name):
        return self.read(f"{KNOWLEDGE}/{name}")

    def knowledge(self):
        return {
            path: data for path, (data, _) in self.snapshot().items() if "companies" in path.parts
        }

    def pulse(self, *arguments):
        result = self.run("pulse", "--company", "acme", "--force", "--json", *arguments)
        assert result.code in (0, 1), result.err
        return result.json

    def health(self):
        return [json.loads(line) for line in self.read(HEALTH).splitlines()]


def of_kind(result, *kinds):
    return [finding for finding in result["findings"] if finding["kind"] in kinds]
