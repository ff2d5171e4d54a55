"""`mirrorbot serve`, asked by hand and by Chromium."""

import gzip
import shutil
import signal
import socket

import pytest

from tests.outputs.asking import follow, get, served
from tests.support import (
    Reply,
    Site,
    crawl,
    links,
    mirrorbot,
    png,
    redirect,
    scratch_folder,
    start_mirrorbot,
    wait_until,
)
from tests.support.browser import broken_images

FILM = bytes(range(256)) * 40
APP = """\
import {word} from "/lib/word.js?v=2";
const read = async url => (await fetch(url)).text();
const page = 1 + 1, picture = document.body.appendChild(new Image());
picture.src = ["", "pics", "photo"].join("/") + "?size=" + page;
await picture.decode();
const found = [word, await read("/api/items?page=" + page), await read("near?x=" + page + "&_=" + Date.now())];
document.title = found.join(" ");
"""


@pytest.fixture(scope="module")
def other():
    with Site("127.0.0.2") as site:
        site.image("/logo.png")
        yield site


@pytest.fixture(scope="module")
def origin(other):
    with Site() as site:
        files = {
            "/api/items": Reply("first", "application/vnd.items+json"),
            "/api/items?page=2": Reply("second", "application/vnd.items+json"),
            "/app/near?x=2": Reply("near", "text/plain; charset=koi8-r"),
            "/pics/photo?size=2": Reply(png("photo"), "image/png"),
            "/film": Reply(FILM, "video/mp4"),
            "/data.csv": Reply("a,b", "text/csv"),
            "/data.csv.gz": Reply(gzip.compress(b"other"), "application/gzip"),
            "/old": redirect("/deep/page.php?id=1"),
            "/": "<title>Root</title>",
            "/twin": "<title>Bare</title>",
            "/twin.html": "<title>With an extension</title>",
        }
        site.routes |= files
        picture = f'<img src="{other.url("/logo.png")}">'
        site.page("/app/", links(*files) + picture, '<script type="module" src="/app.js"></script>')
        site.page("/deep/page.php?id=1", links("/app/") + picture)
        site["/app.js"] = Reply(APP, "text/javascript")
        site["/lib/word.js?v=2"] = Reply('export const word = "module"', "text/javascript")
        yield site


@pytest.fixture(scope="module")
def run(origin):
    run = crawl({"start": origin.url("/app/"), "scope": {"within": "host"}})
    assert run.status == 0, run.text
    (run.folder / "secret.txt").write_text("secret")
    (run.output / ".env").write_text("secret")
    (run.output / "outside").symlink_to(run.folder)
    (run.output / "inside").symlink_to(run.output / ".mirrorbot")
    return run


@pytest.fixture(scope="module")
def server(run):
    with served(run.output) as server:
        yield server


@pytest.fixture(scope="module")
def folder(origin):
    return origin.host.replace(":", "_")


def test_the_summary_recommends_it(run):
    assert "mirrorbot serve" in run.text


@pytest.mark.parametrize(("target", "landing"), [("/", "/app/"), ("/index.html", "/{}/app/index.html")])
def test_modules_fetch_and_built_urls_work(server, browser, folder, target, landing):
    tab = browser.open(server + target)
    tab.wait_for_function("document.title == 'module second near'")
    assert tab.url == server + landing.format(folder) and broken_images(tab) == []
    tab.get_by_text("/old").click()
    tab.wait_for_function("document.title == '/deep/page.php?id=1' && document.images[0].naturalWidth")
    tab.get_by_text("/app/").click()
    tab.get_by_text("/", exact=True).click()
    tab.wait_for_function("document.title == 'Root'")
    assert [url for url in browser.online_requests if not url.startswith(server)] == []


def test_links_and_old_urls_that_are_spelled_alike_keep_their_pages(server, browser):
    for target, title in (("/twin", "Bare"), ("/twin.html", "With an extension")):
        tab = browser.open(server)
        tab.get_by_text(target, exact=True).click()
        tab.wait_for_function("title => document.title == title", arg=title)
        assert title in follow(server, target).body.decode()


def test_every_file_is_served_as_it_is(server, run):
    for name, content in run.tree().items():
        if not name.startswith((".", "outside", "inside")):
            assert get(server, f"/{name}", Accept_Encoding="gzip").body == content, name


@pytest.mark.parametrize(
    ("target", "content_type", "content"),
    [
        ("/api/items", "application/vnd.items+json", b"first"),
        ("/api/items?page=2&utm_source=mail", "application/vnd.items+json", b"second"),
        ("/api/items?unknown=1", "application/vnd.items+json", b"first"),
        ("/{}/api/items?page=2", "application/vnd.items+json", b"second"),
        ("/app/near?x=2", "text/plain; charset=koi8-r", b"near"),
        ("/data.csv.gz", "application/gzip", b"\x1f\x8b"),
        ("/old", "text/html; charset=utf-8", b"<title>/deep/page.php?id=1"),
        ("/_mirrorbot/report.html?q=1", "text/html", b"<title>Report"),
    ],
)
def test_original_urls_have_their_recorded_types(server, folder, target, content_type, content):
    reply = follow(server, target.format(folder))
    assert (reply.status, reply.headers["Content-Type"]) == (200, content_type) and content in reply.body


def test_a_query_that_was_not_copied_is_not_answered_with_another_page(server):
    assert get(server, "/api/items?page=3").status == 404


def test_ranges(server):
    middle = get(server, "/film", Range="bytes=100-199")
    assert (middle.status, middle.headers["Content-Range"], middle.body) == (206, "bytes 100-199/10240", FILM[100:200])
    assert get(server, "/film", Range="bytes=-5").body == FILM[-5:]
    assert get(server, "/film", Range="bytes=20000-").status == 416
    assert get(server, "/film", "HEAD").headers["Content-Length"] == "10240"


@pytest.mark.parametrize(
    "target",
    [
        "/.mirrorbot/catalog.sqlite",
        "/%2Emirrorbot%2Fcatalog.sqlite",
        "/_mirrorbot/../.mirrorbot/catalog.sqlite",
        "/inside/catalog.sqlite",
        "/../secret.txt",
        "/%2e%2e%2fsecret.txt",
        "/..\\secret.txt",
        "/outside/secret.txt",
        "/{}/secret.txt",
        "/.env",
        "/_mirrorbot/",
        "/a%00b",
        "/%ff",
        "/" + "long" * 2000,
    ],
    ids=lambda target: target[:50],
)
def test_nothing_else_is_served(server, run, target):
    assert get(server, target.format(run.folder)).status == 404


def test_it_only_reads_and_only_for_this_machine(server):
    assert get(server, "/film", "POST").status == 405
    assert get(server, "/film", Host="stranger.example").status == 403
    assert get(server, "/film", Host="localhost:8080").status == 200


def test_a_batch_keeps_each_sites_scripts_at_home(run, browser):
    batch = scratch_folder()
    shutil.copytree(run.output, batch / "site é", symlinks=True)
    (batch / "index.html").write_text(links("site é/"), "utf-8-sig")
    with served(batch) as server:
        tab = browser.open(server)
        tab.click("a")
        tab.wait_for_function("document.title == 'module second near'")
        assert get(server, "/site%20%C3%A9/.mirrorbot/catalog.sqlite").status == 404
        assert get(server, "/api/items").status == 404


@pytest.mark.parametrize(("top", "prefix"), [("out", ""), ("", "/out")], ids=["site", "batch"])
def test_an_unpacked_archive_is_served_without_a_catalog(run, folder, tmp_path, top, prefix):
    shutil.copytree(run.output, tmp_path / "out", symlinks=True, ignore=shutil.ignore_patterns(".*"))
    with served(tmp_path / top) as server:
        assert b"/app/" in follow(server, f"{prefix}/{folder}/app").body


def test_ctrl_c_ends_it_quietly(run):
    with start_mirrorbot("serve", run.output, "-p", "0") as server:
        wait_until(lambda: "Ctrl-C" in server.text)
        server.signal(signal.SIGINT)
        assert server.wait().status == 0


def test_a_taken_port_and_another_folder_are_refused(run, tmp_path):
    with socket.create_server(("127.0.0.1", 0)) as taken:
        refused = mirrorbot("serve", run.output, "--port", taken.getsockname()[1])
    assert refused.status == 1 and "another program is using it" in refused.text
    assert "holds no mirror" in mirrorbot("serve", tmp_path).text
