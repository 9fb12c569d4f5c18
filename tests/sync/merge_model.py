"""Random concurrent edits to a Markdown page whose blocks have identities that a merge cannot see.

It shares no code with the merge. For the rates: python tests/sync/merge_model.py FIRST COUNT
"""

import random
import sys
from collections import Counter
from itertools import combinations, count

from truelore.sync.merge import files

REPEATED = ["- none", "- ask first", "- see above", "- run the tests"]
EDITS = {
    "add": 6,
    "reword": 5,
    "delete": 3,
    "reorder": 2,
    "transfer": 1,
    "add_section": 2,
    "rename": 1,
    "move_section": 1,
    "delete_section": 0.5,
}


class Page:
    """`sections` maps each heading to its blocks, in order. All of them are keys of `texts`."""

    def __init__(self, rng, ids, sections, texts):
        self.rng, self.ids, self.sections, self.texts = rng, ids, sections, texts
        self.touched = {}  # What was done to each heading and block.

    def copy(self):
        sections = {heading: list(blocks) for heading, blocks in self.sections.items()}
        return Page(self.rng, self.ids, sections, dict(self.texts))

    def words(self, number):
        return " ".join("".join(self.rng.choices("abcdefghilmnoprstu", k=5)) for _ in range(number))

    def new(self, text):
        self.texts[key := next(self.ids)] = text
        self.touched[key] = "add"
        return key

    def new_block(self):
        kinds = [
            f"- {self.words(4)}",
            self.rng.choice(REPEATED),
            f"{self.words(6)}.",
            f"```sh\n# {self.words(2)}\n\nmake\n```",
        ]
        return self.new(self.rng.choices(kinds, [11, 5, 3, 1])[0])

    def insert(self, blocks, key):
        blocks.insert(self.rng.choice([len(blocks), self.rng.randint(0, len(blocks))]), key)

    def place_section(self, heading, blocks):
        sections = list(self.sections.items())
        self.insert(sections, (heading, blocks))
        self.sections = dict(sections)

    def add_section(self):
        blocks = [self.new_block() for _ in range(self.rng.randint(1, 6))]
        self.place_section(self.new(f"## {self.words(2)}"), blocks)

    def edit(self):
        (kind,) = self.rng.choices(list(EDITS), EDITS.values())
        heading = self.rng.choice(list(self.sections))
        blocks = self.sections[heading]
        if kind == "add":
            self.insert(blocks, self.new_block())
        elif kind == "add_section":
            self.add_section()
        elif kind in ("rename", "move_section", "delete_section"):
            if heading not in self.touched and len(self.sections) > 1:
                self.edit_section(kind, heading)
        elif blocks and (key := self.rng.choice(blocks)) not in self.touched:
            self.edit_block(kind, key, blocks)

    def edit_section(self, kind, heading):
        self.touched[heading] = kind
        if kind == "rename":
            self.texts[heading] = f"## {self.words(2)}"
        elif kind == "move_section":
            self.place_section(heading, self.sections.pop(heading))
        else:
            self.touched |= dict.fromkeys([heading, *self.sections.pop(heading)], "delete")

    def edit_block(self, kind, key, blocks):
        self.touched[key] = kind
        if kind == "reword":  # One word, or all of the line.
            head, _, rest = self.texts[key].rpartition(" ")
            if "\n" not in rest and self.rng.random() < 0.3:
                head = "- " * head.startswith("- ") + self.words(3)
            self.texts[key] = f"{head} {self.words(1)}{rest[5:] if '```' in rest else ''}"
            return
        blocks.remove(key)
        if kind == "reorder":
            self.insert(blocks, key)
        elif kind == "transfer":
            self.insert(self.rng.choice(list(self.sections.values())), key)

    def homes(self):
        return {key: heading for heading, keys in self.sections.items() for key in (heading, *keys)}

    def text(self):
        text, last = "# Notes\n", ""
        for block in map(self.texts.get, self.homes()):
            text += f"{block}\n" if block[:2] == last[:2] == "- " else f"\n{block}\n"
            last = block
        return text


def versions(seed):
    rng = random.Random(seed)
    base = Page(rng, count(), {}, {})
    for _ in range(rng.randint(2, 5)):
        base.add_section()
    sides = base.copy(), base.copy()
    for side in sides:
        for _ in range(rng.randint(1, 3)):
            side.edit()
    return base, *sides


def is_true_conflict(base, mine, theirs):
    """Both did something to one block, or one put a block in a section that the other deleted."""
    both = mine.touched.keys() & theirs.touched.keys()
    return any({mine.touched[key], theirs.touched[key]} != {"delete"} for key in both) or any(
        home in base.sections and home not in other.sections and key in side.touched
        for side, other in ((mine, theirs), (theirs, mine))
        for key, home in side.homes().items()
    )


def placed(text):
    """Return each line that is not blank, with its heading and whether it is code."""
    found, heading, is_code = [], "", False
    for line in filter(None, text.split("\n")[1:]):
        heading = line if line.startswith("## ") and not is_code else heading
        found.append((heading, is_code, line))
        is_code ^= line.startswith("```")
    return found


def is_intended(base, mine, theirs, text):
    """Each block is under its heading, as worded last, and in an order that both sides have."""

    def writer(key, *kinds):
        return mine if mine.touched.get(key) in kinds or key not in theirs.texts else theirs

    def wording(key):
        return writer(key, "reword", "rename").texts[key]

    wanted, added = Counter(), {mine: Counter(), theirs: Counter()}
    for key in {*mine.homes(), *theirs.homes()}:
        if "delete" not in (mine.touched.get(key), theirs.touched.get(key)):
            side = writer(key, "transfer")
            lines = placed(f"\n{wording(side.homes()[key])}\n{wording(key)}")[1:]
            wanted.update(lines)
            if side.touched.get(key) in ("add", "transfer") and len(lines) == 1:
                added[side].update(lines)
    found = placed(text)
    if not wanted - (added[mine] & added[theirs]) <= Counter(found) <= wanted:
        return False  # The same item, added by both to one section, may be there once.
    lines = [line for _, _, line in found]
    a, b = ([wording(key) for key in side.homes()] for side in (mine, theirs))
    once = [x for x in a if x in b and x in lines and x not in REPEATED]
    agreed = ((x, y) for x, y in combinations(once, 2) if b.index(x) < b.index(y))
    moved = {wording(key) for side in (mine, theirs) for key in side.touched if key in base.texts}
    homes = {line: heading for heading, _, line in found}
    return all(
        lines.index(x) < lines.index(y)
        for x, y in agreed
        if moved.isdisjoint((x, y, homes[x], homes[y]))
    )


def keeps_counts(base, mine, theirs, text):
    """A line whose count only one side changed has that count, so none is revived or doubled."""
    was, a, b, result = (
        Counter(each.split("\n")) for each in (base.text(), mine.text(), theirs.text(), text)
    )
    one_sided = (line for line in was + a + b + result if line and was[line] in (a[line], b[line]))
    return all(result[line] == a[line] + b[line] - was[line] for line in one_sided)


def keeps_headings(base, mine, theirs, text):
    """A new block is there, under the heading that its writer put it under, by either name."""
    homes = {line: heading for heading, _, line in placed(text)}
    return all(
        homes.get(side.texts[key], "") in (mine.texts.get(home), theirs.texts.get(home))
        for side in (mine, theirs)
        for key, home in side.homes().items()
        if key not in base.texts and side.texts[key] not in REPEATED and "`" not in side.texts[key]
    )


def edits_a_repeat(base, mine, theirs):
    """Of two equal lines, no merge can tell which one was removed, moved or reworded."""
    texts = (side.texts[key] for side in (mine, theirs) for key in side.touched)
    olds = (base.texts.get(key) for side in (mine, theirs) for key in side.touched)
    return any(text in REPEATED for text in (*texts, *olds))


def merged(pages, keep=""):
    data = files.merge([files.text_of(page.text().encode()) for page in pages], keep, path="a.md")
    return data if data is None else data.decode()


def outcome(seed):
    pages = versions(seed)
    text = merged(pages)
    if text is not None and not keeps_counts(*pages, text):
        return "wrong count"
    if text is not None and not keeps_headings(*pages, text):
        return "wrong heading"
    if is_true_conflict(*pages):
        return "conflict, asked" if text is None else "conflict, merged"
    if text is None:
        return "asked needlessly"
    if is_intended(*pages, text):
        return "right"
    return "wrong, with a repeat" if edits_a_repeat(*pages) else "wrong"


if __name__ == "__main__":
    first, number = map(int, sys.argv[1:])
    for name, times in Counter(map(outcome, range(first, first + number))).most_common():
        sys.stdout.write(f"{times:7} {name}\n")
