"""Measure the secret scanner with sync's own decision: forms that are held, and false holds.

A form is {"kind", "path", "text"}. Its text may hold {{password}}, {{uuid}}, and {{alnum:N}},
{{hex:N}}, {{base64:N}}, {{upper:N}} or {{digits:N}}, which are filled with seeded random values.
"""

import json
import random
import re
import string
import time
import uuid
from collections import Counter
from pathlib import Path

import harness

from truelore.sync.hold_back import secret_in

_ALNUM = string.ascii_letters + string.digits
_ALPHABETS = {
    "alnum": _ALNUM,
    "hex": "0123456789abcdef",
    "base64": _ALNUM + "+/",
    "upper": string.ascii_uppercase + string.digits,
    "digits": string.digits,
}
_PLACEHOLDER = re.compile(r"\{\{(password|uuid|(?:alnum|hex|base64|upper|digits):\d+)\}\}")
_SYMBOLS = "!@#$%^&*_-"
_WORDS = """
    amber autumn badger bridge castle coffee copper deploy dragon falcon forest garden harbour
    lemon marble monkey night orange otter pepper purple river rocket silver spring staging summer
    sunset tiger velvet walnut welcome winter yellow
    """.split()


def _generated_password(chance: random.Random) -> str:
    characters = chance.choices(_ALNUM, k=chance.randint(10, 20))
    if chance.random() < 0.5:
        characters[chance.randrange(len(characters))] = chance.choice(_SYMBOLS)
    return "".join(characters)


def _chosen_password(chance: random.Random) -> str:
    while True:
        words = chance.sample(_WORDS, chance.randint(1, 2))
        if chance.random() < 0.7:
            words = [word.capitalize() for word in words]
        stem = chance.choice(["", "", "", "-", "_"]).join(words)
        if chance.random() < 0.2:
            stem = stem.translate(str.maketrans("eo", "30"))
        number = chance.choice([chance.randint(1, 99), chance.randint(1970, 2030), 123])
        symbol = chance.choice(_SYMBOLS) if chance.random() < 0.5 else ""
        password = chance.choice([f"{stem}{number}{symbol}", f"{stem}{symbol}{number}"])
        if 10 <= len(password) <= 20:
            return password


def filled(text: str, chance: random.Random) -> str:
    def value(match: re.Match[str]) -> str:
        kind, _, length = match[1].partition(":")
        if kind == "password":
            return chance.choice([_generated_password, _chosen_password])(chance)
        if kind == "uuid":
            return str(uuid.UUID(int=chance.getrandbits(128), version=4))
        return "".join(chance.choices(_ALPHABETS[kind], k=int(length)))

    return _PLACEHOLDER.sub(value, text)


def measure_forms(file: Path, fillings: int, seed: int) -> None:
    chance, tried, held = random.Random(seed), Counter[str](), Counter[str]()
    for form in json.loads(file.read_bytes()):
        texts = [filled(form["text"], chance) for _ in range(fillings)]
        missed = [text for text in texts if not secret_in(form["path"], text.encode())]
        if missed:
            print(f"missed {len(missed)}/{fillings}: {form['kind']}, {form['path']}: {missed[0]!r}")
        tried[form["kind"]] += fillings
        held[form["kind"]] += fillings - len(missed)
    tried["all"], held["all"] = tried.total(), held.total()
    rows = [[kind, count, held[kind], f"{held[kind] / count:.1%}"] for kind, count in tried.items()]
    harness.print_table(["Kind", "Filled forms", "Held", "Share"], rows)


def measure_folder(folder: Path) -> list[object]:
    files = [p for p in sorted(folder.rglob("*")) if p.is_file() and ".git" not in p.parts]
    holds, size, seconds = 0, 0, 0.0
    for file in files:
        data, started = file.read_bytes(), time.process_time()
        objection = secret_in(file.relative_to(folder).as_posix(), data)
        seconds, size = seconds + time.process_time() - started, size + len(data)
        if objection:
            holds += 1
            print(f"held: {file}:{objection.line or 1}")
    rate, speed = 1000 * holds / max(1, len(files)), seconds * 1e9 / max(1, size)
    return [folder.name, len(files), holds, f"{rate:.2f}", f"{speed:.0f}"]


def main() -> None:
    parser = harness.options(__doc__)
    parser.add_argument("folders", type=Path, nargs="*", help="folders of real documents")
    default = Path(__file__).with_name("credential_forms.json")
    parser.add_argument("--forms", type=Path, default=default, help="the forms, as a JSON list")
    parser.add_argument("--fillings", type=int, default=20, help="how often each form is filled")
    parser.add_argument("--seed", type=int, default=0)
    options = parser.parse_args()
    if options.forms.exists():
        measure_forms(options.forms, options.fillings, options.seed)
    else:
        print(f"No forms were tried: {options.forms} does not exist. Give a file with --forms.")
    if rows := list(map(measure_folder, options.folders)):
        harness.print_table(["Folder", "Files", "Held", "Per 1,000", "CPU ms per MB"], rows)


if __name__ == "__main__":
    main()
