"""The HQ layout: one folder that holds a vault for each of several companies.

Paths are relative to that folder, the "home". `project/vaults.py` reads the files named here.
"""

MANIFEST = "companies/manifest.yaml"  # It lists the companies, and marks a folder as a home.
COMPANIES = "companies"
COMPANY_VARIABLE = "HQ_POLICY_COMPANY"
WORKERS = "core/workers"
WORKER_REGISTRY = "core/workers/registry.yaml"
ONTOLOGY = "core/knowledge/public/hq-core/knowledge-ontology.yaml"
WORKSPACE = "workspace"
PULSE_REPORTS = "reports/knowledge-pulse"  # Inside the workspace.
HEALTH_LOG = "metrics/knowledge-health.jsonl"  # Inside the workspace.
COMPANY_INFO = "company-info.md"  # In a knowledge folder. Only people edit it.
SESSION = "workspace/sessions/{}/meta.yaml"
GLOBAL_POLICY_FOLDERS = ("personal/policies", "core/policies")
POLICY_SUFFIX = ".md"
REPOSITORY_POLICIES = ".claude/policies"  # Inside a repository.
REPOSITORIES = "repos"
REPOSITORY_FOLDERS = (f"{REPOSITORIES}/public", f"{REPOSITORIES}/private")
TOP_FOLDERS = frozenset("core .agents .claude .codex companies personal workspace".split())
# Paths that are created at run time, so a policy may name them before they exist.
RUNTIME_PATHS = r"^workspace/[^/]+/.|^personal/[^/]+/.+/$"


def company_folder(slug: str) -> str:
    return f"{COMPANIES}/{slug}"


def knowledge_folder(slug: str) -> str:
    return f"{company_folder(slug)}/knowledge"


def policy_folder(slug: str) -> str:
    return f"{company_folder(slug)}/policies"
