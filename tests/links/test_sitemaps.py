import gzip
from datetime import datetime

import pytest

from mirrorbot.links import sitemap_entries, sitemaps

A, B = "http://site.test/a?x&y", "https://site.test/b"
ENTRIES = (
    "<url><loc> http://site.test/a?x&amp;y </loc><i:image><i:loc>http://site.test/no</i:loc></i:image></url>"
    f"<url><loc>mailto:no</loc></url><url><loc><![CDATA[{B}]]></loc></url>"
)
XML = f'<?xml version="1.0"?><urlset xmlns="http://www.sitemaps.org/schemas/sitemap/0.9">{ENTRIES}</urlset>'
TEXT = f"My pages\r\n{A}\r\n\r\n  {B}"


@pytest.mark.parametrize("pack", [bytes, gzip.compress])
@pytest.mark.parametrize("charset", ["utf-8", "utf-8-sig", "utf-16"])
@pytest.mark.parametrize("text", [XML, TEXT])
def test_forms(text, charset, pack):
    assert list(sitemap_entries(pack(text.encode(charset)))) == [(A, None, False), (B, None, False)]


def test_an_index_with_a_prefix_after_a_blank_line():
    index = f"\n<?xml version='1.0'?><s:sitemapindex><s:sitemap><s:loc>{B}</s:loc></s:sitemap></s:sitemapindex>"
    assert list(sitemap_entries(index.encode())) == [(B, None, True)]


@pytest.mark.parametrize(
    ("written", "moment"),
    [
        ("2024-03-01T10:00:00+02:00", "2024-03-01T08:00:00Z"),
        ("2024-03-01 10:00", "2024-03-01T10:00:00-12:00"),
        ("2024-03-01", "2024-03-01T23:59:59-12:00"),
        ("2024-02", "2024-02-29T23:59:59-12:00"),
        ("2024-13", None),
        ("yesterday", None),
    ],
)
def test_lastmod(written, moment):
    [entry] = sitemap_entries(f"<urlset><url><lastmod>{written}</lastmod><loc>{B}</loc></url></urlset>".encode())
    assert entry.lastmod == (moment and datetime.fromisoformat(moment).timestamp())


def test_entries_before_a_fault_are_kept():
    entries = sitemap_entries(f"<urlset>{ENTRIES}<url></urlset>".encode())
    assert [next(entries).url, next(entries).url] == [A, B]
    with pytest.raises(ValueError, match=r"not well-formed XML.*line 1"):
        next(entries)


REFUSED = {
    "gzip data is damaged": gzip.compress(XML.encode())[:-20],
    "declares XML entities": b'<!DOCTYPE a [<!ENTITY b "c">]><urlset>&b;</urlset>',
    "nests elements": b"<a>" * 100,
    "larger than 1 MB": gzip.compress(b"<urlset>" + b" " * (2 << 20)),
    "more than 10 entries": f"{B}\n".encode() * 11,
}


@pytest.mark.parametrize("message", REFUSED)
def test_refusals(message, monkeypatch):
    monkeypatch.setattr(sitemaps, "MOST_BYTES", 1 << 20)
    monkeypatch.setattr(sitemaps, "MOST_ENTRIES", 10)
    with pytest.raises(ValueError, match=message):
        list(sitemap_entries(REFUSED[message]))
