"""What other branches have added and this checkout lacks."""

from truelore.git.runner import Git
from truelore.verify.code.tree import FileReader, Tree
from truelore.verify.history import origin_branch
from truelore.verify.history.timeline import RAW_DIFF, raw_changes

MAX_BRANCHES = 30
MAX_COMMITS = 1000
# The branches that hosting services publish.
_SITE_BRANCHES = ("/gh-pages", "/gl-pages", "/asf-site")


def unmerged(git: Git, head: str, contents: FileReader) -> dict[str, Tree]:
    """Return, for the most recent unmerged branches, the files that their own commits wrote."""
    memo, tag = contents.project.memo, f"{head} {contents.project.branch_tips}"
    files = memo.get("branches", tag)
    if files is None:
        files = _written_on_branches(git, head, origin_branch.exchange_branch(contents.project))
        memo.put("branches", files, tag)
    return {name: Tree(contents, versions) for name, versions in files.items()}


def _written_on_branches(git: Git, head: str, exchange_branch: str) -> dict[str, dict[str, str]]:
    listed = git.run(
        "for-each-ref",
        f"--no-merged={head}",
        "--sort=-committerdate",
        "--format=%(objectname) %(refname) %(symref)",
        "refs/heads",
        "refs/remotes",
    )
    refs = [fields for fields in map(str.split, listed.splitlines()) if len(fields) == 2]
    # The exchange branch has no code of its own, only what it was created with.
    refs = [
        fields
        for fields in refs
        if not fields[1].endswith((f"/{exchange_branch}", *_SITE_BRANCHES))
    ]
    tips: dict[str, str] = {}
    for commit, ref in sorted(refs, key=lambda entry: not entry[1].startswith("refs/heads/")):
        if len(tips) < MAX_BRANCHES:
            tips.setdefault(commit, ref.split("/", 2)[2])
    ours = _top_level(git, head) if tips else set()
    tips = {tip: name for tip, name in tips.items() if _holds_code(git, tip, head, ours)}
    if not tips:
        return {}
    walk = git.run("rev-list", "--parents", f"-{MAX_COMMITS}", *tips, f"^{head}", "--")
    parents = {line[0]: line[1:] for line in map(str.split, walk.splitlines())}
    request = "".join(f"{commit}\n" for commit in parents).encode()
    changes = dict(raw_changes(git.run(*RAW_DIFF, "--root", stdin=request)))
    trees = {}
    for tip, name in tips.items():
        versions: dict[str, str] = {}
        reached = {tip}
        for commit in parents:  # Newest first, so the first version of a path is its last.
            if commit in reached:
                reached.update(parents[commit])
                for path, blob in changes.get(commit, ()):
                    versions.setdefault(path, blob)
        trees[name] = {path: blob for path, blob in versions.items() if blob}
    return trees


def _top_level(git: Git, commit: str) -> set[str]:
    return set(git.run("ls-tree", "-z", "--name-only", commit).split("\0")[:-1])


def _holds_code(git: Git, tip: str, head: str, ours: set[str]) -> bool:
    """Say whether a branch is a version of this project, and not a built site or stored data."""
    theirs = _top_level(git, tip)
    if 2 * len(ours & theirs) > len(ours):
        return True
    is_site = not {"index.html", ".nojekyll"}.isdisjoint(theirs - ours)
    return not is_site and bool(git.run("merge-base", tip, head))
