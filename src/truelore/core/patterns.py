"""Regular expressions that are compiled on first use. Compiling all at import doubles start-up."""

import re
from typing import Any, AnyStr, cast


class _Lazy:
    def __init__(self, pattern: Any, flags: int) -> None:
        self.pattern, self._flags = pattern, flags

    def __getattr__(self, name: str) -> Any:
        method = getattr(re.compile(self.pattern, self._flags), name)
        setattr(self, name, method)
        return method


def lazy(pattern: AnyStr, flags: int = 0) -> re.Pattern[AnyStr]:
    """Return a stand-in for the compiled pattern. Use its methods; `re`'s functions refuse it."""
    return cast("re.Pattern[AnyStr]", _Lazy(pattern, flags))
