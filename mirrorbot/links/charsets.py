"""Let scanners read bytes of any charset as text, and keep a file's charset known once its header is gone."""

import re

from w3lib.encoding import (
    html_body_declared_encoding,
    html_encoding,
    html_to_unicode,
    http_content_type_encoding,
    read_bom,
    resolve_encoding,
    to_unicode,
)

from mirrorbot.links.kinds import Syntax
from mirrorbot.links.spots import Spot, edit

_PAIRS = {  # charsets whose second bytes may look like ASCII
    "cp932": "[\udc81-\udc9f\udce0-\udcfc][@-~\udc80-\udcfc]",
    **dict.fromkeys(("big5hkscs", "cp949"), "[\udc81-\udcfe][@-~\udc80-\udcfe]"),
    **dict.fromkeys(("gbk", "gb18030"), "[\udc81-\udcfe](?:[@-~\udc80-\udcfe]|[0-9][\udc81-\udcfe][0-9])"),
}
_HIDE = {byte: 0xDC00 + byte for byte in range(128)}
_SHOW = {0xDC00 + byte: byte for byte in range(256)}
_NOT_ASCII_BASED = ("utf-16-le", "utf-16-be", "iso2022_jp")
_HEADER_LABEL = re.compile(r'charset="?([\w-]+)', re.IGNORECASE | re.ASCII)
_CHARSET_RULE = re.compile(r'@charset "([^"]{0,100})";')
_XML_DECLARATION = re.compile(r"""<\?xml\s+version\s*=\s*["'][\d.]+["'](\s+encoding\s*=\s*["'][^"']*["']|)""")
_HTML_OPENING = re.compile(
    r"(?is)(?>(?:\s|<!--(?:-?>|.*?--!?>)|<\?[^>]*>)*)(?:<!doctype[^>]*>)?"
    r"""(?:\s*<html(?:\s(?:[^>"']|"[^">]*"|'[^'>]*')*+)?>)?(?:\s*<head>)?"""
)
_PRESCAN = 1024  # bytes in which browsers look for a declaration


def decode(body: bytes, content_type: str, url: str) -> str:
    """The text of a document."""
    return html_to_unicode(content_type, _padded(body), url=url)[1]


def _padded(body: bytes) -> bytes:
    """w3lib 2.6 panics on input that stops right after the name of a meta tag."""
    return body + b" " if body[-5:].lower() == b"<meta" else body


def to_utf8(body: bytes, charset: str) -> bytes:
    """The same text in UTF-8 behind a byte order mark, which outranks every declaration."""
    return to_unicode(body, charset).removeprefix("\ufeff").encode("utf-8-sig")


def characters(text: str, charset: str) -> str:
    """What a piece of `Source.text` says."""
    if text.isascii():
        return text
    return re.sub("[\udc00-\udcff]+", lambda run: to_unicode(run[0].translate(_SHOW).encode("latin-1"), charset), text)


class Source:
    """A document as `text` with one character for each byte: ASCII as itself, any other byte as a lone surrogate.

    Offsets in the text are thus offsets in the bytes, and characters that come from escapes can stand beside them.
    """

    def __init__(self, body: bytes, url: str, syntax: Syntax, content_type: str) -> None:
        rule = _CHARSET_RULE.match(body[:_PRESCAN].decode("latin-1")) if syntax is Syntax.CSS else None
        # A sheet's own rule ranks after its header's parameter. It cannot be true of UTF-16, being legible as ASCII.
        own_label = rule[1].lower().replace("utf-16", "utf-8") if rule and rule[1].isascii() else ""
        self.charset = html_encoding(f"{content_type};charset={own_label}", _padded(body), url=url)
        self.query_charset = "utf-8" if self.charset.startswith("utf-16") else self.charset
        self.convert_before = self.convert_after = ""  # the charset to leave for UTF-8, before or after splicing
        if self.charset in _NOT_ASCII_BASED:
            body = to_utf8(body, self.charset)
            self.convert_before, self.charset = self.charset, "utf-8"
        self.text = body.decode("ascii", "surrogateescape")
        if self.charset in _PAIRS:
            self.text = re.sub(f"(?:{_PAIRS[self.charset]})++", lambda run: run[0].translate(_HIDE), self.text)

        self.lost_label = ""  # the header's name for the charset, if the file does not say the same itself
        if http_content_type_encoding(content_type) and not read_bom(body)[0]:
            stated = resolve_encoding(own_label) if rule else html_body_declared_encoding(_padded(body[:_PRESCAN]))
            if stated != self.charset or syntax is Syntax.SCRIPT:
                self.lost_label = _HEADER_LABEL.findall(content_type)[0].lower()

    def declare_html(self, declarations: list[Spot]) -> list[Spot]:
        """The edits that make a page name its charset. `declarations` take out what it says now."""
        if not self.lost_label:
            return declarations if self.convert_before else []
        meta, head = f'<meta charset="{self.lost_label}">', self.text[:_PRESCAN]
        opening = _HTML_OPENING.match(head)
        position = opening.end() if opening else 0
        # What starts with no tag may be a script that its server calls HTML, and a tag would break that.
        if not head.lstrip().startswith("<"):
            if not self.text.isascii():
                self.convert_after = self.charset
            return []
        # Anything but a comment ahead of the doctype would put the page into quirks mode.
        if position + len(meta) > _PRESCAN or (
            re.match(r"\s*<[!?]", head[position:]) and not re.search(r"(?i)<!doctype|<html|<head", head[:position])
        ):
            self.convert_after = self.charset
            return declarations
        return [edit(position, position, meta), *declarations]

    def declare_css(self) -> list[Spot]:
        if not self.lost_label or self.text.isascii():
            return []
        rule = _CHARSET_RULE.match(self.text)
        return [edit(0, rule.end() if rule else 0, f'@charset "{self.lost_label}";')]

    def declare_xml(self) -> list[Spot]:
        start, label = (3, "utf-8") if self.convert_before else (0, self.lost_label)
        found = _XML_DECLARATION.match(self.text, start)
        if not label or (self.charset == "utf-8" and not (found and found[1])):
            return []
        if found:
            return [edit(*found.span(1), f' encoding="{label}"')]
        return [edit(start, start, f'<?xml version="1.0" encoding="{label}"?>')]

    def declare_script(self) -> None:
        """From disk, a classic script is read in the charset of whichever page runs it, unless it has a mark."""
        if self.lost_label:
            self.convert_after = self.charset
