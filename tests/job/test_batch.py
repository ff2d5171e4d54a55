"""Batch lists."""

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from mirrorbot.job.batch import parse_batch
from mirrorbot.job.values import portable_name
from tests.job.loading import refusal

CLEAN = "one|https://a.org/\ntwo|http://b.org/x?y=1|2\n"


def sites(text):
    return [(site.id, site.url) for site in parse_batch(text if isinstance(text, bytes) else text.encode(), "list")]


@pytest.mark.parametrize(
    "saved",
    [
        CLEAN,
        CLEAN.encode("utf-8-sig"),
        CLEAN.encode("utf-16"),
        CLEAN.replace("\n", "\r\n\r\n"),
        CLEAN.replace("\n", "\r"),
        "Our sites, May\n\nID|Start URL\n" + CLEAN,
        "# sites\n one | a.org  # the first\ntwo|http://b.org/x?y=1|2#top",
        'id,url\n"one","https://a.org/",,\n,,\n"two","http://b.org/x?y=1|2"',
        CLEAN.replace("|h", "\th"),
        CLEAN.replace("|h", ";h"),
        "Sites | May 2024\nid|url\n" + CLEAN,
        CLEAN.replace("|https://", "\t"),
        "\t\t" + CLEAN.replace("|https://a.org/", "|a.org\xa0"),
        "one,a.org\ntwo,http://b.org/x?y=1|2",
        "URL,ID\nhttps://a.org/,one\nhttp://b.org/x?y=1|2,two",
        'sep=;\nNotes;Site;Start URL;Size\n"big; old";one;a.org;7\n;two;http://b.org/x?y=1|2;',
    ],
    ids=[
        *("clean", "bom", "utf-16", "crlf", "cr", "title", "comments", "csv", "tabs", "semicolons"),
        *("title with a bar", "tabs and a bare host", "spaces", "csv and a bare host", "url first", "more columns"),
    ],
)
def test_a_list_as_people_save_it(saved):
    assert sites(saved) == [("one", "https://a.org/"), ("two", "http://b.org/x?y=1|2")]


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("", "list: lists no sites"),
        ("first|intranet\nb.org", "line 1: expected a URL"),
        ("a.org the first\nb.org", "line 1: expected one URL"),
        ("a.org\nftp://b.org/", "line 2: expected an http or https URL"),
        ("a.org,https://b.org/", "line 1: expected one URL or id|URL"),
        ("x,https://a.org/,big", "line 1: expected one URL or id|URL, with no other columns"),
        ("id,url\nx,https://a.org/,big", "line 2: more columns than the header line has"),
        (b"PK\x03\x04\xff", "save it as CSV or plain text"),
        ("x|a.org\nX|b.org", "line 2: the id X is already used on line 1"),
        ("../up|a.org", "line 1: the id is not a folder name"),
        ("index.html|a.org", "line 1: the id index.html is a name that the batch itself uses"),
        ("https://me:pass@a.org/", "line 1: a user and password belong in session.auth"),
    ],
)
def test_a_bad_line_is_named(text, expected):
    assert expected in refusal(sites, text)


def test_every_bad_line_is_named_up_to_a_hundred():
    lines = refusal(sites, "a.org\n" + "what?\n" * 150).splitlines()
    assert (len(lines), lines[-1]) == (101, "and 50 more bad lines")


@pytest.mark.parametrize("saved", ["https://a.org/x,y", 'url,notes\n"https://a.org/x,y",big', "x|https://a.org/x,y"])
def test_a_comma_in_a_url_stays(saved):
    assert [url for _, url in sites(saved)] == ["https://a.org/x,y"]


def test_a_repeated_site_is_copied_once():
    assert sites("a.org\nhttps://A.org/") == [("a.org", "https://a.org/")]


hosts = st.sampled_from(["a.org", "http://a.org", "a.org:8080", "con.org", "index.html"])
urls = st.builds("{}/{}".format, hosts, st.text("aA/._?é", max_size=4) | st.just("long" * 60))


@settings(derandomize=True, database=None, deadline=None)
@given(st.lists(urls, min_size=1, max_size=8))
def test_derived_ids_are_distinct_portable_and_independent_of_the_other_lines(lines):
    listed = sites("\n".join(lines))
    assert len({name.casefold() for name, _ in listed} - {"index.html"}) == len(listed)
    assert all(portable_name(name) == name and sites(url) == [(name, url)] for name, url in listed)
