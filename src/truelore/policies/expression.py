"""Parse and evaluate a policy's `when`: names joined by `!`, `&&`, `||` and brackets."""

import re
from collections.abc import Set
from typing import NamedTuple

MAX_CHARACTERS = 4096
MAX_DEPTH = 32
_NAME = r"[A-Za-z0-9_./][A-Za-z0-9_./-]*"


class Expression(NamedTuple):
    operator: str  # "!", "&&", "||", or "" for a name.
    operands: tuple["Expression", ...] = ()
    name: str = ""

    def evaluate(self, facts: Set[str]) -> bool:
        if not self.operator:
            return self.name in facts
        if self.operator == "!":
            return not self.operands[0].evaluate(facts)
        results = (each.evaluate(facts) for each in self.operands)
        return all(results) if self.operator == "&&" else any(results)

    def names(self, negated: bool = False) -> set[str]:
        """Return the names that can make the expression true or, if `negated`, false."""
        if not self.operator:
            return set() if negated else {self.name}
        if self.operator == "!":
            negated = not negated
        return {name for each in self.operands for name in each.names(negated)}


def parse(text: str) -> Expression:
    """Raise ValueError, naming the cause, unless all of the text is one expression."""
    if len(text) > MAX_CHARACTERS:
        raise ValueError(f"it is longer than {MAX_CHARACTERS:,} characters")
    tokens = re.findall(rf"&&|\|\||{_NAME}|\S", text)[::-1]  # A stack: the next is last.
    expression = _parse_chain(tokens, "||", 0)
    if tokens:
        raise ValueError(f"`&&` or `||` should stand before `{tokens[-1]}`")
    return expression


def _parse_chain(tokens: list[str], operator: str, depth: int) -> Expression:
    operands = []
    while True:
        operands.append(
            _parse_chain(tokens, "&&", depth) if operator == "||" else _parse_term(tokens, depth)
        )
        if tokens[-1:] != [operator]:
            return Expression(operator, tuple(operands)) if len(operands) > 1 else operands[0]
        tokens.pop()


def _parse_term(tokens: list[str], depth: int) -> Expression:
    if depth > MAX_DEPTH:
        raise ValueError(f"it nests deeper than {MAX_DEPTH} levels")
    if not tokens:
        raise ValueError("it ends where a name should stand")
    token = tokens.pop()
    if token == "!":
        return Expression("!", (_parse_term(tokens, depth + 1),))
    if token == "(":
        inner = _parse_chain(tokens, "||", depth + 1)
        if not tokens:
            raise ValueError("a bracket is never closed")
        if (closing := tokens.pop()) != ")":
            raise ValueError(f"`)`, `&&` or `||` should stand before `{closing}`")
        return inner
    if not re.fullmatch(_NAME, token):
        raise ValueError(f"`{token}` stands where a name should")
    return Expression("", name=token)
