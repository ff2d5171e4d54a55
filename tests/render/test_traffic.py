"""The browser has no network but the crawl's downloader."""

import socket
from types import SimpleNamespace

import pytest

from tests.render.app import data, scripted
from tests.support import Reply, Site, crawl, links, redirect, scratch_folder
from tests.support.mirror import parse

ASK = """
const ask = (name, url, options) =>
  fetch(url, options).then((reply) => reply.json()).catch(() => "refused").then((text) => say(`${name}: ${text}`));
"""
REQUESTS = """
say(`cookies: ${document.cookie}`);
document.cookie = "made=by-script; path=/";
await ask("plain", "/api/plain", { headers: { "X-Key": "k" } });
await Promise.all([
  ask("redirected", "/api/moved"),
  ask("robots", "/private/data"),
  ask("redirected to robots", "/api/sneaks"),
  ask("follow rule", "/denied/data"),
  ask("download rule", "/api/large"),
  ask("open origin", "OTHER/open"),
  ask("closed origin", "OTHER/closed"),
  ask("graphql", "/graphql", { method: "POST", body: JSON.stringify({ query: "{ birds }" }) }),
  ask("post", "/api/notes", { method: "POST", body: "text" }),
  ask("delete", "/api/notes/1", { method: "DELETE" }),
  ask("logout", "/logout"),
  new Promise((done) => (new Worker("/work" + "er.js").onmessage = (event) => done(say(`worker: ${event.data}`)))),
]);
"""
SIDE_DOORS = """
const attempts = [
  () => new WebSocket("ws://HOST/socket"),
  () => new EventSource("http://HOST/events"),
  () => navigator.sendBeacon("http://HOST/beacon", "x"),
  () => navigator.serviceWorker.register("/service" + "-worker.js").catch(() => {}),
  () => window.open("http://HOST/popup"),
  () => Object.assign(document.createElement("a"), { href: "http://HOST/tab", target: "_blank" }).click(),
  () => new Worker(URL.createObjectURL(new Blob(['new WebSocket("ws://HOST/from-worker")']))),
  () => new RTCPeerConnection({ iceServers: [{ urls: "turn:HOST?transport=tcp" }] }).createDataChannel("x"),
  () => document.forms[0].submit(),
  () => alert("Hello"),
];
for (const attempt of attempts) try { attempt(); } catch {}
setTimeout(() => say("Still here"), 300);
"""
HINTS = """<link rel=preconnect href="http://HOST/"><link rel=prefetch href="http://HOST/next">
<script type=speculationrules>{"prefetch": [{"urls": ["http://HOST/soon"]}]}</script>
<form method=post action="http://HOST/form"></form>"""


@pytest.fixture(scope="module")
def world():
    """A crawl with a login, and a listener that nothing may connect to."""
    with Site() as site, Site("127.0.0.2") as other, socket.create_server(("127.0.0.1", 0)) as listener:
        site.robots("User-agent: *\nDisallow: /private/")
        site["/"] = Reply(links("/requests.html", "/doors.html"), headers={"Set-Cookie": "seen=yes"})
        site["/requests.html"] = scripted(ASK + REQUESTS.replace("OTHER", other.url("")))
        host = f"127.0.0.1:{listener.getsockname()[1]}"
        site["/doors.html"] = scripted(SIDE_DOORS.replace("HOST", host), HINTS.replace("HOST", host))
        site.fallback = other.fallback = data("answered")
        site["/api/moved"], site["/api/sneaks"] = redirect("/api/target"), redirect("/private/target")
        site["/api/large"] = data("x" * 20_000)
        site["/worker.js"] = Reply("fetch('/api/work').then(r => r.json()).then(postMessage)", "text/javascript")
        other["/open"] = data("answered", headers={"Access-Control-Allow-Origin": "*"})
        cookies = scratch_folder() / "cookies.txt"
        cookies.write_text("#HttpOnly_127.0.0.1\tFALSE\t/\tFALSE\t0\tsession\ts3cret\n")
        job = {
            "start": site.url("/"),
            "render": True,
            "rules": {"follow": [{"deny": "/denied/*"}], "download": [{"deny": {"size_at_least": "15kB"}}]},
            "network": {"user_agent": "tester/1", "headers": {"X-Private": "private"}},
            "session": {"cookie_file": str(cookies)},
        }
        run = crawl(job)
        assert run.status == 0, run.text
        said = dict(line.split(": ") for line in parse(run.file(site.url("/requests.html"))).css("p::text").getall())
        yield SimpleNamespace(site=site, other=other, listener=listener, run=run, said=said)


def test_scripts_get_their_data(world):
    names = ("plain", "redirected", "open origin", "graphql", "worker")
    assert {name: world.said[name] for name in names} == dict.fromkeys(names, "answered")
    assert [(hit.method, hit.body) for hit in world.site.hits_for("/graphql")] == [("POST", b'{"query":"{ birds }"}')]


def test_robots_and_rules_hold_and_are_reported(world):
    assert {world.said[name] for name in ("robots", "redirected to robots", "follow rule", "download rule")} == {
        "refused"
    }
    assert not [target for target in world.site.targets if target.startswith(("/private", "/denied"))]
    assert "disallowed by robots.txt" in world.run.text


def test_nothing_is_changed_with_the_login(world):
    assert {world.said[name] for name in ("post", "delete", "logout")} == {"refused"}
    assert not [target for target in world.site.targets if target.startswith(("/api/notes", "/logout"))]


def test_requests_carry_the_crawls_identity_and_the_scripts_additions(world):
    (hit,) = world.site.hits_for("/api/plain")
    assert set(hit.headers["Cookie"].split("; ")) == {"session=s3cret", "seen=yes", "made=by-script"}
    assert [hit.headers[name] for name in ("User-Agent", "X-Private", "X-Key")] == ["tester/1", "private", "k"]
    assert hit.headers["Referer"] == world.site.url("/requests.html")


def test_secrets_stay_where_a_browser_would_keep_them(world):
    assert world.said["cookies"] == "seen=yes"
    assert world.said["closed origin"] == "refused"
    assert not [hit for hit in world.other.hits if hit.headers["Cookie"] or hit.headers["X-Private"]]


def test_there_is_no_side_door(world):
    assert "Still here" in world.run.file(world.site.url("/doors.html")).read_text()
    world.listener.setblocking(False)
    with pytest.raises(BlockingIOError):
        world.listener.accept()
    assert not {"/service-worker.js", "/favicon.ico"} & set(world.site.targets)
