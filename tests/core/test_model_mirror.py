"""Downloading a model from a mirror of Hugging Face."""

from base64 import b64encode
from hashlib import sha256

import pytest
from sites import Reply, Site, redirect

from truelore.models import download, embedding
from truelore.models.download import Model, ModelError
from truelore.system import http

MODEL = Model("a/b", "1", {"file": (7, sha256(b"weights").hexdigest())})
PATH = "/a/b/resolve/1/file"


@pytest.fixture
def mirror(monkeypatch):
    with Site({PATH: b"weights"}) as site:
        monkeypatch.setenv("HF_ENDPOINT", site.address)
        monkeypatch.setenv("HF_TOKEN", "made-up")
        monkeypatch.delenv("HF_HUB_DISABLE_IMPLICIT_TOKEN", raising=False)
        yield site


def credentials(site):
    return [request.headers.get("Authorization") for request in site.requests]


def failure():
    with pytest.raises(ModelError) as caught:
        MODEL.download()
    assert not MODEL.is_installed()
    return str(caught.value)


@pytest.mark.parametrize(
    ("user", "sent"),
    [("", "Bearer made-up"), ("ann:s%2Fcret@", f"Basic {b64encode(b'ann:s/cret').decode()}")],
)
def test_a_credential_goes_to_the_mirror_and_no_further(mirror, monkeypatch, user, sent):
    monkeypatch.setenv("HF_ENDPOINT", mirror.address.replace("//", f"//{user}"))
    with Site({"/blob": b"weights"}) as storage:
        mirror.pages = {PATH: redirect("/moved"), "/moved": redirect(storage.url("/blob"))}
        MODEL.download()
    assert MODEL.is_installed()
    assert (credentials(mirror), credentials(storage)) == ([sent, sent], [None])


def test_the_token_can_be_held_back(mirror, monkeypatch):
    monkeypatch.setenv("HF_HUB_DISABLE_IMPLICIT_TOKEN", "1")
    MODEL.download()
    assert credentials(mirror) == [None]


@pytest.mark.parametrize(
    ("address", "asked", "has_token"),
    [
        ("", "https://huggingface.co", False),
        ("http://mirror.test", "http://mirror.test", False),
        (" https://mirror.test/hub/ ", "https://mirror.test/hub", True),
    ],
)
def test_which_addresses_get_the_token(mirror, monkeypatch, address, asked, has_token):
    calls = []

    def record(url, _, headers):
        calls.append((url, "Authorization" in headers))
        return [b"weights"]

    monkeypatch.setattr(http, "download", record)
    monkeypatch.setenv("HF_ENDPOINT", address)
    MODEL.download()
    assert calls == [(asked + PATH, has_token)]


@pytest.mark.parametrize(
    ("password", "advice"),
    [("hunter", "HF_TOKEN"), ("hun@ter", "HF_TOKEN"), ("hun/ter", "URL-encoded")],
)
def test_a_password_is_never_shown(mirror, monkeypatch, password, advice):
    monkeypatch.setenv("HF_ENDPOINT", mirror.address.replace("//", f"//ann:{password}@"))
    mirror.pages[PATH] = Reply(401)
    message = failure()
    assert advice in message and "hun" not in message + embedding.announcement()
    assert download.endpoint() == mirror.address


@pytest.mark.parametrize(
    ("reply", "message"),
    [
        (Reply(200, b"wei", {"Content-Length": 7}), "cut short"),
        (lambda stream: stream.write(b"HTTP/1.0 200 OK\r\n\r\nwei"), "cut short, at 3 of 7 bytes"),
        (b"heights", "wrong checksum"),
        (b"weights and more", "wrong checksum"),
    ],
)
def test_a_cut_download_is_told_from_a_wrong_file(mirror, reply, message):
    mirror.pages[PATH] = reply
    assert message in failure()
