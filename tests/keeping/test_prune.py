"""What `update.prune` deletes, and all that it must not."""

import shutil

import pytest

from tests.keeping.runs import Runs
from tests.support import Reply, Site, links, mirrorbot, redirect, scratch_folder

PRUNE = {"prune": True}
ALL = ["a.html", "b.html", "deep/c.html", "hub.html", "index.html"]


@pytest.fixture(scope="module")
def first():
    with Site() as site:
        site.page("/", links("/a.html", "/b.html", "/hub.html"))
        site.page("/hub.html", links("/deep/c.html", "/a.html"))
        site.pages("/a.html", "/b.html", "/deep/c.html")
        runs = Runs(site, update=PRUNE)
        runs()
        yield site, dict(site.routes), runs.folder


@pytest.fixture
def site(first):
    site, routes, _ = first
    site.routes = dict(routes)
    return site


@pytest.fixture
def runs(first, site):
    """Further runs on a copy of the first mirror."""
    runs = Runs(site, update=PRUNE)
    shutil.copytree(first[2], runs.folder, dirs_exist_ok=True)
    return runs


def test_what_is_gone_moved_or_unlinked_is_deleted_and_links_to_it_go_online(site, runs):
    site["/a.html"] = Reply(status=410)
    site["/b.html"] = redirect("/new.html", 301)
    site.page("/hub.html", links("/a.html"))
    site.pages("/new.html")
    run = runs()
    assert run.names(site) == ["hub.html", "index.html", "new.html"] and not runs.path("deep").exists()
    assert run.href(site.url(), "/a.html") == site.url("/a.html")
    assert "3 gone (deleted)" in run.text


def test_a_pruned_page_leaves_an_earlier_search_index(site, runs):
    site.page("/a.html", "<p>Ephemeral words.</p>")
    run = runs(steps=["download", "localize", "index"])
    assert "a.html" in mirrorbot("search", run.output, "ephemeral").text
    site["/a.html"] = Reply(status=404)
    runs()
    assert "a.html" not in mirrorbot("search", run.output, "ephemeral").text


def test_a_failure_spares_what_is_unlinked_but_not_a_404(site, runs):
    site.page("/hub.html", links("/a.html"))
    site["/b.html"] = Reply(status=500)
    del site.routes["/a.html"]
    assert runs(1).names(site) == ALL[1:]


def test_a_site_that_answers_404_throughout_loses_nothing(site, runs):
    site.routes = {}
    assert runs(1).names(site) == ALL


@pytest.mark.parametrize("limits", [{"depth": 0}, {"urls": 2}, {"folder_depth": 0}, {"files": 1}], ids=str)
def test_a_limit_deletes_nothing(site, runs, limits):
    site.page("/", links("/a.html", "/b.html", "/hub.html") + "Changed")
    assert runs(limits=limits).names(site) == ALL


def test_robots_txt_and_a_passing_redirect_delete_nothing(site, runs):
    site.robots("User-agent: *\nDisallow: /b.html")
    site["/hub.html"] = redirect("/a.html", 302)
    assert runs().names(site) == ALL


def test_a_sitemap_that_has_vanished_deletes_nothing(site, runs):
    site.page("/")
    run = runs(scope={"sitemaps": True})
    assert run.names(site) == ALL and "No sitemap was found" in run.text


def test_the_users_files_are_never_deleted_or_overwritten(site, runs):
    outside = scratch_folder() / "b.html"
    runs.path("b.html").rename(outside)
    runs.path("b.html").symlink_to(outside)
    mine = [runs.path(name) for name in ("a.html", "deep/notes.txt", "new.html")] + [runs.folder / "out/index.html"]
    for path in mine:
        path.write_text("Mine")
    home = site.routes["/"]
    site.page("/", links("/new.html"))
    site.pages("/new.html")
    assert "4 gone (deleted)" in runs().text
    assert not runs.path("hub.html").exists() and not runs.path("deep/c.html").exists()
    site["/"] = home
    run = runs()
    assert [path.read_text() for path in mine] == ["Mine"] * 4
    assert runs.path("b.html").is_symlink() and outside.exists()
    assert "Some text" in run.follow(site.url(), "/a.html").read_text()
