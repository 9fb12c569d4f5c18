"""Measure screening: false quarantines, recall on damage, and the time for each document."""

import random
import time
from pathlib import Path

import corpora
import garbling
import harness

from truelore.core.errors import DocumentError
from truelore.refresh import near_duplicates
from truelore.refresh.converters import registry as formats
from truelore.refresh.quarantine.screen import screen

SAMPLE = 100


def load(folder: Path) -> dict[str, str]:
    if (folder / "corpus.jsonl.gz").exists():
        return {name: corpora.markdown(doc) for name, doc in corpora.load(folder).documents.items()}
    texts = {}
    for path in sorted(folder.rglob("*")):
        if path.is_file() and formats.is_supported(path.name):
            try:
                texts[str(path.relative_to(folder))] = formats.parse(
                    path.name, path.read_bytes()
                ).text
            except DocumentError as error:
                print(f"not parsed: {error}")
    return texts


def clean_row(name: str, texts: dict[str, str]) -> list[object]:
    started = time.process_time()
    reasons = {path: screen(text) for path, text in texts.items()}
    screened = time.process_time()
    signatures = {path: near_duplicates.signature(text) for path, text in texts.items()}
    signed = time.process_time()
    for path, found in reasons.items():
        for reason in found[:1]:
            print(f"{name}/{path}:{reason.line}: {reason.why}")
    kinds = [{reason.kind for reason in found} for found in reasons.values()]
    counts = [sum(kind in each for each in kinds) for kind in ("secret", "personal", "corrupt")]
    copies = sum(len(group) - 1 for group in near_duplicates.groups(signatures))
    units = sum(len(text.encode()) for text in texts.values()) / 5000
    times = [f"{seconds * 1000 / units:.2f}" for seconds in (screened - started, signed - screened)]
    return [name, len(texts), *counts, copies, *times]


def share(texts: list[str], changed: list[str], with_previous: bool) -> str:
    pairs = [(new, old) for new, old in zip(changed, texts, strict=True) if new != old]
    found = (screen(new, old if with_previous else None) for new, old in pairs)
    count = sum(any(reason.kind == "corrupt" for reason in reasons) for reasons in found)
    return f"{count}/{len(pairs)}"


def main() -> None:
    parser = harness.options(__doc__)
    parser.add_argument("sets", type=Path, nargs="+", help="retrieval sets or folders of documents")
    options = parser.parse_args()
    harness.print_baseline(options.work)
    sets = {folder.name: load(folder) for folder in options.sets}
    rows = [clean_row(name, texts) for name, texts in sets.items()]
    header = ["Set", "Documents", "Secret", "Personal", "Corrupt", "Duplicates"]
    harness.print_table([*header, "Screening, CPU ms per 5 kB", "Signature"], rows)
    chance = random.Random(0)
    pools = [[text[:20_000] for text in texts.values()] for texts in sets.values()]
    texts = [chance.choice(pools[number % len(pools)]) for number in range(SAMPLE)]
    rewrites = {"replaced by another document": lambda text, chance: chance.choice(texts)}
    for title, changes in (("Damage", garbling.DAMAGE), ("Edit", garbling.EDITS | rewrites)):
        rows = []
        for name, change in changes.items():
            changed = [change(text, chance) for text in texts]
            rows.append([name, share(texts, changed, False), share(texts, changed, True)])
        harness.print_table([title, "Quarantined when new", "With the last version"], rows)


if __name__ == "__main__":
    main()
