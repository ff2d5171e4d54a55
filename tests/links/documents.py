"""Scan and localize a document as a crawl would."""

from mirrorbot.links import Kind, Style, Syntax, localize, scan

ORIGIN = "http://site.test"
URL = f"{ORIGIN}/dir/page.html"
OWN = "site.test/dir/page.html"


def found(text, syntax=Syntax.HTML, url=URL, **options):
    """The URLs in a document, with no origin if it is the document's own."""
    return [url for url, _ in found_kinds(text, syntax, url, **options)]


def found_kinds(text, syntax=Syntax.HTML, url=URL, **options):
    result = scan(text if isinstance(text, bytes) else text.encode(), url, syntax, **options)
    return [(url.removeprefix(ORIGIN), Kind(kind)) for url, kind in zip(result.urls, result.kinds, strict=True)]


def place_of(url):
    """Every URL is copied but those that say "gone". A query becomes part of the name."""
    if "gone" in url:
        return None
    place = url.partition("//")[2].replace("?", "_")
    return place + "index.html" if place.endswith("/") else place


def localized_bytes(body, syntax=Syntax.HTML, *, url=URL, own=OWN, place=place_of, style=None, **options):
    result = scan(body, url, syntax, **options)
    return localize(body, result, own, [place(url) for url in result.urls], style or Style())


def localized(text, syntax=Syntax.HTML, **options):
    return localized_bytes(text.encode(), syntax, **options).decode()
