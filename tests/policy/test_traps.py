"""Whole crawls of imagined sites, each given as a function from a page's URL to its links."""

import re
import time
from urllib.parse import quote

import pytest
from ada_url import join_url

from mirrorbot.job import load_job
from mirrorbot.links.kinds import Kind
from mirrorbot.policy.scope import Scope
from mirrorbot.policy.traps import trap_in

SITE = "https://example.org"
YEAR = time.gmtime().tm_year


def crawl(start, links_of):
    scope = Scope(load_job(f"start: {SITE}/\n"))
    queue = [SITE + start]
    seen = set(queue)
    for url in queue:
        links = [join_url(url, link) for link in links_of(url.removeprefix(SITE))]
        endless = scope.endless_links(url, links, url.encode())
        fresh = {link for link in links if link not in endless and not scope.refusal(link, Kind.PAGE, 1)} - seen
        seen |= fresh
        queue += sorted(fresh)
        assert len(queue) < 5000
    return [url.removeprefix(SITE) for url in queue]


def months(template, first=1, last=9999):
    def links_of(url):
        year, month = map(int, re.findall(r"\d+", url))
        neighbours = (divmod(year * 12 + month - 1 + step, 12) for step in (-1, 1))
        return [template.format(year, month + 1) for year, month in neighbours if first <= year <= last]

    return links_of


@pytest.mark.parametrize(
    "links",
    [
        *("x/", "a/b/", "x/ y/", "x/ y/ z/", "a/ b/ c/ d/", "0/ 1/", "page/2/ page/3/ feed/", ".//", "../a/b/ ../c/d/"),
        "docs/a.html blog/index.html about/me.html?x=/ shop/",
        " ".join(f"section{letter}/" for letter in "abcdefghijkl"),
    ],
)
def test_relative_links_on_every_page_end(links):
    assert len(crawl("/t/", lambda _: links.split())) < 400


@pytest.mark.parametrize(
    "links_of",
    [
        lambda url: [url + "&a=1"],
        lambda url: [f"{url}&{name}=1" for name in "abcd"],
        lambda url: [f"{url}&n={len(url)}"],
        lambda url: [url.replace("&", "&amp;")],
        lambda url: [f"/{page}?next={quote(url, safe='')}" for page in ("login", "join", "help")],
        lambda url: [f"/{page}?next={url}" for page in ("login", "join")],
        lambda url: [f"/go/{quote(url, safe='')}"],
    ],
)
def test_growing_queries_end(links_of):
    assert len(crawl("/t?p=1&q=2", links_of)) < 400


@pytest.mark.parametrize(
    "template", ["/calendar/{}/{}", "/calendar/{}-{:02}/", "/cal.php?year={}&month={}", "/agenda?date={}-{:02}"]
)
def test_calendars_end(template):
    pages = crawl(template.format(YEAR, 6), months(template))
    assert pages.count(template.format(1995, 1)) == pages.count(template.format(YEAR + 3, 12)) == 1
    assert len(pages) == (YEAR + 4 - 1995) * 12


def test_dated_pages_that_are_not_called_a_calendar_go_further_back():
    assert len(crawl(f"/news/{YEAR}/06/", months("/news/{}/{:02}/"))) == (YEAR + 4 - 1900) * 12


def test_an_old_diary_is_read_from_its_first_page():
    assert len(crawl("/diary/1660/01/", months("/diary/{}/{:02}/", 1660, 1669))) == 120


def test_an_index_reaches_any_date():
    dates = ["/calendar/1500/01", "/calendar/2500/01"]
    assert crawl("/", lambda _: dates) == ["/", *dates]


def test_numbers_that_are_no_dates_go_on():
    assert crawl("/topic/2050/12", lambda _: ["/topic/2051/1", "/topic/2050/13"])[1:] == [
        "/topic/2050/13",
        "/topic/2051/1",
    ]


@pytest.mark.parametrize(
    ("names", "levels"),
    [("0 1 2 3", 5), ("00 0a ff", 4), ("a b c d e f g h i j", 3), ("left right", 3), ("en de fr es it pt", 2)],
)
def test_real_trees_whose_levels_are_alike_are_whole(names, levels):
    names = names.split()
    pages = crawl("/t/", lambda url: [name + "/" for name in names] if url.count("/") - 2 < levels else [])
    assert len(pages) == sum(len(names) ** level for level in range(levels + 1))


@pytest.mark.parametrize(
    "url",
    [
        *("/2020/01/01/01/", "/2001/01/01/01/01/01/", "/1/1/1/1.png", "/files/000/000/000/001/original/a.html"),
        *("/docs/docs/docs.html", "/docs/docs/docs/", "/en/latest/en/", "/a/b/a/b/", "/a//b//c"),
        "/api/java.base/java/lang/class-use/Class.html",
        "/maven2/org/apache/maven/maven/3.9/maven/org/apache/maven/Maven.html",
        "/x/node_modules/a/node_modules/b/node_modules/c/node_modules/d/node_modules/e/",
        "/web/2020/https://example.org/web/",
        *("/?tag=a&tag=b&tag=c", "/?page=99999", "/?a=1&a=1", "/?r[]=0&r[]=0&r[]=0&r[]=0&r[]=0&r[]=0", "/?a&&&&&&b"),
        "/sso?next=%2Fauth%3Fback%3D%252Fa%253Fq%253D%25252F",
        "/?q=what?why?how?who?when?",
    ],
)
def test_real_urls_are_no_traps(url):
    assert trap_in(SITE + url) is None


@pytest.mark.parametrize("url", ["/a/b/a/b/a/b", "/a/////b", "/x/x/x/x/", "/1" * 12, "/?a=1&a=1&a=1&a=1&a=1"])
def test_urls_that_give_a_trap_away(url):
    assert trap_in(SITE + url).key == "scope.avoid_traps"
