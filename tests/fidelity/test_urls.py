"""Links are read, requested and rewritten as a browser understands them."""

import pytest

from tests.support import Reply, links, page, redirect
from tests.support.mirror import parse, title

# name: (an <a> tag in /in/page.html, the target that a browser requests for it)
SPELLINGS = {
    "sub-delimiters": ('<a href="/p/a=b,c;d@e:f!$">', "/p/a=b,c;d@e:f!$"),
    "url in a path": ('<a href="/cache/https://host/x">', "/cache/https://host/x"),
    "empty segments": ('<a href="/x///y">', "/x///y"),
    "case of escapes": ('<a href="/e?v=%2f%2F%7e">', "/e?v=%2f%2F%7e"),
    "brackets in a query": ('<a href="/e?t[]={1}|^">', "/e?t[]={1}|^"),
    "lone percent": ('<a href="/e?off=50%">', "/e?off=50%"),
    "quote in a query": ('<a href="/e?n=o\'k">', "/e?n=o%27k"),
    "backslashes": ('<a href="..\\win\\dows.html">', "/win/dows.html"),
    "surrounding space": ('<a href="\t\n near.html \r\n">', "/in/near.html"),
    "line break inside": ('<a href="/wrap\r\n\tped.html">', "/wrapped.html"),
    "space inside": ('<a href="my notes.html?a b">', "/in/my%20notes.html?a%20b"),
    "above the root": ('<a href="../../../top.html">', "/top.html"),
    "escaped dots": ('<a href="/a/%2E%2e/./dots.html">', "/dots.html"),
    "query alone": ('<a href="?tab=2">', "/in/page.html?tab=2"),
    "scheme without slashes": ('<a href="http:same.html">', "/in/same.html"),
    "numeric references": ('<a href="&#47;n&#x75;m.html">', "/num.html"),
    "named references": ('<a href="/&uuml;ber?a=1&amp;b=2">', "/%C3%BCber?a=1&b=2"),
    "parameters named like references": ('<a href="/r?a&reg=eu&times=3&notes">', "/r?a&reg=eu&times=3&notes"),
    "capitals and no quotes": ("<A CLASS=x HREF=/bare.html?k=v>", "/bare.html?k=v"),
    "markup in another attribute": ("<a title=\"> href='/never-1'\" href\n=\n'/real.html'>", "/real.html"),
    "repeated attribute": ('<a href="/first.html" HREF="/never-2">', "/first.html"),
    "no space between attributes": ('<a/id="tight"href="/tight.html">', "/tight.html"),
}
NOT_LINKS = """
<!-- <a href="/never-3"> -->
<textarea><a href="/never-4"></textarea>
<xmp><img src="/never-5"></xmp>
<code>&lt;img src="/never-6"&gt; url(/never-7)</code>
<p data-note='<a href="/never-8">'>
<a href="tel:+100">t</a><a href="mailto:a@example.test?subject=/x">m</a><a href="JavaScript:go('/never-9')">j</a>
<img src="data:image/gif;base64,R0lGODlhAQABAAAAACw="><a href="#top">f</a>
"""
NOT_COPIED = {
    "missing": ("../missing.html?a=1&b=2#part", "/missing.html?a=1&b=2#part"),
    "forbidden": ("/members.html", "/members.html"),
    "disallowed by robots.txt": ("/staff/rota.html", "/staff/rota.html"),
}


def serve(site, other):
    site.robots("User-agent: *\nDisallow: /staff/\n")
    site.page("/", links("/in/page.html", "/text.html", "/based/", "/jumps.html", "/in/online.html"))
    site.page("/in/page.html", "\n".join(f"{tag}{name}</a>" for name, (tag, _) in SPELLINGS.items()))
    site.pages(*(target for _, target in SPELLINGS.values()), "/staff/rota.html", "/lib/v2/next.html")
    site.page("/text.html", NOT_LINKS + "<svg><title/><style/></svg>" + links("/top.html"))
    site.page(
        "/based/", links("next.html", "gone.html"), '<base target="_self"><base href="../lib/v2/"><base href="/x/">'
    )
    site.page("/jumps.html", links("/top.html#a%20b", "/hop#kept", "/hop-to-part", "/hop-to-part#lost", "/hop?2"))
    site["/hop"] = site["/hop?2"] = redirect("/top.html")
    site["/hop-to-part"] = redirect("/top.html#given")
    site["/members.html"] = Reply(page("Members only"), status=403)
    site.page("/in/online.html", links(*(written for written, _ in NOT_COPIED.values()), f"//{other.host}/away.html"))


@pytest.mark.parametrize("name", SPELLINGS)
def test_a_link_is_requested_once_as_a_browser_would_and_then_works(origin, copy, asked, name):
    target = SPELLINGS[name][1]
    assert asked.count(target) == 1
    assert title(copy.follow(origin.url("/in/page.html"), name)) == target


def test_text_that_looks_like_a_link_is_not_requested(asked):
    assert [target for target in asked if "never" in target] == []


def test_only_the_link_changes_in_a_page(origin, copy):
    original = origin.routes["/text.html"]
    assert NOT_LINKS in original
    assert copy.file(origin.url("/text.html")).read_bytes() == original.replace('"/top.html"', '"top.html"').encode()


def test_the_first_base_with_an_address_decides_and_is_then_disarmed(origin, copy):
    url = origin.url("/based/")
    assert title(copy.follow(url, "next.html")) == "/lib/v2/next.html"
    assert copy.href(url, "gone.html") == origin.url("/lib/v2/gone.html")
    assert not parse(copy.file(url)).css("base::attr(href)").get()


@pytest.mark.parametrize(
    ("written", "localized"),
    [
        ("/top.html#a%20b", "top.html#a%20b"),
        ("/hop#kept", "top.html#kept"),
        ("/hop?2", "top.html"),
        ("/hop-to-part", "top.html#given"),
        ("/hop-to-part#lost", "top.html#given"),
    ],
)
def test_fragments_pass_through_redirects_as_in_a_browser(origin, copy, written, localized):
    assert copy.href(origin.url("/jumps.html"), written) == localized


@pytest.mark.parametrize("reason", NOT_COPIED)
def test_a_link_that_was_not_copied_goes_online(origin, copy, reason):
    written, target = NOT_COPIED[reason]
    assert copy.href(origin.url("/in/online.html"), written) == origin.url(target)


def test_a_page_on_another_host_is_left_online(origin, other, copy):
    assert copy.href(origin.url("/in/online.html"), f"//{other.host}/away.html") == other.url("/away.html")
    assert other.hits == []


def test_robots_txt_is_obeyed(asked):
    assert "/staff/rota.html" not in asked
