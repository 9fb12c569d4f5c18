"""What every rule reports."""


class Secret:
    """A place in a text. This is no NamedTuple, since hooks would pay for building one."""

    __slots__ = ("end", "is_example", "start")

    def __init__(self, start: int, end: int, is_example: bool) -> None:
        self.start, self.end, self.is_example = start, end, is_example
