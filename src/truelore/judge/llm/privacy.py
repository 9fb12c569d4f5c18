"""What may be sent to a language model: no secret, no retracted text, and which files."""

import os
from collections.abc import Callable
from functools import cached_property

from truelore.project import access_classes, paths, tombstones
from truelore.project.access_classes import PUBLIC, Restrictions
from truelore.project.project import Project
from truelore.text import secrets, sentence_hashes


class PrivacyFilter:
    def __init__(self, project: Project, notify: Callable[[str], None], public_only: bool) -> None:
        """Without `public_only`, the model may read whatever the command's reader may."""
        self._project, self._notify, self._public_only = project, notify, public_only
        self._retracted = tombstones.Tombstones()
        self._has_withheld = False

    def cleaned(self, text: str) -> str:
        """Return `text` without secrets and retracted sentences. Lines keep their numbers.

        Call it before text is cut or escaped, after which neither would be recognised.
        """
        # A long run must notice a retraction that arrives meanwhile.
        if (current := tombstones.load(self._project)).ids != self._retracted.ids:
            self._retracted = current
        if spans := self._retracted.spans(text):
            # Both go at once, as taking out either could make the other unrecognisable.
            spans = sentence_hashes.merged([*spans, *secrets.spans(text)])
            text = self._retracted.without_retracted(sentence_hashes.blanked(text, spans))
        return secrets.redact(text)

    def allows(self, path: str, access: str = PUBLIC) -> bool:
        """Say whether a file's text may be sent. The first refusal gives a notice.

        `access` is the class under which a release or a server holds the file.
        """
        if not self._public_only or (access == PUBLIC and not self._is_restricted(path)):
            return True
        if not self._has_withheld:
            self._has_withheld = True
            self._notify(
                "Text that is not known to be public is not sent to a coding agent or a task file, "
                "whatever classes you may read. The local judge or an endpoint can read it."
            )
        return False

    @cached_property
    def _restrictions(self) -> Restrictions:
        return access_classes.load(self._project)

    def _is_restricted(self, path: str) -> bool:
        if not self._restrictions:
            return False
        root = self._project.root
        target = paths.name_of(root, os.path.realpath(paths.path_of(root, path)))  # Of a link.
        return any(map(self._restrictions.classes_of, (path, target)))
