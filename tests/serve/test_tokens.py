import hashlib
import json
import socket

import pytest


def test_a_token_is_shown_once_and_stored_as_a_private_hash(repo):
    made = repo.run("token", "create", "Payroll-Bot", "--access", "Finance,hr", "--company", "acme")
    token, file = made.out.strip(), repo.path / ".git/truelore/tokens.json"
    record = json.loads(file.read_text())
    assert (record["version"], file.stat().st_mode & 0o777) == (1, 0o600)
    assert record["tokens"][0]["sha256"] == hashlib.sha256(token.encode()).hexdigest()
    [listed] = repo.report("token", "list")["tokens"]
    assert (listed["name"], listed["company"]) == ("payroll-bot", "acme")
    assert listed["access"] == ["finance", "hr", "public"]
    assert token[-20:] not in file.read_text() + made.err + str(listed) + repo.run("token").out
    assert repo.git("status", "--porcelain") == ""


@pytest.mark.parametrize("key", ["id", "name", "token"])
def test_revoking_frees_the_name(repo, key):
    made = repo.report("token", "create", "first")
    assert repo.run("token", "create", "first").code == 2
    assert repo.report("token", "revoke", made[key])["revoked"]
    assert repo.report("token", "create", "first")["revoked"] is None


@pytest.mark.parametrize(
    "words",
    [
        ["create"],
        ["create", "two words"],
        ["create", "first", "--company", "../other"],
        ["create", "first", "--access", "*"],
        ["revoke", "nobody"],
        ["list", "--access", "hr"],
    ],
)
def test_bad_arguments_make_no_token(repo, words):
    result = repo.run("token", *words)
    assert (result.code, result.out, result.err[:6]) == (2, "", "error:")
    assert repo.report("token")["tokens"] == []


@pytest.mark.parametrize("text", ["{", '{"version": 2}', '{"version": 1, "tokens": [{"id": 1}]}'])
def test_a_damaged_file_is_reported_and_kept(folder, monkeypatch, text):
    folder.write({"tokens.json": text})
    monkeypatch.setenv("TRUELORE_TOKENS_FILE", str(folder.path / "tokens.json"))
    for words in (["token", "create", "first"], ["serve", "--port", "0"]):
        result = folder.run(*words)
        assert result.code == 2 and "tokens.json" in result.err
    assert folder.read("tokens.json") == text


def test_tokens_made_at_once_are_all_kept(folder, tmp_path):
    place = ["--tokens", tmp_path / "shared/tokens.json"]
    runs = [folder.spawn("token", "create", f"n{number}", *place) for number in range(4)]
    assert len({run.communicate()[0] for run in runs}) == 4
    assert len(folder.report("token", "list", *place)["tokens"]) == 4


def test_a_port_in_use_is_a_clear_error(folder):
    with socket.create_server(("127.0.0.1", 0)) as taken:
        run = folder.spawn("serve", "--port", taken.getsockname()[1])
        assert "cannot listen on 127.0.0.1" in run.communicate()[1] and run.returncode == 2
