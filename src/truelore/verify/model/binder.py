"""Bind a use from a document to the project's declarations, one step at a time."""

import re
from collections.abc import Sequence
from itertools import takewhile

from truelore.core.patterns import lazy
from truelore.verify.code.tree import Tree
from truelore.verify.model import modules, signatures, source_files
from truelore.verify.model.binding import FOREIGN, UNKNOWN, Binding, Outcome, best, found
from truelore.verify.model.scopes import Scopes
from truelore.verify.model.source_files import Symbol
from truelore.verify.syntax.uses import CALL, Path

_CONSTRUCTION = lazy(r"(?:new |&)?(?:\w+\.)*([A-Z]\w*)(?:::new|\.new)?[({<]")
_DISTINCT = lazy(r"[a-z0-9]_+[a-z0-9]|[a-z0-9][A-Z]")


class Binder(Scopes):
    def __init__(self, tree: Tree, language: str) -> None:
        """`language` is a dialect's name, or "" for code of any language."""
        super().__init__(tree)
        self._language = language

    def bind(self, path: Path, is_called: bool = False) -> Binding:
        """Only the last step can be absent: a failure before it is another claim's."""
        result = best(self._follow(*start, is_called) for start in self._starts(path))
        is_a_guess = not path.module and result.outcome is Outcome.FOREIGN
        return self.note(UNKNOWN if is_a_guess and path.steps[0].startswith("?") else result)

    def _follow(self, binding: Binding, steps: Sequence[str], is_called: bool) -> Binding:
        for index, step in enumerate(steps):
            self.note(binding)
            if binding.outcome is Outcome.ABSENT and binding.place:
                binding = UNKNOWN
            if binding.outcome in (Outcome.FOREIGN, Outcome.ABSENT, Outcome.PASSED_ON):
                return FOREIGN
            if binding.outcome is Outcome.FOUND:
                binding = self._step(binding, step)
            elif _DISTINCT.search(step) and step.isidentifier() and index < len(steps) - 1:
                # The receiver is unknown, but so particular a name identifies the method.
                methods = [each for each in self._declared(step) if each.kind == "function"]
                binding = found(methods)._replace(is_partial=True) if methods else UNKNOWN
        is_module = binding.modules and not binding.symbols and binding.outcome is Outcome.FOUND
        if is_called and is_module and binding.modules[0].language == "python":
            return binding._replace(outcome=Outcome.ABSENT)
        return binding

    def _declared(self, name: str) -> list[Symbol]:
        symbols = source_files.declared(self.tree, name)
        return [each for each in symbols if self._language in ("", each.file.dialect.name)]

    def _starts(self, path: Path) -> list[tuple[Binding, Sequence[str]]]:
        """Return each reading of the path's root, with the steps that are left."""
        language, steps = self._language, path.steps
        if path.module and language in modules.HAS_MODULES:
            return [self._imported(path)]
        if path.module:
            parts = (*re.findall(r"\w+", path.module), *steps)
            return [
                self._qualified(parts, len(parts) - len(steps) + 1)
                or (Binding(Outcome.ABSENT), steps[1:])
            ]
        root, rest = steps[0].lstrip("?"), steps[1:]
        if not root:
            return [(UNKNOWN, rest)]
        starts: list[tuple[Binding, Sequence[str]]] = []
        for each in modules.HAS_MODULES if rest and rest[0].isidentifier() else ():
            if language in ("", each):
                named = modules.packages(self.tree, each, root) if each != "go" else []
                if named := named or modules.by_name(self.tree, each, root):
                    starts.append((found(modules=named), rest))
        if steps[0].startswith("?"):  # A variable is often named after its type.
            name = "".join(part[:1].upper() + part[1:] for part in root.split("_"))
            if types := [each for each in self._declared(name) if each.kind == "type"]:
                guess = found(types)._replace(is_instance=True, is_partial=True)
                member = self._step(guess, rest[0]) if rest and rest[0].isidentifier() else guess
                is_doubtful = (
                    member.outcome is Outcome.ABSENT
                    and not _DISTINCT.search(rest[0])
                    and self._declared(rest[0])
                )
                starts.append((UNKNOWN if is_doubtful else guess, rest))
        elif start := self._qualified(steps, 1):
            symbols = start[0].symbols
            if language not in ("", "elixir") and len(start[1]) == len(rest):
                # A sample that calls a method with no receiver has its own of that name.
                symbols = [each for each in symbols if not _is_method(each)]
            is_a_guess = all(
                s.kind == "function" for s in start[0].symbols
            ) and not _DISTINCT.search(root)
            starts.append(
                (
                    found(symbols)._replace(is_partial=is_a_guess and language != "elixir")
                    if symbols
                    else UNKNOWN,
                    start[1],
                )
            )
        return starts or [(UNKNOWN, rest)]

    def _imported(self, path: Path) -> tuple[Binding, Sequence[str]]:
        language, written, inner = self._language, path.module, list[str]()
        if language in ("python", "rust"):
            written, *inner = re.split(r"\.|::", written)
        if not written or written.startswith((".", "@/", "~", "#")) or written in ("self", "super"):
            return UNKNOWN, path.steps
        roots = modules.packages(self.tree, language, written)
        if language == "go" and roots and not roots[0].files:
            return Binding(Outcome.ABSENT, modules=roots), path.steps
        if not roots:
            return (Binding(Outcome.ABSENT) if language == "python" else FOREIGN), path.steps[1:]
        binding = found(modules=roots)
        for name in inner:  # An import takes the submodule, even where a function has its name.
            self.note(binding)
            found_inside = list(
                filter(None, (modules.inside(self.tree, m, name) for m in binding.modules))
            )
            binding = found(modules=found_inside) if found_inside else self._step(binding, name)
            if binding.outcome is not Outcome.FOUND:
                # The name that is imported from a lost module is lost with it.
                return binding, path.steps[1:] if binding.outcome is Outcome.ABSENT else path.steps
        return binding, path.steps

    def _qualified(self, steps: Sequence[str], least: int) -> tuple[Binding, Sequence[str]] | None:
        """Find the longest run of names, of at least `least`, that is a declaration's own name."""
        names = list(takewhile(str.isidentifier, steps))
        for count in range(len(names), max(0, least - 2), -1):
            if count == 1 or count == least or names[count - 1][0].isupper():
                declared = self._declared(names[count - 1])
                symbols = [s for s in declared if s.qualified_name[-count:] == names[:count]]
                if symbols:
                    return found([s for s in symbols if s.kind == "type"] or symbols), steps[count:]
        return None

    def _step(self, binding: Binding, step: str) -> Binding:
        if step == "?":
            return UNKNOWN
        readings = [
            self._step_from(symbol, step, binding.is_instance) for symbol in binding.symbols
        ]
        if step.isidentifier():
            readings += [self.export(module, step) for module in binding.modules]
        result = best(readings)
        if result.outcome is Outcome.ABSENT:
            needs_every_overload = step[0] == "#" or (
                step[0] == "(" and result.symbols[0].file.dialect.name in ("jvm", "csharp", "swift")
            )
            if needs_every_overload and (
                binding.is_partial or self._has_overload(result.symbols[0], step)
            ):
                return UNKNOWN
            if binding.is_instance and self._is_in_subclass(result.symbols, step):
                return UNKNOWN
        return result

    def _has_overload(self, function: Symbol, step: str) -> bool:
        """Say whether a namesake takes the arguments, where any extension may add an overload."""
        if (
            function.file.dialect.name not in ("jvm", "csharp", "swift")
            or function.kind != "function"
        ):
            return False
        extensions = source_files.extensions(self.tree, function.name)
        fits = best(self._argument(each, step, False) for each in extensions)
        return (
            fits.outcome is Outcome.FOUND
            or len({s.file for s in extensions}) > source_files.MAX_DECLARING_FILES
        )

    def _is_in_subclass(self, owners: Sequence[Symbol], name: str) -> bool:
        """An instance may be of any subclass."""
        return name.isidentifier() and any(
            (parent := each.parent) and re.search(rf"\b{owner.name}\b", parent.declaration.type)
            for owner in owners
            if owner.kind == "type"
            for each in source_files.declared_anywhere(self.tree, name, owner.name)
        )

    def _step_from(self, symbol: Symbol, step: str, is_instance: bool) -> Binding:
        symbol = _aliased(symbol)
        if step == CALL:
            return self._result(symbol, is_instance)
        if step[0] == "=":
            return signatures.choice(self.tree, symbol, step[1:])
        if step[0] in "(#":
            return self._argument(symbol, step, is_instance)
        name = step.lstrip(":+")
        if symbol.kind == "namespace":
            inner = [each for each in symbol.children if each.name == name]
            return found(inner) if inner else UNKNOWN
        if symbol.kind == "type" or (symbol.kind != "function" and symbol.children):
            if name == "new" and symbol.file.dialect.name == "ruby":
                return found([symbol])
            return self.member([symbol], name)
        value = self._value(symbol)
        return self._step(value, name) if value.symbols else UNKNOWN

    def _value(self, symbol: Symbol) -> Binding:
        """Return the type of a variable or a property, or of what a function returns."""
        declaration = symbol.declaration
        if symbol.kind not in ("variable", "parameter", "function"):
            return UNKNOWN
        if declaration.type:
            return self.types_in(declaration.type, symbol)
        returned = re.findall(r"\breturn (\S+(?: \w+\()?)", symbol.source)
        values = returned if symbol.kind == "function" else [declaration.value]
        made = {match and match[1] for match in map(_CONSTRUCTION.match, values)}
        return self.types_in(name, symbol) if len(made) == 1 and (name := made.pop()) else UNKNOWN

    def _result(self, symbol: Symbol, is_instance: bool) -> Binding:
        if symbol.kind == "function":
            return self._value(symbol)
        if symbol.kind == "type" and not is_instance:
            return found([symbol])._replace(is_instance=True)
        return UNKNOWN

    def _argument(self, symbol: Symbol, step: str, is_instance: bool) -> Binding:
        callees = self._callees(symbol, is_instance, 0)
        if callees.outcome is Outcome.ABSENT and step[0] == "(" and not step[1].isdigit():
            is_data_class = symbol.file.dialect.name in ("python", "swift") and not is_instance
            return self.member([symbol], step[1:-1]) if is_data_class else UNKNOWN
        functions = self.note(callees).symbols if callees.outcome is Outcome.FOUND else []
        if step[0] == "(":
            return best(self._parameter(function, step) for function in functions)
        count, *keywords = step[1:].split(",")
        return best(signatures.call(function, int(count), keywords) for function in functions)

    def _parameter(self, function: Symbol, step: str, depth: int = 0) -> Binding:
        """Keywords that a method hands to its parent's are that one's."""
        own, owner = signatures.parameter(function, step[1:-1]), function.parent
        hands_on = re.search(rf"super\([^()]*\)\.{function.name}\([^:]*?\*\*\w", function.source)
        if own.outcome is not Outcome.PASSED_ON or not hands_on or not owner or depth > 4:
            return own
        inherited = best(self.member(p.symbols, function.name) for p in self.parents(owner))
        is_known = inherited.outcome is Outcome.FOUND
        return (
            best(self._parameter(f, step, depth + 1) for f in inherited.symbols)
            if is_known
            else own
        )

    def _callees(self, symbol: Symbol, is_instance: bool, depth: int) -> Binding:
        """Return what a call of the symbol runs. It is absent for a type with no constructor."""
        if symbol.kind != "type" or depth > 6:
            return found([symbol]) if symbol.kind == "function" else UNKNOWN
        if is_instance:
            return self.member([symbol], "__call__")
        if own := [each for each in symbol.children if each.declaration.has("constructor")]:
            return found(own)
        inherited = [
            best(self._callees(each, False, depth + 1) for each in parent.symbols)
            for parent in self.parents(symbol)
        ]
        return best([Binding(Outcome.ABSENT), *inherited])


def _aliased(symbol: Symbol) -> Symbol:
    """Return the type or function that a module's variable is just another name for."""
    if symbol.kind != "variable" or symbol.parent:
        return symbol
    named = [each for each in symbol.file.named(symbol.declaration.value) if not each.parent]
    return named[0] if len(named) == 1 and named[0].kind in ("type", "function") else symbol


def _is_method(symbol: Symbol) -> bool:
    return symbol.kind == "function" and symbol.parent is not None and symbol.parent.kind == "type"
