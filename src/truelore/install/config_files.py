"""Add entries to another program's settings, and take them out so that the old bytes return."""

import json
import re
import tomllib
from collections.abc import Callable, Mapping, Sequence
from difflib import SequenceMatcher
from typing import Any

from truelore.install import jsonc
from truelore.install.jsonc import Node

Path = Sequence[str]
# What stood empty before an entry went in, by path. Without it, all that is left empty goes.
Hollows = dict[str, str]
_WHOLE_FILE = "file"


class JsonSettings:
    """Its methods raise ValueError, with the cause, if the text cannot take the change."""

    def __init__(self, text: str | None, hollows: Hollows) -> None:
        self.text = text  # None stands for no file.
        self.hollows = hollows

    def _node(self, path: Path) -> Node | None:
        if self.text is None or jsonc.is_blank(self.text):
            return None
        node = jsonc.parse(self.text)
        for depth, key in enumerate(path):
            if not isinstance(node.value, dict):
                raise ValueError(f"{_named(path[:depth])} must be an object")
            if not (item := jsonc.member(node, key)):
                return None
            node = item.node
        return node

    def get(self, path: Path) -> Any:
        node = self._node(path)
        return node.value if node else None

    def put(self, path: Path, value: Any) -> None:
        if not (node := self._node(path)):
            self._add(path[:-1], path[-1], value)
        elif node.value != value:
            self.text = jsonc.replace(self.text or "", node, value)

    def append(self, path: Path, value: Any) -> None:
        self._add(path, None, value)

    def _add(self, path: Path, key: str | None, value: Any) -> None:
        text, whole = self.text or "", [value] if key is None else {key: value}
        if node := self._node(path):
            if type(node.value) is not type(whole):
                raise ValueError(f"{_named(path)} must be {'an object' if key else 'a list'}")
            if not node.items:
                self.hollows[json.dumps(list(path))] = text[node.start : node.end]
            self.text = jsonc.append(text, node, key, value)
        elif path:
            self._add(path[:-1], path[-1], whole)
        else:
            if self.text is not None:
                self.hollows[_WHOLE_FILE] = text
            newline = jsonc.newline_of(text)
            body = json.dumps(whole, ensure_ascii=False, indent=2) + "\n"
            self.text = text + newline * bool(text) + body.replace("\n", newline)

    def delete(self, path: Path) -> None:
        parent = self._node(path[:-1])
        if parent and self.text and (item := jsonc.member(parent, path[-1])):
            self.text = jsonc.remove(self.text, parent, item)
            self._tidy(path[:-1])

    def drop(self, path: Path, is_ours: Callable[[Any], bool]) -> None:
        """Remove our entries from a list of hooks, and from the groups in it."""
        while self.text and (node := self._node(path)) and (found := _entry(node, is_ours)):
            self.text = jsonc.remove(self.text, *found)
            self._tidy(path)

    def _tidy(self, path: Path) -> None:
        """Give a container that is now empty its old form, or remove it if it is ours."""
        node, text = self._node(path), self.text or ""
        if not node or node.items:
            return
        before, now, after = text[: node.start], text[node.start : node.end], text[node.end :]
        old = self.hollows.pop(json.dumps(list(path)), None)
        if old is not None or now[1:-1].strip():  # It may hold a comment.
            is_same = old is not None and "".join(old.split()) == "".join(now.split())
            self.text = before + old + after if old and is_same else text
        elif path:
            if before.rstrip().removesuffix(":").rstrip().endswith(f'"{path[-1]}"'):
                self.delete(path)
        elif (file := self.hollows.pop(_WHOLE_FILE, None)) is None:
            self.text = text if (before + after).strip() else None
        elif (before + after).strip() == file.strip():
            self.text = file


def _entry(node: Node, is_ours: Callable[[Any], bool]) -> tuple[Node, jsonc.Item] | None:
    for item in node.items:
        group = jsonc.member(item.node, "hooks")
        inner = group.node.items if group else []
        ours = [each for each in inner if is_ours(each.node.value)]
        if is_ours(item.node.value) or (ours and len(ours) == len(inner)):
            return node, item
        if group and ours:
            return group.node, ours[0]
    return None


def _named(path: Path) -> str:
    return f"`{'.'.join(path)}`" if path else "the whole file"


class TomlSettings:
    """Entries go at the end as text. Only one that was rewritten since needs a TOML editor."""

    def __init__(self, text: str | None, hollows: Hollows) -> None:
        self.text = text
        self.hollows = hollows

    def get(self, path: Path) -> Any:
        return _look_up(self.text or "", path)

    def put(self, path: Path, table: Mapping[str, Any]) -> None:
        if self.get(path) is None:
            self._add(_block(path, table), path)

    def append(self, path: Path, table: Mapping[str, Any]) -> None:
        self._add(_block(path, table, in_a_list=True), path)

    def _add(self, block: str, path: Path) -> None:
        text = self.text or ""
        newline = jsonc.newline_of(text)
        if self.text == "":
            self.hollows[_WHOLE_FILE] = ""
        body = text.removesuffix(newline)
        block = block.replace("\n", newline)
        edited = body + newline * 2 + block + text[len(body) :] if text else block + newline
        try:
            tomllib.loads(edited)
        except ValueError:
            raise ValueError(f"`{path[0]}` is written inline; make it a [table]") from None
        self.text = edited

    def delete(self, path: Path) -> None:
        if isinstance(table := self.get(path), dict) and not self._cut(_block(path, table)):
            self._rewrite(path[:-1], path[-1])

    def drop(self, path: Path, is_ours: Callable[[Any], bool]) -> None:
        for index, group in reversed(list(enumerate(self.get(path) or []))):
            entries = group.get("hooks", []) if isinstance(group, dict) else []
            ours = [place for place, entry in enumerate(entries) if is_ours(entry)]
            if len(ours) < len(entries):
                for place in reversed(ours):
                    self._rewrite([*path, index, "hooks"], place)
            elif ours and not self._cut(_block(path, group, in_a_list=True)):
                self._rewrite(path, index)

    def _cut(self, block: str) -> bool:
        text = self.text or ""
        newline = jsonc.newline_of(text)
        block = block.replace("\n", newline)
        if text == block + newline:
            self.text = self.hollows.pop(_WHOLE_FILE, None)
            return True
        written = re.escape(block)
        pattern = rf"(?:{newline * 2}{written}(?=\Z|[\r\n])|\A{written}(?:{newline}){{1,2}})"
        self.text, count = re.subn(pattern, "", text, count=1)
        return bool(count)

    def _rewrite(self, path: Sequence[str | int], last: str | int) -> None:
        import tomlkit

        document = tomlkit.parse(self.text or "")
        container: Any = document
        for key in path:
            container = container[key]
        del container[last]
        self.text = _with_comments(self.text or "", tomlkit.dumps(document))


def _with_comments(old: str, new: str) -> str:
    """A table takes the comments after it along, though they belong to the next one."""
    before, after, lines = old.splitlines(True), new.splitlines(True), list[str]()
    for change, first, last, start, end in SequenceMatcher(None, before, after).get_opcodes():
        lines += after[start:end]
        if change != "equal":
            lines += [line for line in before[first:last] if line.lstrip().startswith("#")]
    return "".join(lines)


def _look_up(text: str, path: Path) -> Any:
    try:
        value: Any = tomllib.loads(text)
    except (ValueError, RecursionError) as error:
        raise ValueError(f"it is not valid TOML ({error})") from None
    for depth, key in enumerate(path):
        if not isinstance(value, dict):
            raise ValueError(f"{_named(path[:depth])} must be a table")
        if (value := value.get(key)) is None:
            return None
    return value


def _block(path: Path, table: Mapping[str, Any], in_a_list: bool = False) -> str:
    name = ".".join(path)
    lines = [f"[[{name}]]" if in_a_list else f"[{name}]"]
    for key, value in table.items():
        if isinstance(value, list) and value and all(isinstance(each, dict) for each in value):
            lines += [_block([*path, key], each, in_a_list=True) for each in value]
        else:
            lines.append(f"{key} = {json.dumps(value, ensure_ascii=False, default=str)}")
    return "\n".join(lines)
