"""Let scanners read bytes of any charset as text, and keep a file's charset known once its header is gone."""

import re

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
_LABELS = {
    "cp932": "shift_jis",
    "big5hkscs": "big5",
    "euc_jp": "euc-jp",
    "cp949": "euc-kr",
    "cp874": "windows-874",
    "mac-roman": "macintosh",
    "mac-cyrillic": "x-mac-cyrillic",
}
_CSS_DECLARATION = r'@charset "([^"]{0,100})";'
_XML_DECLARATION = r"""<\?xml\s+version\s*=\s*["'][\d.]+["'](\s+encoding\s*=\s*["']([^"']*)["']|)"""
_HTML_OPENING = (
    r"(?is)(?>(?:\s|<!--(?:-?>|.*?--!?>)|<\?[^>]*>)*)(?:<!doctype[^>]*>)?"
    r"""(?:\s*<html(?:\s(?:[^>"']|"[^">]*"|'[^'>]*')*+)?>)?(?:\s*<head>)?"""
)
_PRESCAN = 1024  # bytes in which browsers look for <meta charset>


def decode(body: bytes, content_type: str, url: str) -> str:
    """The text of a document."""
    from w3lib.encoding import html_to_unicode

    return html_to_unicode(content_type, body, url=url)[1]


def to_utf8(body: bytes, charset: str) -> bytes:
    """The same text in UTF-8 behind a byte order mark, which outranks every declaration."""
    from w3lib.encoding import to_unicode

    return to_unicode(body, charset).removeprefix("\ufeff").encode("utf-8-sig")


def characters(text: str, charset: str) -> str:
    """What a piece of `Source.text` says."""
    from w3lib.encoding import to_unicode

    if text.isascii():
        return text
    return re.sub("[\udc00-\udcff]+", lambda run: to_unicode(run[0].translate(_SHOW).encode("latin-1"), charset), text)


class Source:
    """A document as `text` with one character for each byte: ASCII as itself, any other byte as a lone surrogate.

    Offsets in the text are thus offsets in the bytes, and characters that come from escapes can stand beside them.
    """

    def __init__(self, body: bytes, url: str, syntax: Syntax, content_type: str) -> None:
        from w3lib import encoding

        self._syntax = syntax
        self._head = body[:_PRESCAN].decode("ascii", "surrogateescape")
        marked = encoding.read_bom(body)[0]
        self._in_header = None if marked else encoding.http_content_type_encoding(content_type)
        self._declared = self._declaration()
        if syntax is not Syntax.HTML and not (marked or self._in_header or self._declared):
            # Markup that a script or style sheet merely quotes must not pass for its declaration.
            self.charset = encoding.html_encoding(None, body.replace(b"<", b" "), url=url)
        else:
            self.charset = marked or self._in_header or self._declared or encoding.html_encoding(None, body, url=url)
        self.query_charset = "utf-8" if self.charset.startswith("utf-16") else self.charset
        self.convert_before = self.convert_after = ""  # the charset to leave for UTF-8, before or after splicing
        if self.charset in _NOT_ASCII_BASED:
            body = to_utf8(body, self.charset)
            self.convert_before, self.charset = self.charset, "utf-8"
        self.text = body.decode("ascii", "surrogateescape")
        if self.charset in _PAIRS:
            self.text = re.sub(f"(?:{_PAIRS[self.charset]})++", lambda run: run[0].translate(_HIDE), self.text)

    def _declaration(self) -> str | None:
        from w3lib import encoding

        if self._syntax is Syntax.HTML:
            return encoding.html_body_declared_encoding(self._head)
        if self._syntax in (Syntax.SCRIPT, Syntax.MANIFEST):
            return None
        found = re.match(_CSS_DECLARATION if self._syntax is Syntax.CSS else _XML_DECLARATION, self._head)
        label = found.groups()[-1] if found else None
        charset = encoding.resolve_encoding(label) if label and label.isascii() else None
        return "utf-8" if charset and charset.startswith("utf-16") else charset

    @property
    def undeclared(self) -> bool:
        """Whether only the header tells the charset."""
        return bool(self._in_header) and self._in_header != self._declared and not self.convert_before

    def declare(self) -> list[Spot]:
        """The edit that makes a style sheet or a piece of markup name its own charset, if one is needed."""
        label = _LABELS.get(self.charset) or self.charset.replace("cp125", "windows-125").replace("iso8", "iso-8")
        if self._syntax is Syntax.HTML:
            return self._declare_html(f'<meta charset="{label}">') if self.undeclared else []
        if self._syntax is Syntax.CSS:
            if not self.undeclared or self.text.isascii():
                return []
            found = re.match(_CSS_DECLARATION, self.text)
            return [edit(0, found.end() if found else 0, f'@charset "{label}";')]
        if self.convert_before or (self.undeclared and (self._declared or label != "utf-8")):
            start = 3 if self.convert_before else 0
            if found := re.compile(_XML_DECLARATION).match(self.text, start):
                return [edit(*found.span(1), f' encoding="{label}"')]
            return [edit(start, start, f'<?xml version="1.0" encoding="{label}"?>')]
        return []

    def _declare_html(self, meta: str) -> list[Spot]:
        opening = re.match(_HTML_OPENING, self._head)
        position = opening.end() if opening else 0
        # Anything but a comment ahead of the doctype would put the page into quirks mode.
        if position + len(meta) > _PRESCAN or (
            re.match(r"\s*<[!?]", self._head[position:])
            and not re.search(r"(?i)<!doctype|<html|<head", self._head[:position])
        ):
            self.convert_after = self.charset
            return []
        return [edit(position, position, meta)]
