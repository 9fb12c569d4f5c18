"""The failures that truelore expects, each with a message fit for the user."""


class TrueloreError(Exception):
    """Something went wrong, and the message says what happened and what to do."""


class DocumentError(TrueloreError):
    """One file cannot be read or edited. A run reports it and goes on."""

    def __init__(self, path: str, cause: str) -> None:
        super().__init__(f"{path}: {cause}")
        self.path = path
        self.cause = cause
