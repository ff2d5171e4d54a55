"""Tell by its looks whether a piece of text names a file that a page would load or link to."""

import re
from collections.abc import Iterator

from mirrorbot.links.escaping import CSS, MARKUP, Unescaped

CODE = "css|m?js"
_EXTENSIONS = f"{CODE}|a?png|jpe?g|gif|webp|avif|svg|ico|bmp|woff2?|[ot]tf|mp[34]|webm|og[gv]|wav"
EXTENSION = re.compile(rf"\.(?i:{_EXTENSIONS}|html?)\b")  # of any file that is guessed at
_PATH = r"""[^\x00-\x20"'`<>{}|\\^*$?#:;]"""
_HOST = r"(?:(?:https?:)?//[\w.:\[\]-]++/|(?!//))"
_ASSET = re.compile(
    rf"{_HOST}(?:{_PATH}|(?<=\w) (?=[\w(]))*(?<=[^/.])\.(?P<type>{_EXTENSIONS})"
    r"""(?:[?#][^\s"'<>{}]*+)?""",
    re.IGNORECASE,
)
DATA_FILE = re.compile(rf"(?:https?:)?{_PATH}+\.(?:json|wasm)(?:\?[\w=&.-]*+)?")
_EMBEDDED = re.compile(
    r"""\b(?:(?:src|href|poster)=["']?|(?P<css>url)\(["']?)(?P<url>[^\s"'<>()]++)(?P<closed>["')> ])?""", re.IGNORECASE
)
# With no query: a link that a script hides and that takes arguments is too often an action.
_PAGE = re.compile(rf"{_HOST}{_PATH}*(?:(?<=[^/.])\.html?|/)(?:#[\w.:-]*+)?", re.IGNORECASE)
_ANCHOR = re.compile(r"""<a\s[^<>]{0,200}?(?<=\s)href=(["'])([^"'<>]++)\1""", re.IGNORECASE)
_LONGEST_URL = 2000


def may_hold_guess(text: str) -> bool:
    """A quick look that spares most strings the closer ones."""
    return text.endswith("/") or "href=" in text or EXTENSION.search(text) is not None


def names_asset(text: str) -> bool:
    """Whether the text is plainly the URL of an image, a style sheet, a script, a font or a recording."""
    if len(text) > _LONGEST_URL or not EXTENSION.search(text) or not _ASSET.fullmatch(text):
        return False
    return " " not in text or "/" in text.partition(" ")[0]


def names_page(text: str) -> bool:
    """Whether the text is plainly the URL of a static page."""
    return len(text) <= _LONGEST_URL and _PAGE.fullmatch(text) is not None


def embedded_pages(text: str) -> Iterator[Unescaped]:
    """The static pages that a piece of markup links to."""
    return (Unescaped(found[2], found.start(2), MARKUP) for found in _ANCHOR.finditer(text) if names_page(found[2]))


def embedded_assets(text: str) -> Iterator[Unescaped]:
    """The URLs of assets in a piece of markup or CSS that a script will put into the page."""
    for found in _EMBEDDED.finditer(text):
        in_place = found["css"] or "<" in text[max(0, found.start() - 200) : found.start()]
        if in_place and found["closed"] and names_asset(found["url"]):
            yield Unescaped(found["url"], found.start("url"), CSS if found["css"] else MARKUP)
