"""Let the pulse edit a folder, by adding it to the project's settings."""

import json
import os
import re

from truelore.core.errors import TrueloreError
from truelore.documents import edits
from truelore.documents.document import Document
from truelore.documents.edits import Edit
from truelore.project import config, discovery
from truelore.project.access_classes import Reader
from truelore.project.project import Project
from truelore.pulse import document_cache
from truelore.pulse.edits.published import Published
from truelore.pulse.target import PulseTarget
from truelore.review import patches
from truelore.review.changeset import current_bytes
from truelore.review.patches import Patch


def opt_in(project: Project, typed: str, dry_run: bool) -> str:
    """Return the folder as the settings name it."""
    import tomllib

    folder = project.relative(typed) or "."
    if not os.path.isdir(os.path.join(project.root, folder)):
        raise TrueloreError(f"{typed} is not a folder. Name the folder that holds the knowledge.")
    if folder in project.config.folders:
        return folder
    before = current_bytes(project.root, config.CONFIG_PATH)
    new_config = f"version = {config.FORMAT_VERSION}\n".encode()
    document = Document(config.CONFIG_PATH, before or new_config)
    quoted = json.dumps(folder, ensure_ascii=False)
    if listed := re.search(r"(?m)^folders *= *\[", document.text):
        comma = ", " if project.config.folders else ""
        edited = edits.apply(document, [Edit(listed.end(), listed.end(), quoted + comma)])
    else:
        edited = edits.append(document, f"[pulse]\nfolders = [{quoted}]")
    try:
        is_listed = folder in tomllib.loads(edited.text)["pulse"]["folders"]
    except (ValueError, KeyError):
        is_listed = False
    if not is_listed:
        advice = f"Add {quoted} to `folders` under [pulse]."
        raise TrueloreError(f"cannot edit {config.CONFIG_PATH} safely. {advice}")
    if not dry_run:
        patches.write(project.root, Patch.between(config.CONFIG_PATH, before, edited.data))
    return folder


def site_notice(target: PulseTarget, folder: str, reader: Reader) -> str | None:
    """Say how many of the folder's documents stay as they are, because a site publishes them."""
    project, files = target.project, target.files()
    summaries = document_cache.read_all(project.root, target.documents(files), project.memo)
    scopes = ["" if folder == "." else folder]
    inside = (path for path in summaries if discovery.within(path, scopes))
    return Published(project, files, summaries).notice(filter(reader.may_read, inside))
