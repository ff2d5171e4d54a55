"""What a reference is for, and which syntax a document is read in."""

import re
from enum import IntEnum, StrEnum


class Kind(IntEnum):
    PAGE = 0  # somewhere a visitor goes
    REQUISITE = 1  # something a page loads
    FRAME = 2  # a document shown inside a page
    GUESS = 3  # looks like a requisite, but its absence is no broken link
    MENTION = 4  # never fetched for its own sake, but must not dangle


class Syntax(StrEnum):
    HTML = "html"
    XHTML = "xhtml"
    SVG = "svg"
    CSS = "css"
    SCRIPT = "script"
    MANIFEST = "manifest"
    FEED = "feed"


_BY_TYPE = {
    "text/html": Syntax.HTML,
    "application/xhtml+xml": Syntax.XHTML,
    "image/svg+xml": Syntax.SVG,
    "text/css": Syntax.CSS,
    "application/manifest+json": Syntax.MANIFEST,
    "application/rss+xml": Syntax.FEED,
    "application/atom+xml": Syntax.FEED,
    "application/rdf+xml": Syntax.FEED,
}
_SCRIPT_TYPE = r"(?:text|application)/(?:x-)?(?:java|ecma)script|text/(?:javascript1\.[0-5]|jscript|livescript)"
_BY_ENDING = {
    ".css": Syntax.CSS,
    ".js": Syntax.SCRIPT,
    ".mjs": Syntax.SCRIPT,
    ".webmanifest": Syntax.MANIFEST,
    "/manifest.json": Syntax.MANIFEST,
}
_UNKNOWN_TYPES = {"", "unknown/unknown", "application/unknown", "*/*"}
_GENERIC_TYPES = _UNKNOWN_TYPES | {"text/plain", "application/octet-stream", "binary/octet-stream", "application/json"}
_HTML_START = (
    rb"(?i)<(?:(?:!doctype html|html|head|script|iframe|h1|div|font|table|a|style|title|b|body|br|p)[\s>]|!--)"
)
_CSS_START = (
    rb"(?s)(?>\s|/\*.*?\*/)*+(?:@(?:charset|import|media|font-face)\b|[\w\s.#*,:>-]++\{\s*+[\w-]++\s*+:[^{}<]++\})"
)
_BINARY_START = re.compile(
    rb"\x89PNG|\xff\xd8\xff|GIF8[79]a|RIFF....(?:WEBP|WAVE|AVI )|\0\0..ftyp|\0\0\x01\0|\x1aE\xdf\xa3|OggS\0"
    rb"|ID3[\x02-\x04]|wOF[F2]|%PDF-|PK\x03\x04|\x1f\x8b|\xd0\xcf\x11\xe0",
    re.DOTALL,
)


def is_script_type(mime: str) -> bool:
    return re.fullmatch(_SCRIPT_TYPE, mime) is not None


def syntax_of(mime: str, url: str, head: bytes) -> Syntax | None:
    """The syntax that a browser would read a reply in, or None if it is no document."""
    if _BINARY_START.match(head):  # download scripts often leave their server's default type in place
        return None
    head = head[:1024].replace(b"\0", b"").lstrip(b"\xef\xbb\xbf\xff\xfe\t\n\f\r ")
    # Servers that call everything HTML still get their scripts run, and in quirks mode their styles applied.
    if mime in _GENERIC_TYPES or (mime == "text/html" and not head.startswith(b"<")):
        path = url.partition("#")[0].partition("?")[0].lower()
        for ending, syntax in _BY_ENDING.items():
            if path.endswith(ending) and path.count("/") > 2 and not (mime == "text/html" and b"</" in head):
                return syntax
    if (mime in _UNKNOWN_TYPES or mime == "text/html") and re.match(_CSS_START, head):
        return Syntax.CSS
    if mime in _BY_TYPE:
        return _BY_TYPE[mime]
    if is_script_type(mime):
        return Syntax.SCRIPT
    if mime in _UNKNOWN_TYPES and re.match(_HTML_START, head):
        return Syntax.HTML
    if mime in ("text/xml", "application/xml") or (mime in _UNKNOWN_TYPES and head.startswith(b"<?xml")):
        root = re.search(rb"<(?:[\w.-]+:)?([a-zA-Z][\w.-]*)", re.sub(rb"(?s)<!--.*?-->", b"", head))
        return {b"html": Syntax.XHTML, b"svg": Syntax.SVG}.get(root[1] if root else b"", Syntax.FEED)
    return None
