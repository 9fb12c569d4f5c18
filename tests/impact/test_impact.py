"""`impact`, through the command and the Python API."""

import json
import os

import pytest
from folders import Folder
from hypothesis import given
from hypothesis import strategies as st
from manuals import CLIENT, HARMFUL, HARMLESS, NO_REFRESH, PROJECT

import truelore
from truelore.impact import diff, edits, features, model, terms, windows
from truelore.impact.diff import FileDiff
from truelore.project.project import Project


@pytest.fixture
def shop(repo):
    repo.commit(PROJECT)
    return repo


def listed(repo, *arguments):
    return repo.report("impact", *arguments)["passages"]


@pytest.mark.parametrize("name", HARMFUL)
def test_the_false_line_comes_first(shop, name):
    change, file, line = HARMFUL[name]
    first, *others = listed(shop.write(change))
    assert (first["file"], first["closest_line"]) == (file, line)
    assert first["line"] <= line <= first["end_line"]
    assert next(iter(change)) in first["reason"]
    assert all(each["score"] < first["score"] for each in others)
    assert "CHANGELOG.md" not in [each["file"] for each in others]


@pytest.mark.parametrize("name", ["line endings", "move", "indentation", "formatting"])
def test_code_that_only_moved_or_was_formatted_affects_nothing(shop, name):
    assert listed(shop.write(HARMLESS[name])) == []


def test_committed_and_uncommitted_work_count_together(shop):
    shop.git("switch", "-qc", "work")
    shop.commit(NO_REFRESH)
    assert "give --since" in shop.run("impact").out
    shop.write(HARMFUL["support"][0])
    assert listed(shop, "-k", "1")[0]["file"] == "docs/images.md"
    both = listed(shop, "--since", "main", "-k", "2")
    assert {each["file"] for each in both} == {"docs/images.md", "docs/client.md"}


def test_it_names_the_next_step_and_writes_nothing(shop):
    before = shop.write(NO_REFRESH).snapshot()
    result = shop.run("impact")
    assert "  5: The client refreshes an expired token itself" in result.out
    assert "`truelore audit --since HEAD`" in result.out
    assert (result.code, shop.snapshot()) == (0, before)


def test_a_passage_that_was_edited_too_is_marked_and_ranked_down(shop):
    before = listed(shop.write(NO_REFRESH))[0]
    shop.write({"docs/client.md": PROJECT["docs/client.md"].replace("never see", "never get")})
    after = next(each for each in listed(shop) if each["closest_line"] == 5)
    assert (before["is_edited"], after["is_edited"]) == (False, True)
    assert after["score"] < before["score"] / 2


def test_history_tells_between_two_equal_passages(repo):
    text = "# Tokens\n\nAn expired token is refreshed.\n"
    repo.commit({"a.md": text, "b.md": text, "c.md": text, "shop/client.py": CLIENT})
    for n in range(4):
        repo.commit({"b.md": text + "\n" * (n + 1), "shop/client.py": CLIENT + "\n" * (n + 1)})
    assert listed(repo.write(NO_REFRESH))[0]["file"] == "b.md"


def test_no_passage_is_longer_than_sixty_lines(repo):
    sample = "```\n" + "x\n" * 200 + "token.refresh()\n" + "y\n" * 200 + "```\n"
    repo.commit({"a.md": sample, "shop/client.py": CLIENT})
    (passage,) = listed(repo.write(NO_REFRESH))
    assert passage["line"] <= 202 <= passage["end_line"] < passage["line"] + 60


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_documents_as_windows_saves_them_give_the_same_passages(shop, encoding):
    clean = listed(shop.write(NO_REFRESH))
    saved = PROJECT["docs/client.md"].replace("\n", "\r\n").encode(encoding)
    shop.write({"docs/client.md": saved}).git("commit", "-q", "--amend", "-m", "x", "docs")
    assert listed(shop) == clean


@pytest.mark.parametrize("name", ['a "b"\\c.py', "tab\tand é.py", "a b/c.py", "*.py", "-x.py"])
def test_any_file_name_is_read(repo, name):
    repo.commit({name: CLIENT, "a.md": PROJECT["docs/client.md"]})
    repo.write({name: NO_REFRESH["shop/client.py"]})
    assert name in listed(repo)[0]["reason"]


def test_the_users_diff_settings_change_nothing(shop):
    clean = listed(shop.write(NO_REFRESH))
    for name, value in {
        "noprefix": "true",
        "suppressBlankEmpty": "true",
        "external": "false",
    }.items():
        shop.git("config", f"diff.{name}", value)
    shop.git("config", "color.ui", "always")
    assert listed(shop) == clean


def test_what_was_not_read_is_named(shop):
    shop.commit({"old.py": "x = 1\n", "bad.md": b"\x00\x01\x02" * 50})
    shop.write({"old.py": "x = 2\n" * 200_000, "new.py": "y = 2\n" * 200_000, **NO_REFRESH})
    report = shop.report("impact")
    assert report["passages"][0]["file"] == "docs/client.md"
    assert "2 changed files, such as new.py" in report["notices"][0]
    assert "Not read: bad.md" in report["notices"][1]


def test_an_old_version_that_the_clone_lacks_stops_nothing(shop):
    blob = shop.git("rev-parse", "HEAD:shop/maths.py")
    shop.commit(NO_REFRESH | HARMLESS["undescribed"])
    os.unlink(shop.path / ".git/objects" / blob[:2] / blob[2:])
    report = shop.report("impact", "--since", "HEAD~1")
    assert report["passages"][0]["file"] == "docs/client.md"
    assert "shop/maths.py" in report["notices"][0]


def test_before_the_first_commit_all_code_is_new(repo):
    assert repo.write(PROJECT).report("impact")["files"] == 5


def test_errors_name_their_cause(shop, folder):
    assert "no git history" in folder.run("impact").err
    assert "no such branch" in shop.run("impact", "--since", "nowhere").err
    assert "from 1 to 1,000" in shop.run("impact", "-k", "1001").err


def test_an_approved_source_is_ranked_and_a_restricted_one_needs_its_class(shop):
    shop.commit({"internal/tokens.md": "# Tokens\n\nAn expired token is refreshed.\n"})
    shop.report("source", "add", "docs")
    shop.report("source", "add", "internal", "--access", "staff")
    shop.commit()
    files = [each["file"] for each in listed(shop.write(NO_REFRESH))]
    assert (files[0], "internal/tokens.md" in files) == ("docs/client.md", False)
    assert "internal/tokens.md" in [each["file"] for each in listed(shop, "--access", "staff")]


def test_the_api_gives_what_the_command_gives(shop):
    with truelore.Knowledge(shop.write(NO_REFRESH).path) as knowledge:
        found = knowledge.impact(limit=2)
    assert isinstance(found[0], truelore.AffectedPassage)
    assert [each.as_json() for each in found] == listed(shop, "-k", "2")


def test_every_feature_has_a_weight():
    with open(model.WEIGHTS_PATH) as file:
        assert list(json.load(file)) == [*features.FEATURES, "bias"]


@pytest.mark.parametrize(
    ("lines", "is_rename"),
    [
        (["-total = 1", "+amount = 1", "-show(total)", "+show(amount)"], True),
        (["-http.get(a)", "+http.post(a)", "-http.get(b)", "+http.post(b)"], False),
        (["-a = True", "+a = False", "-b = True", "+b = False"], False),
        (["-show(total)", "+show(amount)"], False),
    ],
)
def test_a_rename_is_told_from_a_change_of_behaviour(lines, is_rename):
    ((edit,),) = edits.by_file([FileDiff("a.py", lines)])
    assert edit.is_rename == is_rename


LINES = st.lists(st.text("ab _-+@\\\té(1", max_size=8), max_size=12)


def test_a_diff_holds_both_versions_whole(repo):
    repo.commit({"a.py": ""})

    @given(LINES, LINES)
    def holds(old, new):
        old, new = (["start", *(line.rstrip() for line in each)] for each in (old, new))
        repo.write({"a.py": "\n".join(old) + "\n"}).git("add", "a.py")
        base = repo.git("write-tree")
        repo.write({"a.py": "\n".join(new) + "\n"})
        with Project(repo.path) as project:
            found = diff.since(project, base).code
        lines = found[0].lines if found else [f" {line}" for line in old]
        assert [line[1:] for line in lines if line[0] != "+"] == old
        assert [line[1:] for line in lines if line[0] != "-"] == new

    holds()


@given(st.lists(st.tuples(st.sampled_from(" +-"), st.text(max_size=12)), max_size=20))
def test_any_diff_gives_terms_with_weights_up_to_one(lines):
    change = terms.of_change([FileDiff("a.py", list(map("".join, lines)))])
    assert all(0 < each.weight <= 1 for role in change.by_role.values() for each in role.values())


@given(st.lists(st.tuples(st.integers(1, 50), st.floats(0, 1)), max_size=12))
def test_runs_cover_each_passage_once_and_stay_short(sizes):
    places, line = [], 1
    for position, (length, _) in enumerate(sizes):
        places.append(windows.Place("a.md", position, line, line + length - 1, length * 20))
        line += length
    runs = list(windows.best_runs(places, [probability for _, probability in sizes]))
    assert sorted(index for run in runs for index in run) == list(range(len(places)))
    assert all(places[run[-1]].end_line - places[run[0]].line < 60 for run in runs)


def test_a_renamed_or_deleted_file_finds_the_page_that_is_named_after_it(shop):
    shop.commit({"docs/maths.md": "# Maths\n\nImport the helpers from `shop.maths`.\n"})
    for other in ({}, {"shop/sums.py": PROJECT["shop/maths.py"]}):
        first = listed(shop.write({"shop/maths.py": "", **other}).write({"shop/maths.py": None}))[0]
        assert (first["file"], "deleted shop/maths.py" in first["reason"]) == (
            "docs/maths.md",
            True,
        )


def test_a_folder_without_documents_is_no_all_clear(shop):
    assert "no current documents" in Folder(shop.write(NO_REFRESH).path / "shop").run("impact").err


@pytest.mark.parametrize(
    ("written", "said"),
    [("`parcel_weight`", "`parcel_weight`"), ("parcel weight", '"parcel weight"')],
)
def test_the_reason_quotes_a_name_as_the_passage_has_it(repo, written, said):
    repo.commit({"a.md": f"# Fees\n\nThe {written} is in grams.\n", "a.py": "ParcelWeight = int\n"})
    (first,) = listed(repo.write({"a.py": "ParcelWeight = float\n"}))
    assert said in first["reason"] and "ParcelWeight" not in first["reason"]


def test_the_summary_says_when_no_passage_stands_out(shop):
    shop.write({"tests/test_colours.py": "def test_darken(client):\n    assert darken(2) == 1\n"})
    assert "None stands out" in shop.run("impact").out
    shop.write(NO_REFRESH)
    assert "not a verdict" in shop.run("impact").out
