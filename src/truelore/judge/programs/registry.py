"""The coding agents that can be the judge."""

from truelore.judge.programs.base import AgentProgram
from truelore.judge.programs.claude import Claude
from truelore.judge.programs.codex import Codex
from truelore.judge.programs.gemini import Gemini

PROGRAMS: dict[str, type[AgentProgram]] = {"claude": Claude, "codex": Codex, "gemini": Gemini}
