"""Pages and sitemaps, from real servers on loopback."""

import gzip
import socket
import ssl
import subprocess
import time
from contextlib import closing
from datetime import UTC, datetime

import pytest
from hypothesis import given
from hypothesis import strategies as st
from sites import Reply, Site, page, redirect, sitemap

from truelore.refresh.sources import robots, transfer, urls
from truelore.refresh.sources.base import FetchStatus, SourceSpec, Unavailable
from truelore.refresh.sources.kinds import connect, recognize
from truelore.refresh.sources.page import PageConnector
from truelore.system import http

REFUNDS = page("Refunds", "Refunds take 5 days.")
LOGIN = '<html><body><form><input name="user"><input type="password"></form></body></html>'


@pytest.fixture
def site():
    with Site() as site:
        yield site


@pytest.fixture
def other():
    with Site({"/docs/a": REFUNDS}) as site:
        yield site


@pytest.fixture
def waits(monkeypatch):
    """Record each pause, and advance the clock instead of sleeping."""
    pauses = []
    monkeypatch.setattr(robots, "sleep", pauses.append)
    monkeypatch.setattr(robots, "monotonic", lambda: time.monotonic() + sum(pauses))
    return pauses


def opened(site, path, seconds=600, **patterns):
    spec = recognize(site.url(path), ".")._replace(**patterns)
    return connect(spec, time.monotonic() + seconds)


def listed(site, path, **patterns):
    with closing(opened(site, path, **patterns)) as connector:
        return {
            url.removeprefix(site.address): version for url, version in connector.list().items()
        }


def fetched(site, answer, path="/docs/a", validator=""):
    site.pages[path] = answer
    return opened(site, path).fetch(site.url(path), validator)


def refusal(site, answer, path="/docs/a"):
    with pytest.raises(Unavailable) as raised:
        fetched(site, answer, path)
    return raised.value


def test_a_page_is_fetched_again_only_if_it_changed(site):
    first = fetched(site, REFUNDS)
    assert (first.data.decode(), first.content_type) == (REFUNDS, "text/html")
    assert site.requests[0].headers["User-Agent"].startswith("truelore/")
    assert fetched(site, REFUNDS, validator=first.validator) is FetchStatus.UNCHANGED
    assert b"7 days" in fetched(site, REFUNDS.replace("5", "7"), validator=first.validator).data
    assert listed(site, "/docs/a") == {"/docs/a": ""}


def test_a_date_is_a_validator_unless_it_is_the_present_second(site):
    date = "Mon, 02 Mar 2026 10:00:00 GMT"
    first = fetched(site, Reply(200, REFUNDS, {"Last-Modified": date}))
    assert fetched(site, Reply(304), validator=first.validator) is FetchStatus.UNCHANGED
    assert site.requests[-1].headers["If-Modified-Since"] == date
    assert fetched(site, Reply(200, REFUNDS, {"Last-Modified": date, "Date": date})).validator == ""


@pytest.mark.parametrize("status", [404, 410])
def test_404_and_410_are_deletions(site, status):
    assert fetched(site, Reply(status)) is FetchStatus.GONE


@pytest.mark.parametrize("status", [204, 206, 304, 400, 401, 403, 408, 429, 451, 500, 502, 503])
def test_other_statuses_are_not_deletions(site, status):
    error = refusal(site, Reply(status))
    assert f"HTTP {status}" in str(error)
    assert (error.retry_after is not None) == (status in (408, 429) or status >= 500)


@pytest.mark.parametrize(
    ("body", "cause"),
    [
        (LOGIN, "login"),
        (page("Sign in - Wiki", '<a href="/sso">Continue with single sign-on</a>'), "login"),
        (page("Wiki", "Please log in to continue."), "login"),
        (page("Access denied"), "login"),
        (page("Just a moment...", "Enable JavaScript and cookies to continue"), "challenge"),
        (page("Page not found | Docs", "Try the search."), "not found"),
        (page("Docs", "Sorry, the page you are looking for has moved."), "not found"),
        (page("503 Service Unavailable"), "error"),
        (page("Docs", "We are down for maintenance."), "error"),
        ('<meta http-equiv="Refresh" content="99; url=/new"><p>Redirecting</p>', "forwards"),
        ("Not Found", "not found"),
        (" \n", "empty"),
    ],
)
def test_a_soft_error_is_unavailable(site, body, cause):
    assert cause in str(refusal(site, body))


@pytest.mark.parametrize(
    "body",
    [
        page("Sign in", "Staff sign in with their badge number, which the front desk issues."),
        page("404 Not Found", "A server sends this status when it has no such resource. " * 15),
        page("Maintenance", "The database is patched on Sundays."),
        page("Errors", "The API answers 404 if the order does not exist."),
        REFUNDS.replace("<nav>", '<nav><form><input type="password"></form>').replace(
            "5 days.", "5 days, and go to the card that paid."
        ),
    ],
)
def test_a_page_about_logins_or_errors_is_not_a_soft_error(site, body):
    assert fetched(site, body).data == body.encode()


def test_a_web_page_in_place_of_a_pdf(site):
    answer = Reply(200, page("Welcome", "Hello."), {"Content-Type": "text/html"})
    assert "in place of the file" in str(refusal(site, answer, "/terms.pdf"))


def raw(data):
    return lambda stream: stream.write(data)


@pytest.mark.parametrize(
    "answer",
    [
        Reply(200, REFUNDS, {"Content-Length": 9000}),
        Reply(200, gzip.compress(REFUNDS.encode())[:-20], {"Content-Encoding": "gzip"}),
        raw(b"HTTP/1.1 200 OK\r\nTransfer-Encoding: chunked\r\n\r\n5\r\nhello\r\n"),
        raw(b"HTTP/1.0 200 OK\r\n\r\n<html><body><p>Refunds take"),
        raw(b"nonsense\r\n"),
        raw(b""),
    ],
)
def test_a_truncated_response_can_be_retried(site, answer):
    error = refusal(site, answer)
    assert "cut short" in str(error)
    assert error.retry_after


@pytest.mark.parametrize("start", [b"HTTP/1.1 200 OK\r\nX-Slow: ", b"HTTP/1.1 200 OK\r\n\r\n"])
def test_a_slow_drip_meets_the_time_limit(site, monkeypatch, start):
    def drip(stream):
        stream.write(start)
        for _ in range(500):
            stream.write(b"x")
            time.sleep(0.02)

    connector = opened(site, "/a")
    connector.list()
    site.pages["/a"] = drip
    monkeypatch.setattr(transfer, "TOTAL_SECONDS", 0.3)
    with pytest.raises(Unavailable, match="timed out"):
        connector.fetch(site.url("/a"))


def test_size_is_limited_before_and_after_unpacking(site, monkeypatch):
    monkeypatch.setattr(transfer, "MAX_BYTES", 10_000)
    packed = {"Content-Encoding": "gzip"}
    assert fetched(site, Reply(200, gzip.compress(b"Hello"), packed)).data == b"Hello"
    for answer in (
        Reply(200, b"", {"Content-Length": 10**12}),
        Reply(200, gzip.compress(b" " * 10**6), packed),
        raw(b"HTTP/1.0 200 OK\r\n\r\n" + b"x" * 10**5),
    ):
        error = refusal(site, answer)
        assert "larger than" in str(error)
        assert error.retry_after is None


def test_nothing_is_asked_after_the_deadline(site):
    with pytest.raises(Unavailable, match="time ran out"):
        opened(site, "/a", seconds=-1).list()
    assert site.requests == []


@pytest.fixture
def secure(tmp_path, monkeypatch):
    key, certificate = tmp_path / "key.pem", tmp_path / "certificate.pem"
    making = "openssl req -x509 -nodes -newkey rsa:2048 -subj /CN=test -days 2 -addext"
    files = ["subjectAltName=IP:127.0.0.1", "-keyout", key, "-out", certificate]
    subprocess.run([*making.split(), *files], check=True, capture_output=True)
    tls = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    tls.load_cert_chain(certificate, key)
    monkeypatch.setenv("SSL_CERT_FILE", str(certificate))
    http._tls.cache_clear()
    with Site(tls=tls) as site:
        yield site
    http._tls.cache_clear()


def test_a_certificate_is_checked(secure, monkeypatch):
    assert fetched(secure, REFUNDS).data == REFUNDS.encode()
    monkeypatch.delenv("SSL_CERT_FILE")
    http._tls.cache_clear()
    assert "certificate" in str(refusal(secure, REFUNDS))


@pytest.mark.parametrize(
    ("start", "paths"),
    [
        ("/docs/a", ["/docs/a"]),
        ("/docs/", ["/docs/", "/docs/a", "/docs/b"]),
        ("/docs/sitemap.xml", ["/docs/a"]),
    ],
)
def test_a_site_that_moves_to_https_keeps_its_names(secure, start, paths):
    secure.pages |= {
        "/docs/": page("Manual", "Start here.", ["a", secure.url("/docs/b"), secure.url("/c")]),
        "/docs/sitemap.xml": sitemap({secure.url("/docs/a"): "", secure.url("/c"): ""}),
        **dict.fromkeys(["/docs/a", "/docs/b", "/c"], REFUNDS),
    }
    plain = secure.address.replace("https", "http")
    with closing(connect(recognize(plain + start, "."), time.monotonic() + 60)) as connector:
        assert sorted(connector.list()) == [plain + path for path in paths]
        first = connector.fetch(f"{plain}/docs/a")
        assert first.data == REFUNDS.encode()
    with closing(connect(recognize(plain + start, "."), time.monotonic() + 60)) as connector:
        assert connector.fetch(f"{plain}/docs/a", first.validator) is FetchStatus.UNCHANGED
    assert "/c" not in secure.asked()


def test_a_redirect_from_https_to_http_is_refused(secure):
    plain = secure.url("/docs/a").replace("https", "http")
    assert "out of the approved scope" in str(refusal(secure, redirect(plain, 301)))


def test_robots_txt_is_obeyed_for_redirects_too(site):
    site.pages["/robots.txt"] = "User-agent: *\nAllow: /\n\nUser-agent: truelore\nDisallow: /*hid\n"
    assert "robots.txt forbids" in str(refusal(site, REFUNDS, "/docs/hidden"))
    assert "robots.txt forbids" in str(refusal(site, redirect("/docs/a/hidden")))
    assert site.asked() == ["/docs/a"]


def test_robots_txt_is_followed_to_another_host_and_rules_the_first(site, other):
    site.pages["/robots.txt"] = redirect(other.url("/1"), 301)
    other.pages |= {f"/{hop}": redirect(f"/{hop + 1}") for hop in range(1, 5)}
    other.pages["/5"] = "User-agent: *\nDisallow: /docs/hidden\n"
    assert fetched(site, REFUNDS).data == REFUNDS.encode()
    assert "robots.txt forbids" in str(refusal(site, REFUNDS, "/docs/hidden"))
    assert "approved scope" in str(refusal(site, redirect(other.url("/docs/a"))))
    assert set(other.asked()) == {"/1", "/2", "/3", "/4", "/5"}


@pytest.mark.parametrize(
    ("answer", "cause"), [(Reply(503), "HTTP 503"), (redirect("/robots.txt"), "without end")]
)
def test_nothing_is_fetched_if_the_other_hosts_robots_txt_fails(site, other, answer, cause):
    site.pages["/robots.txt"] = redirect(other.url("/robots.txt"))
    other.pages["/robots.txt"] = answer
    assert cause in str(refusal(site, REFUNDS))
    assert site.asked() == []


def test_a_remote_sites_robots_txt_does_not_lead_to_this_machine(site, other, monkeypatch):
    resolve = socket.getaddrinfo
    monkeypatch.setattr(socket, "getaddrinfo", lambda _, *rest: resolve("127.0.0.1", *rest))
    monkeypatch.setenv("no_proxy", "*")
    site.address = site.address.replace("127.0.0.1", "docs.test")
    site.pages["/robots.txt"] = redirect(other.url("/robots.txt"))
    assert "approved scope" in str(refusal(site, REFUNDS))
    assert (len(site.requests), other.requests) == (1, [])


@pytest.mark.parametrize("status", [429, 500, 503])
def test_nothing_is_fetched_if_robots_txt_fails(site, status):
    site.pages["/robots.txt"] = Reply(status)
    assert "robots.txt" in str(refusal(site, REFUNDS))
    assert site.asked() == []


def test_sources_on_one_host_share_its_crawl_delay(site, waits):
    site.pages |= {"/robots.txt": "User-agent: *\nCrawl-delay: 30\n", "/a": REFUNDS, "/b": REFUNDS}
    deadline = time.monotonic() + 600
    for url in map(site.url, ("/a", "/b")):
        connect(SourceSpec("page", url), deadline).fetch(url)
    assert waits == pytest.approx([30, 30], abs=5)
    assert len(site.requests) == 3


@pytest.mark.parametrize(
    "headers",
    [
        {"Retry-After": "40"},
        {"Retry-After": "Mon, 02 Mar 2026 10:00:40 GMT", "Date": "Mon, 02 Mar 2026 10:00:00 GMT"},
    ],
)
def test_retry_after_is_reported_and_kept(site, waits, headers):
    site.pages["/a"] = [Reply(429, headers=headers), REFUNDS]
    connector = opened(site, "/a")
    with pytest.raises(Unavailable) as raised:
        connector.fetch(site.url("/a"))
    assert (raised.value.retry_after, waits) == (40, [])
    assert connector.fetch(site.url("/a")).data
    assert waits == pytest.approx([40], abs=5)


def test_a_long_pause_ends_the_visit(site, waits):
    site.pages["/a"] = [Reply(503, headers={"Retry-After": "86400"}), REFUNDS]
    connector = opened(site, "/a")
    for _ in range(2):
        with pytest.raises(Unavailable, match="pause") as raised:
            connector.fetch(site.url("/a"))
        assert raised.value.retry_after is None
    assert (site.asked(), waits) == (["/a"], [])


def test_a_failing_host_is_left_alone(site):
    site.pages["/a"] = Reply(503)
    connector = opened(site, "/a")
    for _ in range(robots.MAX_FAILURES + 5):
        with pytest.raises(Unavailable):
            connector.fetch(site.url("/a"))
    assert len(site.asked()) == robots.MAX_FAILURES


OUTSIDE = [
    "/private",
    "/docs-old/a",
    "/docs/../private",
    "/docs/%2e%2E/private",
    "/docs/..%2fprivate",
    "/docs/%252e%252e/private",
    "/docs/..%5cprivate",
    "/docs/..;/private",
    "/docs/drafts/a",
    "/docs//drafts/a",
    "/docs/%64rafts/a",
]


def test_nothing_leads_out_of_the_scope(site, other):
    elsewhere = [other.url("/docs/a"), other.url("/docs/a").replace("//", f"//{site.address[7:]}@")]
    targets = [*map(site.url, OUTSIDE), *elsewhere, elsewhere[0].replace("http", "https")]
    hops = {f"/docs/hop{n}": redirect(target) for n, target in enumerate(targets)}
    site.pages |= hops | {
        "/docs/": page("Docs", "Start here.", [*targets, *hops]),
        "/docs/sitemap.xml": sitemap(dict.fromkeys([*targets, *map(site.url, hops)], "")),
    }
    for start in ("/docs/", "/docs/sitemap.xml"):
        with closing(opened(site, start, exclude=("/drafts/",))) as connector:
            names = set(connector.list()) - {site.url("/docs/")}
            assert names == set(map(site.url, hops))
            for name in [*names, *targets]:
                with pytest.raises(Unavailable, match="approved scope"):
                    connector.fetch(name)
    assert set(site.asked()) == {"/docs/", "/docs/sitemap.xml", *hops}
    assert other.requests == []


def test_a_sitemap_index_does_not_lead_out_either(site, other):
    site.pages["/sitemap.xml"] = sitemap({other.url("/sitemap.xml"): ""}, "sitemap")
    with pytest.raises(Unavailable, match="no approved page"):
        listed(site, "/sitemap.xml")
    assert other.requests == []


def test_redirects_inside_the_scope(site):
    site.pages["/docs/a/"] = REFUNDS
    first = fetched(site, redirect("/docs/a/", 301))
    assert (
        fetched(site, redirect("/docs/a/", 301), validator=first.validator) is FetchStatus.UNCHANGED
    )
    site.pages |= {f"/docs/a/{hop}": redirect(f"/docs/a/{hop + 1}") for hop in range(11)}
    assert "more than 10 times" in str(refusal(site, redirect("/docs/a/0")))
    assert "login page" in str(refusal(site, redirect("/docs/a/login?next=a")))
    assert "missing" in str(refusal(site, redirect("/docs/a/closed")))


def refreshing(content, body=""):
    return f'<html><head><META HTTP-EQUIV="Refresh" content="{content}"></head><body>{body}</html>'


FORWARDS = [
    *(lambda to, status=status: redirect(to, status) for status in (300, 301, 302, 303, 307, 308)),
    lambda to: Reply(200, "<p>One moment.", {"Refresh": f"0; url={to}"}),
    lambda to: refreshing(f"0;URL='{to}'"),
    lambda to: refreshing(f"5, {to}", "What stood here before. " * 1000),
    lambda to: f'<noscript><meta http-equiv=refresh content="1; url={to}"></noscript>Redirecting',
    lambda to: f'<script>window.location.replace("{to}" + window.location.hash)</script>',
    lambda to: f"<title>Redirect</title><body onload=\"location.href = '{to}'\">Please wait.",
    lambda to: f'<script>var redirects = {{"":"{to}"}}; location.replace(redirects[""])</script>',
    lambda to: f'<link rel=canonical href="{to}"><script>location = next()</script>It has moved.',
]


@pytest.mark.parametrize("forward", FORWARDS)
def test_every_kind_of_redirect_is_followed_in_scope_and_named_otherwise(site, other, forward):
    site.pages |= {
        "/docs/": forward("3.1/"),
        "/docs/3.1/": page("Manual", "Start here.", ["a", "away", "ping"]),
        "/docs/3.1/a": REFUNDS,
        "/docs/3.1/away": forward(other.url("/docs/a?token=1")),
        "/docs/3.1/ping": forward("pong"),
        "/docs/3.1/pong": forward("ping"),
    }
    with closing(opened(site, "/docs/")) as connector:
        assert site.url("/docs/3.1/a") in connector.list()
        assert b"Start here" in connector.fetch(site.url("/docs/")).data
        with pytest.raises(Unavailable, match=f"approved scope, to {other.url('/docs/a')}$"):
            connector.fetch(site.url("/docs/3.1/away"))
        with pytest.raises(Unavailable, match=r"loop: \S+/ping to \S+/pong to \S+/ping$"):
            connector.fetch(site.url("/docs/3.1/ping"))
    assert other.requests == []


@pytest.mark.parametrize(
    "extra",
    [
        '<meta http-equiv="refresh" content="10">',
        '<meta http-equiv="refresh" content="10; url=a">',
        '<meta http-equiv="refresh" content="900; url=/logout">',
        '<noscript><meta http-equiv="refresh" content="0; url=/no-scripts"></noscript>',
        '<script>function home() { location.href = "/" }</script>',
    ],
)
def test_a_page_that_only_may_leave_is_a_document(site, extra):
    body = page("Refunds", "Refunds take 5 days. " * 10).replace("<title>", f"{extra}<title>")
    assert fetched(site, body).data == body.encode()


def test_a_page_that_moved_is_listed_once_under_its_new_name(site):
    site.pages |= {
        "/docs/": page("Docs", '<iframe src="framed"></iframe>', ["old", "older"]),
        "/docs/old": refreshing("0; url=café"),
        "/docs/older": redirect("café".encode().decode("latin-1"), 301),
        "/docs/caf%C3%A9": REFUNDS,
        "/docs/framed": REFUNDS,
    }
    assert set(listed(site, "/docs/")) == {"/docs/", "/docs/caf%C3%A9", "/docs/framed"}


@pytest.mark.parametrize(
    ("start", "target"), [("/a.html", "/a"), ("/a.html", "/a/"), ("/a/index.html", "/a/")]
)
def test_a_single_page_may_change_its_ending(site, start, target):
    site.pages[target] = REFUNDS
    assert fetched(site, redirect(target, 308), start).data == REFUNDS.encode()
    assert "approved scope" in str(refusal(site, redirect("/b"), start))


@given(st.lists(st.sampled_from([*"/./\\;?#a", "..", "%2e", "%2F", "%25", "é", " ", "docs"])))
def test_a_url_in_scope_is_normalised_and_has_no_traversal(pieces):
    url = urls.normalize("https://Docs.invalid:443/docs/" + "".join(pieces))
    if url and PageConnector(SourceSpec("page", "https://docs.invalid/docs/")).contains(url):
        assert urls.normalize(url) == url
        assert url.startswith("https://docs.invalid/docs/")
        assert ".." not in url.partition("?")[0].replace("%2F", "/").split("/")


def test_a_sitemap_index(site):
    today = datetime.now(UTC).date().isoformat()
    dates = {"/a": "2020-03-02", "/b": today, "/c": f"{today}T00:00:01Z", "/d.png": "", "/e": "?"}
    packed = gzip.compress(sitemap({site.url(path): day for path, day in dates.items()}).encode())
    parts = map(site.url, ["/one.xml.gz", "/two.txt", "/sitemap.xml"])
    site.pages |= {
        "/sitemap.xml": "\ufeff\n" + sitemap(dict.fromkeys(parts, ""), "sitemap"),
        "/one.xml.gz": packed,
        "/two.txt": site.url("/f\n"),
    }
    expected = {"/a": "2020-03-02", "/b": "", "/c": dates["/c"], "/e": "", "/f": ""}
    assert listed(site, "/sitemap.xml") == expected
    site.requests.clear()
    assert listed(site, "/sitemap.xml") == expected
    assert len(site.asked(304)) == len(site.asked()) == 3
    site.pages["/two.txt"] = Reply(500)
    connector = opened(site, "/sitemap.xml")
    assert site.url("/f") not in connector.list()
    assert site.url("/f").startswith(tuple(connector.unlisted))


@pytest.mark.parametrize(
    "answer",
    [
        Reply(404),
        Reply(500),
        "",
        sitemap({}),
        LOGIN,
        REFUNDS,
        "<urlset><url><loc>/a</loc></url><url><loc>",
        '<!DOCTYPE urlset [<!ENTITY a "/a">]><urlset><url><loc>&a;</loc></url></urlset>',
        "<urlset>" + "<a>" * 1000,
    ],
)
def test_a_bad_sitemap_is_not_an_empty_listing(site, answer):
    site.pages["/sitemap.xml"] = answer
    with pytest.raises(Unavailable, match=r"sitemap\.xml"):
        listed(site, "/sitemap.xml")


@pytest.fixture
def manual(site):
    links = ["a", "a#top", "b/", "dead", "logo.png", "a?sort=1", "mailto:desk@example.invalid"]
    site.pages |= {
        "/docs/": page("Docs", "Start here.", links),
        "/docs/a": REFUNDS,
        "/docs/b/": page("Billing", "Invoices go out monthly.", ["../", "c.md"]),
        "/docs/b/c.md": "# Credit\n\nCredit notes need a reason.\n",
    }
    return site


def test_pages_below_a_folder_are_each_asked_for_once(manual, cache):
    with closing(opened(manual, "/docs/")) as connector:
        first = connector.list()
        bodies = {
            url.removeprefix(manual.address): connector.fetch(url).data.decode() for url in first
        }
    assert bodies == manual.pages
    assert sorted(manual.asked()) == sorted([*manual.pages, "/docs/dead"])
    manual.requests.clear()
    manual.pages["/docs/b/c.md"] += "Two people approve them.\n"
    second = listed(manual, "/docs/")
    assert [path for path in second if second[path] != first[manual.url(path)]] == ["/docs/b/c.md"]
    assert manual.asked(200) == ["/docs/b/c.md"]
    assert not any(b"Refunds" in path.read_bytes() for path in cache.rglob("*") if path.is_file())
    assert list(listed(manual, "/docs/", include=("*.md",))) == ["/docs/b/c.md"]


def test_a_lost_link_is_not_a_deletion_but_a_404_is(manual):
    before = set(listed(manual, "/docs/"))
    manual.pages["/docs/"] = page("Docs", "This page is being rewritten.")
    assert set(listed(manual, "/docs/")) == before
    del manual.pages["/docs/a"]
    assert set(listed(manual, "/docs/")) == before - {"/docs/a"}


@pytest.mark.parametrize("answer", [Reply(500), LOGIN, redirect("/docs/")])
def test_a_failing_page_hides_nothing_below_it(manual, answer):
    manual.pages["/docs/b/"] = answer
    with closing(opened(manual, "/docs/")) as connector:
        assert connector.list()[manual.url("/docs/b/")] == ""
        assert manual.url("/docs/b/c.md").startswith(tuple(connector.unlisted))
        with pytest.raises(Unavailable):
            connector.fetch(manual.url("/docs/b/"))
    assert manual.asked().count("/docs/b/") == 1


def test_a_crawl_is_bounded_and_needs_its_first_page(manual, monkeypatch, cache):
    listed(manual, "/docs/")
    (listing,) = (cache / "listings").iterdir()
    listing.write_bytes(b"damaged" * 1000)
    assert len(listed(manual, "/docs/")) == 4
    monkeypatch.setattr("truelore.refresh.sources.page.MAX_PAGES", 2)
    with pytest.raises(Unavailable, match="more than 2 pages"):
        listed(manual, "/docs/")
    del manual.pages["/docs/"]
    with pytest.raises(Unavailable, match="was not found"):
        listed(manual, "/docs/")


@pytest.fixture
def slashless(site):
    """A site that drops each closing slash, as Next.js does by default."""
    links = ["docs/a", "/docs/guide/", "/docs/index.html", "/docs", "/pricing"]
    site.pages |= {
        "/docs": page("Docs", "Start here.", links),
        "/docs/a": REFUNDS,
        "/docs/guide": page("Guide", "Invoices go out monthly.", ["/docs"]),
        "/docs/index.html": redirect("/docs", 308),
        "/docs/": redirect("/docs", 308),
        "/docs/guide/": redirect("/docs/guide", 308),
    }
    return site


def test_a_crawl_follows_a_site_that_drops_the_closing_slash(slashless):
    with closing(opened(slashless, "/docs/")) as connector:
        assert set(connector.list()) == set(
            map(slashless.url, ["/docs/", "/docs/a", "/docs/guide"])
        )
        assert b"Start here" in connector.fetch(slashless.url("/docs/")).data
        assert connector.unlisted == ()
    assert "/pricing" not in slashless.asked()
    slashless.requests.clear()
    assert len(listed(slashless, "/docs/")) == 3 and "/docs" in slashless.asked(304)


def test_an_included_folder_may_drop_its_slash(slashless):
    assert list(listed(slashless, "/docs/", include=("guide/",))) == ["/docs/guide/"]


def test_a_sitemap_may_list_the_front_page_without_its_slash(slashless):
    slashless.pages["/docs/sitemap.xml"] = sitemap({slashless.url("/docs"): ""})
    with closing(opened(slashless, "/docs/sitemap.xml")) as connector:
        (name,) = connector.list()
        assert b"Start here" in connector.fetch(name).data


def test_a_single_page_may_drop_its_slash_before_a_query(site):
    site.pages["/docs?lang=en"] = REFUNDS
    assert fetched(site, redirect("/docs?lang=en", 308), "/docs/?lang=en").data == REFUNDS.encode()


@pytest.mark.parametrize("target", ["/docs", "/docs/"])
def test_the_front_page_without_its_slash_replaces_no_other_page(slashless, target):
    slashless.pages["/docs/a"] = redirect(target, 308)
    with pytest.raises(Unavailable, match="front page"):
        opened(slashless, "/docs/").fetch(slashless.url("/docs/a"))
