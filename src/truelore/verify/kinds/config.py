"""Keys in settings files."""

import re

from truelore.verify.claims.reference import HOST, Reference
from truelore.verify.kinds.code_name import CodeNameKind

_SETTING = re.compile(
    r"\[?\"?([A-Za-z_][\w-]*(?:\.[A-Za-z_][\w-]*)*)\"?(?:\]|:|(?:: | ?= ?)\S.*)?", re.ASCII
)


class ConfigKind(CodeNameKind):
    defined_as = "config"

    def in_span(self, text: str) -> list[Reference]:
        match = _SETTING.fullmatch(text)
        if not match or len(match[1]) <= 2 or HOST.match(text):
            return []
        return [Reference("config", match[1], match[1], match.start(1), weak=True)]


KIND = ConfigKind()
