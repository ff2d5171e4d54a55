"""Whatever goes wrong with a reply, the saved file stays, and so does all that lies behind it."""

import gzip
import threading
from types import SimpleNamespace

import pytest

from tests.keeping.runs import Runs
from tests.support import Reply, Site, links, page, png, redirect

OTHER = page("Something else " * 50).encode()
PACKED = gzip.compress(OTHER)
GZIP = {"Content-Encoding": "gzip"}
UNSIZED = {"Content-Length": None}
LOGIN = page('<form><input name="user"><input type="password" name="pass"></form>', title="Sign in")
ENDED = threading.Event()


def good_page(name):
    return page(f"<p>{name}</p>" + links(f"/behind/{name}.html"), title=name)


def stall(hit):
    def pieces():
        yield OTHER[:20]
        ENDED.wait(60)

    return Reply(pieces())


FOR_PAGES = {
    "server-error": Reply(OTHER, status=500),
    "forbidden": Reply(OTHER, status=403),
    "reset": Reply(hang_up=True),
    "stall": stall,
    "cut": Reply(OTHER, cut_at=100),
    "too-long-a-length": Reply(OTHER, headers={"Content-Length": 5000}, cut_at=len(OTHER)),
    "cut-chunks": lambda hit: Reply(iter([OTHER]), cut_at=100),
    "cut-with-no-length": Reply(OTHER[:300], headers=UNSIZED),
    "cut-by-a-cache": Reply(good_page("cut-by-a-cache")[:100]),
    "corrupt-gzip": Reply(PACKED[:20] + bytes(20) + PACKED[40:], headers=GZIP),
    "cut-gzip": Reply(PACKED[:-12], headers=GZIP),
    "corrupt-brotli": Reply(OTHER, headers={"Content-Encoding": "br"}),
    "corrupt-zstd": Reply(OTHER, headers={"Content-Encoding": "zstd"}),
    "part": Reply(OTHER[:50], status=206, headers={"Content-Range": "bytes 0-49/900"}),
    "challenge": Reply(page("<script>window._cf_chl_opt = {}</script>", title="Just a moment...")),
    "empty": Reply(),
    "soft-error": Reply(page("Back soon.", title="Down for maintenance | Example")),
    "soft-404": Reply("<h1>404 Not Found</h1>"),
    "message": Reply("Service unavailable", "text/plain"),
    "login": Reply(LOGIN),
    "to-login": redirect("/account"),
    "to-error": redirect("/sorry", 301),
    "to-front": redirect("/", 301),
    "circle": redirect("/circle.html"),
}
FOR_PICTURES = {
    "empty": Reply(type="image/png"),
    "page": Reply(OTHER),
    "message": Reply('{"error": "quota"}', "application/json"),
    "to-page": redirect("/elsewhere"),
    "cut-with-no-length": Reply(png("/cut-with-no-length.png")[:30], "image/png", headers=UNSIZED),
}
HONEST = {
    "/article.html": Reply(page("How to.", title="Fixing a 404 error")),
    "/boxed.html": Reply(page("<p>Some text.</p>" + '<input type="password">', title="/boxed.html")),
    "/minified.html": Reply("<!doctype html><meta charset=utf-8><p>Short"),
    "/emptied.css": Reply(type="text/css"),
}


@pytest.fixture(scope="module")
def update():
    with Site() as site:
        pictures = [f"/{name}.png" for name in FOR_PICTURES]
        site.page("/", links(*(f"/{name}.html" for name in FOR_PAGES), *pictures, *HONEST))
        site.image(*pictures)
        site.pages(*HONEST, "/elsewhere")
        site["/emptied.css"] = Reply("p { color: red }", "text/css")
        site.routes |= {"/account": LOGIN, "/sorry": page(title="Error 503")}
        for name in FOR_PAGES:
            site[f"/{name}.html"] = good_page(name)
            site.pages(f"/behind/{name}.html")
        runs = Runs(site, update={"prune": True})
        runs()
        stamps = runs.stamps()
        site.routes |= {f"/{name}.html": reply for name, reply in FOR_PAGES.items()}
        site.routes |= {f"/{name}.png": reply for name, reply in FOR_PICTURES.items()} | HONEST
        run = runs(1, network={"retries": 0, "timeout": "2s"})
        ENDED.set()
        touched = {name for name, stamp in stamps.items() if runs.stamps().get(name) != stamp}
        yield SimpleNamespace(runs=runs, run=run, touched=touched, asked=site.targets)


@pytest.mark.parametrize("name", FOR_PAGES)
def test_a_page_outlasts(update, name):
    assert not update.touched & {f"{name}.html", f"behind/{name}.html"}


@pytest.mark.parametrize("name", FOR_PICTURES)
def test_a_picture_outlasts(update, name):
    assert f"{name}.png" not in update.touched


def test_links_stay_on_the_saved_files(update):
    assert "index.html" not in update.touched


def test_the_links_of_a_failed_page_are_still_followed(update):
    assert "/behind/server-error.html" in update.asked


def test_the_failures_are_reported(update):
    assert f"{len(FOR_PAGES) + len(FOR_PICTURES) - 2} URLs failed. Run the job again" in update.run.text


@pytest.mark.parametrize("target", HONEST)
def test_a_change_that_only_looks_like_a_fault_is_taken(update, target):
    assert update.runs.path(target[1:]).read_bytes() == HONEST[target].body


def test_deleting_the_saved_file_lets_the_reply_in(update):
    update.runs.path("login.html").unlink()
    update.runs(1)
    assert "Sign in" in update.runs.path("login.html").read_text()
