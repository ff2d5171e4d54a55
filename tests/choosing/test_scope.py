"""Where a crawl goes."""

import gzip

import pytest

from tests.choosing.web import HOME, images, saved
from tests.support import Reply, links, page, redirect
from tests.support.mirror import title

PLACES = {
    "folder": "/docs/a",
    "www": "http://www.site.test/docs/b",
    "host": "/docs-old/c",
    "domain": "http://news.site.test/d",
    "prefix": "http://other.test/wanted/e",
    "other": "http://other.test/f",
    "pattern": "http://files.cdn.test/g",
}


@pytest.mark.parametrize(
    ("scope", "places"),
    [
        ({}, "folder www"),
        ({"within": "host", "merge_www": False, "extra_hosts": "*.cdn.test"}, "folder host pattern"),
        ({"within": "domain"}, "folder www host domain"),
        ({"within": "anywhere"}, " ".join(PLACES)),
        ({"within": "listed", "extra_prefixes": "http://other.test/wanted/"}, "prefix"),
    ],
    ids=["folder", "host", "domain", "anywhere", "listed"],
)
def test_within(web, scope, places):
    web.hub("/docs/", *PLACES.values())
    run = web.copy("/docs/", scope=scope)
    taken = [PLACES[place] for place in places.split()]
    assert web.asked == sorted(["/docs/", *taken])
    for target in PLACES.values():
        if target in taken:
            assert title(run.follow(f"{HOME}/docs/", target)) == target
        else:
            assert run.href(f"{HOME}/docs/", target) in (target, HOME + target)


def test_a_start_that_moves_takes_its_new_folder_and_not_the_host(web):
    web["/3"] = redirect("/3/", 301)
    web["/3/"] = redirect("http://new.test/3/", 301)
    web.hub("http://new.test/3/", "http://new.test/3/a", "http://new.test/2/a", f"{HOME}/2/a")
    assert saved(web.copy("/3", limits={"depth": 1})) == ["new.test/3/a.html", "new.test/3/index.html"]


@pytest.mark.parametrize(
    ("mode", "expected"),
    [
        ("anywhere", ["/docs/deep/b.png", "/logo.png", "cdn.test/a.png"]),
        ("in_scope", ["/docs/deep/b.png"]),
        ("as_links", []),
    ],
)
def test_requisites_at_both_depth_limits(web, mode, expected):
    pictures = ["http://cdn.test/a.png", "/logo.png", "/docs/deep/b.png"]
    web.page("/docs/", images(*pictures))
    web.image(*pictures)
    run = web.copy("/docs/", scope={"requisites": mode}, limits={"depth": 0, "folder_depth": 1})
    assert saved(run) == sorted(["/docs/index.html", *expected])


def test_attachments_and_frames_come_from_anywhere_and_lead_nowhere(web):
    outside = "http://other.test"
    web.page("/", links(f"{outside}/A.PDF?dl=1", f"{outside}/page.pdf", f"{outside}/b.zip") + '<iframe src="/frame">')
    web[f"{outside}/A.PDF?dl=1"] = Reply(b"%PDF-1.4", "application/pdf")
    web.page(f"{outside}/page.pdf", links("/further.pdf"))
    web["/frame"] = redirect(f"{outside}/frame")
    web.page(f"{outside}/frame", links(f"{HOME}/hidden") + images("/c.png"))
    web.image(f"{outside}/c.png")
    run = web.copy(scope={"attachments": "*.pdf"})
    assert web.asked == ["/", "/frame", *(f"{outside}/{name}" for name in ("A.PDF?dl=1", "c.png", "frame", "page.pdf"))]
    assert run.follow(f"{HOME}/", f"{outside}/A.PDF?dl=1").read_bytes() == b"%PDF-1.4"


@pytest.mark.parametrize("requisites", ["anywhere", "in_scope"])
def test_a_download_that_is_handed_on_to_a_file_store_is_copied(web, requisites):
    store = "http://store.test"
    web.page("/", links("/get?id=1", "/Tool.ZIP", "/away", "/fake.pdf", f"{store}/direct.pdf"))
    web["/get?id=1"] = redirect(f"{store}/paper.pdf?signature=1")
    web[f"{store}/paper.pdf?signature=1"] = Reply(b"%PDF-1.4", "application/pdf")
    web["/Tool.ZIP"] = redirect(f"{store}/nearest")
    web[f"{store}/nearest"] = redirect("/blob/7")
    web[f"{store}/blob/7"] = Reply(b"PK\x03\x04", "application/zip")
    web["/away"] = redirect(f"{store}/v1.2")
    web["/fake.pdf"] = redirect(f"{store}/viewer")
    web.page(f"{store}/viewer", links("/further.pdf"))
    run = web.copy(scope={"requisites": requisites})
    outside = [url.removeprefix(store) for url in web.asked if url.startswith(store)]
    if requisites == "in_scope":
        assert outside == []
    else:
        assert outside == ["/blob/7", "/nearest", "/paper.pdf?signature=1", "/viewer"]
        assert run.follow(f"{HOME}/", "/get?id=1").read_bytes() == b"%PDF-1.4"
        assert run.follow(f"{HOME}/", "/Tool.ZIP").read_bytes() == b"PK\x03\x04"
    assert not list(run.output.rglob("viewer*")) and f'"{HOME}/fake.pdf"' in run.file(f"{HOME}/").read_text()


def sitemap(kind, *targets):
    root = "sitemapindex" if kind == "sitemap" else "urlset"
    entries = "".join(f"<{kind}><loc>{HOME}{target}</loc></{kind}>" for target in targets)
    return f'<?xml version="1.0"?><{root} xmlns="http://www.sitemaps.org/schemas/sitemap/0.9">{entries}</{root}>'


def test_sitemaps_from_robots_txt_indexes_and_gzip_stay_within_scope_and_rules(web):
    web.robots(f"User-agent: *\nDisallow: /docs/private\nSitemap: {HOME}/maps/index.xml\n")
    web["/maps/index.xml"] = Reply(sitemap("sitemap", "/maps/1.xml.gz", "/maps/2.xml", "/maps/index.xml"), "text/xml")
    web["/maps/1.xml.gz"] = Reply(gzip.compress(sitemap("url", "/docs/a").encode()), "application/gzip")
    web["/maps/2.xml"] = Reply(sitemap("url", "/docs/b?x=1&amp;y=2", "/docs/private", "/docs/no", "/out"), "text/xml")
    web.pages("/docs/", "/docs/b?x=1&y=2")
    web.hub("/docs/a", "/docs/linked")
    run = web.copy("/docs/", scope={"sitemaps": True}, rules={"follow": [{"deny": "*/no"}]}, limits={"depth": 1})
    pages = ["/docs/", "/docs/a", "/docs/b?x=1&y=2", "/docs/linked"]
    assert web.asked == [*pages, "/maps/1.xml.gz", "/maps/2.xml", "/maps/index.xml"]
    assert sorted(title(run.output / name) for name in run.saved) == pages


def test_a_sitemap_in_its_usual_place(web):
    web["/sitemap.xml"] = Reply(sitemap("url", "/orphan"), "application/xml")
    web.pages("/", "/orphan")
    assert saved(web.copy(scope={"sitemaps": True})) == ["/index.html", "/orphan.html"]


def test_a_revisited_url_has_a_file_for_each_page_that_links_to_it(web):
    web.hub("/", "/a.html", "/b.html")
    for name in ("/a.html", "/b.html"):
        web.page(name, links("/now.cgi", "/now.cgi#again"))
    web["/now.cgi"] = lambda hit: page(links("/now.cgi", "/a.html"), title=hit.headers["Referer"])
    run = web.copy(scope={"revisit": "*.cgi"})
    referers = sorted(hit.headers["Referer"] for hit in web.hits_for("/now.cgi"))
    assert referers == [f"{HOME}/a.html", f"{HOME}/b.html", f"{HOME}/now.cgi"]
    for url in (f"{HOME}/a.html", f"{HOME}/b.html"):
        assert title(run.follow(url, "/now.cgi")) == url


def test_empty_pages_that_never_end_are_a_trap(web):
    web.page("/", links("/list?page=1"))
    web.fallback = lambda hit: page("No results" + f'<a href="?page={int(hit.form.get("page", 0)) + 1}">Next</a>')
    run = web.copy(limits={"urls": 400})
    assert len(web.asked) == 202 and "scope.avoid_traps" in run.text
