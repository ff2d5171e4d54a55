"""A second run fetches and writes only what has changed, on the site, on disk or in the job."""

from types import SimpleNamespace

import pytest

from tests.keeping.runs import Runs
from tests.support import Reply, Site, links, page, png, redirect
from tests.support.mirror import title

PAGES = ["/same.html", "/edited.html", "/deleted.html", "/scribbled.html", "/leaving.html", "/moving.html"]


@pytest.fixture(scope="module")
def update():
    with Site() as site:
        site.page("/", links(*PAGES, "/coming.html", "/dated.txt", "/untagged.txt", "/report") + '<img src="/a.png">')
        site.pages(*PAGES)
        site.image("/a.png")
        site["/dated.txt"] = Reply("Dated", "text/plain", modified=1e9, headers={"ETag": None})
        site["/untagged.txt"] = Reply("Untagged", "text/plain", headers={"ETag": None})
        site["/report"] = Reply(b"%PDF-1.4 report", "application/pdf")
        runs = Runs(site)
        runs()
        stamps = runs.stamps()
        site.page("/edited.html", "Second thoughts")
        site.pages("/coming.html", "/moved.html", "/report")
        site["/moving.html"] = redirect("/moved.html", 301)
        del site.routes["/leaving.html"]
        runs.path("deleted.html").unlink()
        runs.path("a.png").unlink()
        runs.path("scribbled.html").write_bytes(runs.path("scribbled.html").read_bytes().upper())
        run = runs()
        untouched = sorted(name for name, stamp in runs.stamps().items() if stamps.get(name) == stamp)
        yield SimpleNamespace(site=site, runs=runs, run=run, untouched=untouched, downloads=runs.downloads)


def test_only_what_may_have_changed_is_downloaded(update):
    assert update.downloads == [
        *("/a.png", "/coming.html", "/deleted.html", "/edited.html"),
        *("/moved.html", "/report", "/scribbled.html", "/untagged.txt"),
    ]


def test_unchanged_and_gone_files_are_not_touched(update):
    assert update.untouched == ["dated.txt", "leaving.html", "moving.html", "report.pdf", "same.html", "untagged.txt"]


def test_changed_deleted_and_damaged_files_are_written(update):
    path = update.runs.path
    assert "Second thoughts" in path("edited.html").read_text()
    assert path("a.png").read_bytes() == png("/a.png")
    assert [title(path(name)) for name in ("deleted.html", "scribbled.html")] == ["/deleted.html", "/scribbled.html"]


def test_an_edit_is_not_lost(update):
    (rescued,) = (update.run.output / ".mirrorbot/edited").iterdir()
    assert "SOME TEXT" in rescued.read_text() and rescued.name in update.run.text


def test_an_unchanged_page_is_relinked(update):
    found = [update.run.href(update.site.url(), text) for text in ("/coming.html", "/moving.html", "/report")]
    assert found == ["coming.html", "moved.html", "report.html"]


def test_the_summary_counts_the_changes(update):
    assert "5 new, 2 changed, 4 unchanged, 3 gone (kept" in update.run.text


def test_a_type_that_changes_back_returns_to_its_name(update):
    update.site["/report"] = Reply(b"%PDF-1.4 again", "application/pdf")
    run = update.runs(update={"prune": True})
    assert [name for name in run.names(update.site) if "report" in name] == ["report.pdf"]
    assert run.follow(update.site.url(), "/report").read_bytes() == b"%PDF-1.4 again"


def test_a_changed_job_takes_effect(site):
    site.page("/", links("/a/", "/b.html?ref=1", "/b.html?ref=2") + "<script>track()</script>")
    site.page("/a/", links("/deep.html"))
    site.pages("/deep.html", "/b.html?ref=1", "/b.html?ref=2")
    runs = Runs(site)
    assert len(runs(limits={"depth": 1}).saved) == 4
    run = runs(
        scope={"ignore_params": ["ref"]},
        files={"index_name": "home.html", "remove_scripts": True},
        update={"prune": True},
    )
    assert run.names(site) == ["a/home.html", "b.html", "deep.html", "home.html"]
    assert len(runs.downloads) == 2
    home = runs.path("home.html").read_text()
    assert 'href="a/home.html"' in home and "track()" not in home
    assert "home.html" in (run.output / "index.html").read_text()


def test_fresh_fetches_all_again_and_memory_leaves_no_catalog(site):
    site.page("/", '<img src="a.png">')
    site.image("/a.png")
    runs = Runs(site)
    kept = runs()
    stamps = runs.stamps()
    runs(update={"state": "fresh"})
    assert runs.downloads == ["/", "/a.png"] and runs.stamps() == stamps
    assert "needs an empty output" in runs(1, update={"state": "memory"}).text
    forgotten = Runs(site)(update={"state": "memory"})
    assert forgotten.saved == kept.saved and not (forgotten.output / ".mirrorbot").exists()


def test_a_trusted_sitemap_spares_the_requests(site):
    def publish(**dates):
        entries = (
            f"<url><loc>{site.url(target)}</loc><lastmod>{dates.get(target[1:], '2001-01-01')}</lastmod></url>"
            for target in ("/", "/a", "/b", "/c")
        )
        site["/sitemap.xml"] = Reply(f"<urlset>{''.join(entries)}</urlset>", "application/xml")

    site.page("/", links("/a", "/b", "/c", "/unlisted"))
    site.pages("/a", "/b", "/c", "/unlisted")
    publish()
    runs = Runs(site, update={"trust_sitemap": True})
    runs()
    site.page("/b", "News")
    publish(b="2999-01-01")
    runs.path("c.html").unlink()
    runs()
    assert sorted(site.targets) == ["/b", "/c", "/sitemap.xml", "/unlisted"]
    assert "News" in runs.path("b.html").read_text() and runs.path("c.html").exists()


@pytest.mark.parametrize("first", ["/", "/index.html"], ids=["the holder answers first", "the twin answers first"])
def test_twins_share_a_file_for_as_long_as_they_agree(site, first):
    def serve(folder, short, long):
        for name, reply in (("/", short), ("/index.html", long)):
            reply = reply if isinstance(reply, Reply) else Reply(page(links("child.html"), title=reply))
            reply.delay = 0 if name == first else 0.3
            site[f"/{folder}{name}"] = reply

    fates = {
        "same": ("Old", "Old"),
        "both-change": ("New", "New"),
        "holder-changes": ("New", "Old"),
        "twin-changes": ("Old", "New"),
        "holder-goes": (Reply(status=404), "Old"),
        "twin-goes": ("Old", Reply(status=404)),
        "holder-redirects": (redirect("index.html", 301), "Old"),
        "twin-redirects": ("New", redirect("./", 301)),
    }
    site.page("/", links(*(f"/{folder}{name}" for folder in fates for name in ("/", "/index.html"))))
    for folder in fates:
        serve(folder, "Old", "Old")
        site.pages(f"/{folder}/child.html")
    runs = Runs(site, network={"connections": 32}, update={"prune": True})
    assert len(runs().saved) == 1 + 2 * len(fates)
    for folder, replies in fates.items():
        serve(folder, *replies)
    run = runs()
    assert len(run.saved) == 1 + 2 * len(fates) + 2
    for folder, replies in fates.items():
        for name, expected in zip(("/", "/index.html"), replies, strict=True):
            if isinstance(expected, str):
                assert title(run.follow(site.url(), f"/{folder}{name}")) == expected, folder + name
        assert title(runs.path(f"{folder}/index.html")) == next(each for each in replies if isinstance(each, str))


def test_a_page_that_moves_to_an_address_with_the_same_name_keeps_its_file(site):
    site.page("/", links("/about.html", "/tea.html"))
    site.pages("/about.html", "/tea.html")
    runs = Runs(site)
    runs()
    site.page("/", links("/about.html", "/TEA.html", "/tea"))
    site["/about.html"] = redirect("/about", 301)
    site.pages("/about", "/TEA.html", "/tea")
    run = runs()
    assert len(run.saved) == 5
    assert [title(runs.path(name)) for name in ("about.html", "tea.html")] == ["/about", "/tea.html"]
