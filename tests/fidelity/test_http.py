"""Redirects, compression, and servers that are slow, flaky or endless."""

import gzip
import hashlib
import sys
import zlib

import brotli
import pytest

from tests.support import Reply, crawl, in_turn, links, page, png, redirect
from tests.support.mirror import local_file, parse, title

if sys.version_info >= (3, 14):
    from compression import zstd
else:
    from backports import zstd

ENCODINGS = {
    "gzip": ("gzip", gzip.compress),
    "gzip-members": ("gzip", lambda data: gzip.compress(data[:40]) + gzip.compress(data[40:])),
    "x-gzip": ("X-GZIP", gzip.compress),
    "zlib": ("deflate", zlib.compress),
    "raw-deflate": ("deflate", lambda data: zlib.compress(data, wbits=-15)),
    "brotli": ("br", brotli.compress),
    "zstd": ("zstd", zstd.compress),
    "layered": ("gzip, br", lambda data: brotli.compress(gzip.compress(data))),
    "identity": ("identity", bytes),
}
REDIRECTS = [301, 302, 303, 307, 308]
BLOB = hashlib.shake_128(b"blob").digest(300_000)
WHOLE = Reply(BLOB, "application/pdf")
GZIPPED = {"Content-Encoding": "gzip"}
# name: what the server does the first time
MISHAPS = {
    "cut": Reply(BLOB, "application/pdf", cut_at=70_000),
    "cut-chunks": Reply([BLOB[:9000], BLOB[9000:]], "application/pdf", cut_at=9000),
    "cut-gzip": Reply(gzip.compress(BLOB)[:50_000], "application/pdf", headers=GZIPPED),
    "hang-up": Reply(hang_up=True),
    "bad-gateway": Reply("Try again", status=502),
    "busy": Reply("Not now", status=503, headers={"Retry-After": "1"}),
}
MEBIBYTES = 80


def large_body(hit):
    return Reply((bytes([number]) * 2**20 for number in range(MEBIBYTES)), "video/mp4")


def serve_redirects(site):
    for status, location in zip(REDIRECTS, ["302", "./303", site.url("/r/307"), "/r/308", "../end/"], strict=True):
        site[f"/r/{status}"] = redirect(location, status)
    site.page("/end/", '<img src="moved.png">')
    site["/end/moved.png"] = redirect("/store/7.png")
    site.image("/store/7.png")
    site["/door"] = lambda hit: (
        page(title="Inside") if hit.headers["Cookie"] == "key=1" else redirect("/door", 307, {"Set-Cookie": "key=1"})
    )
    site["/raw-location"] = redirect("/é é.html".encode().decode("latin-1"))
    site.pages("/%C3%A9%20%C3%A9.html", "/new?from=old")
    site.page("/old.html", "Moved", '<META HTTP-EQUIV="Refresh" CONTENT="0,Url = /new?from=old">')
    site.page("/slideshow.html", "First slide", '<meta content="90; /new?from=old" http-equiv="refresh">')


def serve(site, other):
    serve_redirects(site)
    for name, (header, pack) in ENCODINGS.items():
        site[f"/{name}.html"] = Reply(pack(page(title=name).encode()), headers={"Content-Encoding": header})
        site[f"/{name}.pdf"] = Reply(pack(BLOB), "application/pdf", headers={"Content-Encoding": header})
    for name, mishap in MISHAPS.items():
        site[f"/{name}.pdf"] = in_turn(mishap, WHOLE)
    site["/wordy.html"] = Reply(page(title="Wordy"), headers={"Link": "x" * 40_000, "X-Many": ["y"] * 200})
    site["/until-close.html"] = Reply(page(title="Unframed"), headers={"Content-Length": None})
    site["/film.mp4"] = large_body
    site.page("/gallery.html", '<img src="/guarded.png">')
    site.page("/", links(*site.routes))
    site["/guarded.png"] = lambda hit: (
        Reply(png(), "image/png") if hit.headers["Referer"] == site.url("/gallery.html") else Reply(status=403)
    )


@pytest.mark.parametrize("status", REDIRECTS)
def test_a_link_into_a_chain_of_redirects_leads_to_its_end(origin, copy, status):
    assert title(copy.follow(origin.url(), f"/r/{status}")) == "/end/"


def test_a_redirects_destination_is_fetched_once(asked):
    assert asked.count("/end/") == 1


def test_a_redirected_image_is_shown(origin, copy):
    file = copy.file(origin.url("/end/"))
    assert local_file(file, parse(file).css("img").attrib["src"]).read_bytes() == png("/store/7.png")


def test_a_redirect_to_itself_may_set_a_cookie(origin, copy):
    assert title(copy.follow(origin.url(), "/door")) == "Inside"


def test_an_unescaped_location_is_followed(origin, copy):
    assert title(copy.follow(origin.url(), "/raw-location")) == "/%C3%A9%20%C3%A9.html"


def test_a_meta_refresh_leads_on_from_disk(origin, copy, browser):
    tab = browser.open(copy.file(origin.url("/old.html")))
    tab.wait_for_function("document.title == '/new?from=old'")
    assert browser.online_requests == []


def test_a_page_that_refreshes_later_is_kept(origin, copy):
    assert "First slide" in copy.follow(origin.url(), "/slideshow.html").read_text()


@pytest.mark.parametrize("name", ENCODINGS)
def test_compression_in_transit_is_undone(origin, copy, name):
    assert title(copy.file(origin.url(f"/{name}.html"))) == name
    assert copy.file(origin.url(f"/{name}.pdf")).read_bytes() == BLOB


@pytest.mark.parametrize("name", MISHAPS)
def test_a_download_that_fails_once_arrives_whole(origin, copy, name):
    assert copy.file(origin.url(f"/{name}.pdf")).read_bytes() == BLOB
    assert len(origin.hits_for(f"/{name}.pdf")) == 2


def test_retry_after_is_honoured(origin, copy):
    first, second = origin.hits_for("/busy.pdf")
    assert second.time - first.time >= 1


def test_long_and_many_headers_are_accepted(origin, copy):
    assert title(copy.file(origin.url("/wordy.html"))) == "Wordy"


def test_a_body_may_end_with_its_connection(origin, copy):
    assert title(copy.file(origin.url("/until-close.html"))) == "Unframed"


def test_an_image_is_requested_with_its_page_as_referer(origin, copy):
    assert copy.file(origin.url("/guarded.png")).read_bytes() == png()


def test_a_large_body_of_unknown_length_arrives_whole(origin, copy):
    with copy.file(origin.url("/film.mp4")).open("rb") as film:
        assert all(film.read(2**20) == piece for piece in large_body(None).body)
        assert film.read() == b""


def test_a_start_that_moved_to_another_host_is_copied_there(site, other):
    site["/manual/"] = redirect(other.url("/manual/"), 308)
    other.page("/manual/", links("two.html"))
    other.pages("/manual/two.html")
    run = crawl({"start": site.url("/manual/")})
    assert run.status == 0, run.text
    assert run.names(other) == ["manual/index.html", "manual/two.html"]


def test_endless_paths_and_queries_are_left_and_reported(site):
    def endless(hit):
        if len(site.hits) > 1500 or hit.target == "/robots.txt":
            return Reply(status=404)
        return page(links(f"{hit.target}&view=list") if "?" in hit.target else links("en/", "docs/"))

    site.fallback = endless
    site.page("/", links("/maze/", "/list?view=list", "/real.html"))
    site.pages("/real.html")
    run = crawl({"start": site.url()})
    assert run.status == 0, run.text
    assert len(site.hits) < 500
    assert "real.html" in run.names(site)
    assert "trap" in run.text.lower()
