"""Every URL gets a file of its own, with a name that any system accepts and a browser understands."""

import gzip
import re
import unicodedata
from urllib.parse import quote

import pytest

from tests.support import Reply, links, png
from tests.support.mirror import title

DISTINCT_PAGES = {
    "query": ["/shop", "/shop?n=1", "/shop?n=2", "/shop?n=01", "/shop?N=1", "/shop?n", "/shop?n=", "/shop?n=1&n=1"],
    "query order": ["/sort?by=age&up=1", "/sort?up=1&by=age"],
    "query with slashes": ["/go?to=a/b", "/go?to=a%2Fb", "/go?to=../../x", "/go/?to=a/b"],
    "file then folder": ["/blog", "/blog/", "/blog/first", "/blog/first/comments", "/blog.html"],
    "folder then file": ["/api.html/v2/list", "/api.html/v2", "/api.html", "/api"],
    "folder and its index": ["/faq/", "/faq/index.html", "/faq/index", "/faq/index.htm", "/faq/index.html/"],
    "long name": [quote(f"/{'ж' * 200}{end}.html") for end in "ab"],
    "long folder": [f"/{'f' * 400}{end}/page.html" for end in "ab"],
    "long path": ["".join(f"/{number}{'s' * 90}" for number in range(14)) + "/end.html"],
    "long query": [f"/search?terms={'t' * 6000}{end}" for end in "ab"],
    "device names": ["/NUL", "/prn.html", "/lpt1/a.html", "/Com3.tar.html"],
    "forbidden characters": [
        "/Help:Index",
        "/Help_Index",
        "/what*",
        "/a%22b",
        "/%3Cb%3E",
        "/a%5Cb",
        "/a%7Cb",
        "/a%00b",
    ],
    "trailing dot or space": ["/etc./a.html", "/etc/a.html", "/etc%20/a.html"],
    "letter case": ["/Tea.html", "/tea.html", "/TEA/cup.html", "/tea/cup.html", "/%C3%89t%C3%A9", "/%C3%A9t%C3%A9"],
    "unicode forms": ["/caf%C3%A9.html", "/cafe%CC%81.html", "/caf%E9.html"],
    "escapes": ["/5%25.html", "/5%2525.html", "/c%23.html", "/why%3F.html", "/c++.html", "/c%20%20.html", "/a;b.html"],
    "escaped slash": ["/ac%2Fdc.html", "/ac/dc.html"],
    "climbing": ["/..%2F..%2F..%2Fout.html", "/..%5C..%5Cout.html", "/%2Ftmp%2Fout.html", "/.../out.html"],
    "misleading extension": ["/view.aspx?id=7", "/release-1.2", "/wiki/File:Cat.jpg", "/notes.txt"],
}
DRAWING = '<svg xmlns="http://www.w3.org/2000/svg" width="23" height="9"/>'
PACKED = gzip.compress(b"an archive " * 50)
DOWNLOADS = {
    "/firmware.rom": Reply(bytes(range(255, -1, -1)) * 5, None),
    "/nothing.dat": Reply(b"", "application/octet-stream"),
    "/release.tgz": Reply(PACKED, "application/gzip", headers={"Content-Encoding": "gzip"}),
    "/dump.sql.gz": Reply(PACKED, "application/gzip"),
    "/SHA256SUMS": Reply(b"00ff  firmware.rom\r\n", "text/plain"),
    "/markup.txt": Reply(b'\xef\xbb\xbf<a href="/not-a-link.html">\r\n', "text/plain"),
}


def serve(site, other):
    pages = [target for targets in DISTINCT_PAGES.values() for target in targets]
    site.page("/", links(*pages, *DOWNLOADS, "/typed.html", "/docs/plain.html"))
    site.pages(*pages)
    site.routes |= DOWNLOADS
    site["/docs/plain.html"] = Reply("<p>Dated", modified=1_000_000_000)
    site.page(
        "/typed.html",
        '<img src="/badge"><img src="/thumb?w=1"><img src="/thumb?w=2"><script src="/bundle?v=1"></script>',
        '<link rel="stylesheet" href="/css.cgi?part=a"><link rel="stylesheet" href="/css.cgi?part=b">',
    )
    site["/badge"] = Reply(DRAWING, "image/svg+xml")
    for width in 1, 2:
        site[f"/thumb?w={width}"] = Reply(png(width=width), "image/png")
    site["/bundle?v=1"] = Reply("document.title = 'The script ran'", "text/javascript")
    site["/css.cgi?part=a"] = Reply("body { margin-top: 11px }", "text/css")
    site["/css.cgi?part=b"] = Reply("body { margin-left: 12px }", "text/css")


@pytest.mark.parametrize("kind", DISTINCT_PAGES)
def test_each_link_leads_to_its_own_page(origin, copy, kind):
    files = [copy.follow(origin.url(), target) for target in DISTINCT_PAGES[kind]]
    assert [title(file) for file in files] == DISTINCT_PAGES[kind]
    assert {file.suffix for file in files} <= {".html", ".htm"}


def test_no_name_is_forbidden_on_windows(copy):
    forbidden = re.compile(r'[\x00-\x1f<>:"\\|?*]|[ .]$|^(aux|con|nul|prn|com[1-9]|lpt[1-9])($|\.)', re.IGNORECASE)
    assert [part for name in copy.saved for part in name.split("/") if forbidden.search(part)] == []


def test_no_two_names_merge_on_macos(copy):
    paths = [str(path) for path in copy.output.rglob("*")]
    assert len({unicodedata.normalize("NFC", path).casefold() for path in paths}) == len(paths)


def test_nothing_is_written_outside_the_hosts_folder(origin, copy):
    assert [path.name for path in copy.folder.iterdir()] == ["job.yaml"]
    assert len(copy.names(origin)) == len(copy.saved) == len(origin.routes)


def test_an_ordinary_url_keeps_its_path_and_its_date(origin, copy):
    assert copy.file(origin.url("/docs/plain.html")).stat().st_mtime == 1_000_000_000


@pytest.mark.parametrize("target", DOWNLOADS)
def test_a_download_keeps_its_name_and_its_bytes(origin, copy, target):
    file = copy.follow(origin.url(), target)
    assert (file.name, file.read_bytes()) == (target[1:], DOWNLOADS[target].body)


def test_requisites_with_queries_or_no_extension_work_from_disk(origin, copy, browser):
    tab = browser.open(copy.file(origin.url("/typed.html")))
    assert tab.evaluate("[...document.images].map(image => image.naturalWidth)") == [23, 1, 2]
    assert tab.evaluate("getComputedStyle(document.body).margin") == "11px 8px 8px 12px"
    assert tab.title() == "The script ran"
    assert browser.online_requests == []


def test_the_top_index_opens_the_start_page(origin, copy, browser):
    tab = browser.open(copy.output / "index.html")
    tab.get_by_role("link", name="/c%23.html").click()
    tab.wait_for_function("document.title == '/c%23.html'")
    assert browser.online_requests == []
