"""An event and its reply, the same for every host."""

from collections.abc import Sequence
from typing import NamedTuple

HOSTS = ("claude", "codex", "gemini", "cursor", "opencode")
EVENTS = ("start", "request", "tool", "turn")


class HookEvent(NamedTuple):
    host: str
    event: str
    folder: str  # Where the agent works.
    is_placed: bool = False  # `-C` gave the folder.
    conversation: str = ""
    subagent: str = ""  # It shares its parent's conversation id, and not its memory.
    has_forgotten: bool = False  # The conversation was cleared or compacted.
    prompt: str = ""
    command: str = ""
    output: str = ""  # The command's.
    files: Sequence[str] = ()  # Those being edited.
    is_before: bool = False  # The tool has yet to run.
    transcript: str = ""
    is_repeat: bool = False  # This turn was itself asked for by a hook.
    is_cut_short: bool = False
    is_unattended: bool = False  # A cloud or background agent.

    @property
    def takes_context(self) -> bool:
        if self.host == "cursor":
            return self.event == "start" or (self.event == "tool" and not self.is_before)
        return self.event != "turn"


class Reply(NamedTuple):
    context: str = ""  # For the model.
    message: str = ""  # For the person.
    followup: str = ""  # For the model, at the price of one more turn.
