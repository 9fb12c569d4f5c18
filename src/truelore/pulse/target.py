"""What one pulse looks after: a company's vault, or an ordinary repository or folder."""

import os
from collections.abc import Sequence
from typing import NamedTuple

from truelore.core.errors import TrueloreError
from truelore.git import file_listing
from truelore.policies import scopes
from truelore.policies.scopes import Folder
from truelore.project import discovery, vaults
from truelore.project import paths as places
from truelore.project.presets import hq
from truelore.project.project import Project

VAULT, SYMLINK, REPOSITORY, FOLDER = "company-vault", "symlink", "repository", "folder"
BY_HAND = "manual"


class Request(NamedTuple):
    company_slug: str | None = None
    knowledge_path: str | None = None
    policies_path: str | None = None
    caller: str = BY_HAND
    qmd_collection: str | None = None
    search_results_summary: Sequence[str] = ()
    discovered_facts: Sequence[str] = ()
    doc_scout_gaps: Sequence[str] = ()

    @property
    def is_thorough(self) -> bool:
        """Only these callers wait for contradictions, conflicts between policies, and orphans."""
        return self.caller in ("brainstorm", "plan", BY_HAND)


class PulseTarget(NamedTuple):
    project: Project
    home: str
    slug: str
    storage: str
    scope: str  # The knowledge folder, from the project's root; "" is all of it.
    policies: list[Folder]  # Those to check,
    other_policies: list[Folder]  # and those that they may conflict with.
    workspace: str

    @property
    def is_vault(self) -> bool:
        return self.storage in (VAULT, SYMLINK)

    @property
    def writable(self) -> list[str]:
        if self.is_vault:
            return [self.scope]
        opted = (
            os.path.normpath(name).strip("/").replace(os.sep, "/")
            for name in self.project.config.folders
        )
        opted_in = ["" if name == "." else name for name in opted]
        inside = [name for name in opted_in if discovery.within(name, [self.scope])]
        return [self.scope] if discovery.within(self.scope, opted_in) else inside

    @property
    def reports(self) -> str:
        return os.path.join(self.workspace, hq.PULSE_REPORTS)

    @property
    def health_file(self) -> str:
        return os.path.join(self.workspace, "metrics", "knowledge-health.jsonl")

    def files(self) -> file_listing.Listing:
        """List afresh. A vault is walked, as git must not touch it."""
        if not self.is_vault:
            git = self.project.git
            return (
                file_listing.of_work_tree(git) if git else file_listing.of_folder(self.project.root)
            )
        found = file_listing.of_folder(os.path.join(self.project.root, self.scope))
        prefix = f"{self.scope}/"
        versions = {prefix + path: version for path, version in found.versions.items()}
        return file_listing.Listing(versions, {prefix + path for path in found.symlinks}, set())

    def documents(self, files: file_listing.Listing) -> dict[str, str]:
        """Return each document's version."""
        paths = discovery.documents(self.project, files)
        if not self.is_vault:
            paths = [p for p in paths if not p.startswith(f"{hq.WORKSPACE}/{hq.PULSE_REPORTS}/")]
        return {
            path: files.versions[path]
            for path in sorted(paths)
            if discovery.within(path, [self.scope])
        }


def locate(project: Project, request: Request) -> PulseTarget:
    home = vaults.home_of(project)
    companies = vaults.companies(home)
    typed = os.path.normpath(os.path.join(project.folder, request.knowledge_path or "."))
    slug = vaults.active_company(home, typed, request.company_slug)
    is_nested = not f"{home}/".startswith(f"{project.root}/")  # A repository inside the tree.
    if not (slug or request.knowledge_path or is_nested) and companies:
        if len(companies) > 1:
            raise TrueloreError(f"name one company with --company: {', '.join(companies)}.")
        slug = next(iter(companies))
    if slug:
        return _vault(Project(home) if is_nested else project, home, slug, request)
    scope = project.relative(request.knowledge_path) if request.knowledge_path else ""
    policies = scopes.folders(home, None, project.root)
    own = (
        [Folder("repo", _folder(project, home, request.policies_path))]
        if request.policies_path
        else policies
    )
    name = "".join(
        c if c.isascii() and c.isalnum() else "-" for c in os.path.basename(project.root)
    )
    workspace = os.path.join(places.clone_state(project), "workspace")
    storage = REPOSITORY if project.git else FOLDER
    return PulseTarget(
        project, home, name.strip("-")[:60] or "project", storage, scope, own, policies, workspace
    )


def _folder(project: Project, home: str, typed: str) -> str:
    options = [os.path.normpath(os.path.join(base, typed)) for base in (project.folder, home)]
    found = next(filter(os.path.lexists, options), options[-1])
    if not found.startswith(project.root + os.sep):  # The project itself may be behind a link.
        found = os.path.join(os.path.realpath(os.path.dirname(found)), os.path.basename(found))
    if not found.startswith(project.root + os.sep):
        raise TrueloreError(f"{typed} is not a folder inside {project.root}.")
    return found


def _vault(project: Project, home: str, slug: str, request: Request) -> PulseTarget:
    companies = vaults.companies(home)
    own = f"{home}/{hq.company_folder(slug)}"
    declared = companies.get(slug, {}).get("knowledge")
    default = os.path.join(home, str(declared)) if declared else f"{own}/knowledge"
    folder = _folder(project, home, request.knowledge_path or default)
    policies = _folder(project, home, request.policies_path or f"{own}/policies")
    if not os.path.lexists(folder):
        vaults.require_company(home, slug)
    for typed, path in ((request.knowledge_path, folder), (request.policies_path, policies)):
        if (
            typed
            and not os.path.lexists(path)
            and path not in (f"{own}/knowledge", f"{own}/policies")
        ):
            raise TrueloreError(f"{typed}: no such folder. Correct the path, or leave it out.")
    for path in (folder, policies, os.path.realpath(policies)):
        if vaults.company_at(home, path) not in (None, slug) or path in (
            home,
            f"{home}/{hq.COMPANIES}",
        ):
            raise TrueloreError(
                f"{places.name_of(project.root, path)} is not {slug}'s alone. Give its own folder."
            )
    for other, entry in companies.items():
        owns = request.qmd_collection in vaults.listed(entry, "qmd_collections")
        if owns and request.qmd_collection not in vaults.listed(
            companies.get(slug, {}), "qmd_collections"
        ):
            raise TrueloreError(
                f"the collection {request.qmd_collection} is {other}'s, not {slug}'s."
            )
    storage = VAULT if os.path.realpath(folder) == folder else SYMLINK
    scope = os.path.relpath(folder, project.root).replace(os.sep, "/")
    others = [each for each in scopes.folders(home, None, None) if each.path != policies]
    repositories = vaults.listed(companies.get(slug, {}), "repos")
    others += [
        Folder("repo", f"{home}/{name}/.claude/policies")
        for name in repositories
        if ".." not in name
    ]
    return PulseTarget(
        project,
        home,
        slug,
        storage,
        scope,
        [Folder("company", policies)],
        others,
        f"{home}/workspace",
    )
