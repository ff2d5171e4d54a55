"""HTTP logins, headers and cookies reach the hosts that they are for, and no others."""

import hashlib
from base64 import b64encode
from urllib.request import parse_http_list, parse_keqv_list

import pytest

from mirrorbot.job import load_job
from mirrorbot.session.trust import auth_by_origin
from tests.net.servers import certified
from tests.session.leaks import DEBUG, assert_nowhere
from tests.support import Reply, Site, crawl, links, page, redirect, scrapy, scratch_folder

PASSWORD = "öffne dich:Sesam"
BASIC = b64encode(f"ann:{PASSWORD}".encode()).decode()


def behind_basic(routes):
    def answer(hit):
        if hit.headers["Authorization"] != f"Basic {BASIC}":
            return Reply(status=401, headers={"WWW-Authenticate": ["Negotiate", 'Basic realm="club"']})
        return routes.get(hit.target, Reply(status=404))

    return answer


def login(site, password=PASSWORD):
    return {"auth": [{"host": site.host, "user": "ann", "password": password}]}


def test_secrets_stay_with_their_host_and_with_https():
    tls, ca = certified("127.0.0.1", "127.0.0.2")
    with Site(tls=tls) as site, Site("127.0.0.2", tls=tls) as other, Site() as clear:
        pictures = "".join(f"<img src={url}>" for url in (other.url("/a.png"), "/away", "/down", clear.url("/a.png")))
        site.fallback = behind_basic(
            {
                "/private/": Reply(page(links("b.html") + pictures), headers={"Set-Cookie": "id=c00kie-value; Path=/"}),
                "/private/b.html": page("B"),
                "/away": redirect(other.url("/b.png")),
                "/down": redirect(clear.url("/b.png")),
            }
        )
        other.fallback = clear.fallback = behind_basic({})
        headers = {"X-Key": "k3y-value", "Cookie": "given=g1ven-value"}
        network = {"verify_tls": ca, "headers": headers, "user_agent": "Probe/1", "referer": "https://from.test/x"}
        run = crawl({"start": site.url("/private/"), "session": login(site), "network": network}, *DEBUG)
    assert run.status == 0 and run.names(site) == ["private/b.html", "private/index.html"], run.text
    assert [hit.target for hit in site.hits if hit.status == 401] == ["/robots.txt"]
    first, second = site.hits_for("/private/")[0].headers, site.hits_for("/private/b.html")[0].headers
    assert (first["Referer"], first["User-Agent"], first["X-Key"]) == ("https://from.test/x", "Probe/1", "k3y-value")
    assert (second["Referer"], second["Cookie"]) == (site.url("/private/"), "given=g1ven-value; id=c00kie-value")
    assert sorted(other.targets) == sorted(clear.targets) == ["/a.png", "/b.png"]
    assert not any(hit.headers[name] for hit in other.hits + clear.hits for name in ("Authorization", *headers))
    assert {hit.headers["Referer"] for hit in other.hits} == {None, site.url()}
    assert {hit.headers["Referer"] for hit in clear.hits} == {None}
    assert_nowhere(run, PASSWORD, BASIC, "c00kie-value", "k3y-value", "g1ven-value")


def test_a_wrong_password_stops_the_run(site):
    site.fallback = behind_basic({"/": page()})
    run = crawl({"start": site.url(), "session": login(site, "wrong")})
    assert run.status == 1 and f"The login failed: {site.host} answers 401" in run.text
    assert len(site.hits) == 3


@pytest.mark.parametrize("algorithm", ["MD5", "SHA-256"])
def test_digest_with_a_nonce_that_changes(site, algorithm):
    def hashed(*parts):
        return hashlib.new(algorithm.replace("-", ""), ":".join(parts).encode()).hexdigest()

    def answer(hit):
        nonce = f"n{sum(earlier.status == 200 for earlier in site.hits) // 3}"
        sent = parse_keqv_list(parse_http_list(hit.headers.get("Authorization", "").removeprefix("Digest ")))
        terms = (nonce, sent.get("nc", ""), sent.get("cnonce", ""), "auth", hashed("GET", hit.target))
        if sent.get("response") == hashed(hashed("ann", "club", PASSWORD), *terms):
            return page(links(*(f"/{number}?q=a%20b" for number in range(6))))
        challenge = f'Digest realm="club", nonce="{nonce}", qop="auth", algorithm={algorithm}'
        return Reply("Who?", status=401, headers={"WWW-Authenticate": challenge})

    site.fallback = answer
    run = crawl({"start": site.url(), "session": login(site), "network": {"connections": 1}})
    assert run.status == 0 and len(run.saved) == 7, run.text
    assert not any("Basic" in hit.headers.get("Authorization", "") for hit in site.hits)


@pytest.mark.parametrize(
    ("start", "host", "origins"),
    [
        ("https://a.test/", "a.test", ["https://a.test"]),
        ("http://a.test/", "a.test", ["http://a.test", "https://a.test"]),
        ("https://a.test:8443/", "a.test", ["https://a.test", "https://a.test:8443"]),
        ("https://a.test/", "a.test:443", ["https://a.test"]),
        ("https://a.test/", "b.test", ["https://b.test"]),
        ("http://[::1]:81/", "[::1]:81", ["http://[::1]:81", "https://[::1]:81"]),
    ],
)
def test_where_a_login_applies(start, host, origins):
    job = load_job(f'{{start: "{start}", session: {{auth: [{{host: "{host}", user: a, password: b}}]}}}}')
    assert sorted(auth_by_origin(job)) == origins


@pytest.mark.parametrize(("address", "name"), [("127.0.0.1", "localhost"), ("::1", "[::1]")])
def test_cookies_of_hosts_without_a_dot(address, name):
    folder = scratch_folder()
    lines = [f"{name}\tFALSE\t/\tFALSE\t{expiry}\t{cookie}\t1\n" for cookie, expiry in (("filed", 0), ("old", 1))]
    (folder / "cookies.txt").write_text("".join(lines) + ".other.test\tTRUE\t/\tFALSE\t0\tforeign\t1\n")
    with Site(address) as site:
        site["/"] = Reply(page(links("/a")), headers={"Set-Cookie": ["set=2", "deep=3; Path=/deep"]})
        site["/a"] = Reply(page(links("/b")), headers={"Set-Cookie": "filed=; Max-Age=0; Path=/"})
        site.page("/b")
        run = crawl({"start": f"http://{name}:{site.port}/", "session": {"cookie_file": "cookies.txt"}}, folder=folder)
    assert run.status == 0 and len(run.saved) == 3, run.text
    assert [hit.headers["Cookie"] for hit in site.hits[1:]] == ["filed=1", "filed=1; set=2", "set=2"]


@pytest.mark.parametrize("keys", [{"session": {"cookies": False}}, {"settings": {"COOKIES_ENABLED": False}}])
def test_cookies_can_be_turned_off(site, keys):
    site.fallback = Reply(page(links("/a")), headers={"Set-Cookie": "a=1"})
    assert crawl({"start": site.url()} | keys).status == 0
    assert [hit.headers["Cookie"] for hit in site.hits] == [None] * 3


def test_a_subclass_sends_cookies_and_headers_as_in_scrapy(site):
    folder = scratch_folder()
    (folder / "own.py").write_text(f"""
from scrapy import Request
from mirrorbot.spiders import MirrorSpider

class Own(MirrorSpider):
    name = "own"

    async def login(self):
        await Request({site.url("/a")!r}, cookies={{"a": 1}}, headers={{"X-Token": "t"}})
        await Request({site.url("/b")!r}, cookies=[{{"name": "b", "value": b"2", "path": "/b"}}])
        await Request({site.url("/c")!r}, cookies={{"c": 3}}, meta={{"cookiejar": "apart"}})
""")
    with Site("127.0.0.2") as other:
        site["/a"] = redirect(other.url("/x"))
        site.pages("/", "/b", "/c")
        run = scrapy("runspider", "own.py", "-a", f"start={site.url()}", folder=folder)
    assert run.status == 0, run.text
    assert [hit.headers["Cookie"] for hit in site.hits[1:]] == ["a=1", "b=2; a=1", "c=3", "a=1"]
    assert [(hit.headers["Cookie"], hit.headers["X-Token"]) for hit in other.hits] == [(None, None)] * 2


def test_a_certificate_is_verified_unless_the_job_says_otherwise():
    with Site(tls=certified("127.0.0.1")[0]) as site:
        site.page("/")
        refused = crawl({"start": site.url()})
        assert refused.status == 1 and "not trusted" in refused.text and "network.verify_tls" in refused.text
        assert site.hits == []
        assert crawl({"start": site.url(), "network": {"verify_tls": False}}).status == 0
