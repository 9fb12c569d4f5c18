"""`--since` verifies only what a change may have affected, and misses nothing by it."""

import pytest
import test_flags
import test_options
import test_samples
import test_stated_values

from truelore.verify.last_check import MIN_CLAIMS

FILLER = {
    "docs/filler.md": "".join(f"Use `filler_{n}()`.\n\n" for n in range(MIN_CLAIMS)) + "[a](no.md)",
    "filler.py": "".join(f"def filler_{n}(): ...\n" for n in range(MIN_CLAIMS)),
}
CALL = test_samples.fenced("python", "from shop import Cart\n\nCart(1).total()")
CART = "class Base:\n    def total(self): ...\n\nclass Cart(Base):\n    def __init__(\n        self,\n        size,\n    ): ...\n"  # fmt: skip  # noqa: E501


def _changes():
    for name, (path, source, old, new, text) in test_stated_values.CASES.items():
        yield name, text, {path: source.replace("VALUE", old)}, {path: source.replace("VALUE", new)}
    for name, (path, source, sample) in test_samples.MEMBERS.items():
        before, after = ({path: source.replace("NAME", each)} for each in ("total", "amount"))
        yield name, test_samples.fenced(name, sample), before | test_samples.MANIFESTS, after
    for path, source in test_flags.PARSERS.items():
        before = {path: source, **test_flags.PROGRAM}
        yield path, test_flags.README, before, {path: source.replace("dry", "trial")}
    for path, source in test_options.SETS.items():
        after = {path: test_options.without_color(source)}
        yield path, test_options.LISTS["series"], {path: source}, after
    path = "shop/__init__.py"
    yield "parent", CALL, {path: CART}, {path: CART.replace("(Base)", "")}
    yield "parameter", CALL, {path: CART}, {path: CART.replace("size,", "size,\n        owner,")}
    yield "file", "See [it](a.py).", {"a.py": "x = 1\n"}, {"a.py": None}
    yield "heading", "See [it](a.md#night-boats).", {"a.md": "# Night boats\n"}, {"a.md": "# Day\n"}
    yield "task", "Run `make ship`.", {"Makefile": "ship:\n\tgo\n"}, {"Makefile": "send:\n\tgo\n"}
    versions = [{"go.mod": f"module a\n\ngo 1.{minor}\n"} for minor in (21, 23)]
    yield "minimum", "Requires Go 1.21 or later.", *versions


@pytest.mark.parametrize(
    ("text", "before", "after"), [pytest.param(*rest, id=name) for name, *rest in _changes()]
)
def test_it_finds_what_a_whole_check_finds_from_a_few_claims(repo, text, before, after):
    repo.commit({**FILLER, **before, "README.md": f"# Shop\n\n{text}\n"})
    assert repo.broken() == ["no.md"]
    repo.write(after)
    since = repo.report("check", "--since", "HEAD", code=1)
    assert since["claims"] < 20
    assert since["older"] == 1
    whole = repo.report("check", code=1)
    assert whole["claims"] > MIN_CLAIMS
    assert since["findings"] == [each for each in whole["findings"] if each["text"] != "no.md"]


def test_older_findings_are_counted_as_they_come_and_go(repo):
    def older():
        return repo.report("check", "--since", "HEAD")["older"]

    repo.commit(FILLER)
    assert older() == 1
    repo.commit({"filler.py": FILLER["filler.py"].replace("def filler_7(): ...\n", "")})
    assert older() == 2
    repo.commit({"docs/no.md": "# Here\n"})
    assert older() == 1
    repo.commit({"filler.py": FILLER["filler.py"]})
    assert older() == 0
