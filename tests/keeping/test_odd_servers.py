"""Servers whose replies do not mean what they say."""

import pytest

from tests.support import Reply, Site, crawl, links, page, redirect
from tests.support.mirror import title

GATED = ["/a", "/b", "/c"]
EXPORT = page(links("/a", "/unlinked"))
EVERY_PATH = page('<img src="img/a.png"><img src="more/picture"><script src="js/s.js"></script>')


@pytest.fixture(scope="module")
def origin():
    with Site() as site:
        askers = []

        def gated(hit):
            askers.append(hit.target)
            return page(title=hit.target) if hit.headers["Cookie"] else redirect("/gate")

        site.page("/", links(*GATED, "/clean?utm_source=x", "/doubled", "/raw.php?id=1", "/app/", "/export.html"))
        site.routes |= dict.fromkeys(GATED, gated)
        site["/gate"] = lambda hit: redirect(askers[-1], headers={"Set-Cookie": "passed=1"})
        site["/clean?utm_source=x"] = redirect("/clean", 301)
        site.pages("/clean")
        site["/doubled"] = Reply(page(), "text/html, text/html")
        site["/raw.php?id=1"] = Reply("Plain words", "text/plain")
        site["/export.html"] = Reply(EXPORT, headers={"Content-Disposition": "attachment"})
        site.fallback = lambda hit: EVERY_PATH if hit.target.startswith("/app/") else Reply(status=404)
        yield site


@pytest.fixture(scope="module")
def copy(origin):
    run = crawl({"start": origin.url()})
    assert run.status == 0, run.text
    return run


def test_pages_behind_one_cookie_gate_stay_apart(origin, copy):
    assert [title(copy.follow(origin.url(), target)) for target in GATED] == GATED


def test_a_redirect_that_only_drops_a_tracker_is_no_circle(origin, copy):
    assert title(copy.follow(origin.url(), "/clean?utm_source=x")) == "/clean"


def test_files_get_the_extension_under_which_a_browser_shows_them(origin, copy):
    assert [copy.follow(origin.url(), target).suffix for target in ("/doubled", "/raw.php?id=1")] == [".html", ".txt"]


def test_a_page_that_is_offered_for_download_keeps_its_bytes(origin, copy):
    assert copy.file(origin.url("/export.html")).read_text() == EXPORT and "/unlinked" not in origin.targets


def test_a_page_that_is_sent_for_every_path_does_not_branch(origin, copy):
    saved = [name for name in copy.names(origin) if name.startswith("app/")]
    assert saved == ["app/index.html", "app/more/more/picture.html", "app/more/picture.html"]
    assert "a web page in place of the file" in copy.text
