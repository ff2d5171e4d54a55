"""Find the references in CSS."""

import re
from collections.abc import Iterator

from mirrorbot.links.escaping import CSS, CSS_ESCAPE, Unescaped
from mirrorbot.links.kinds import Kind
from mirrorbot.links.spots import NEEDS_SERVER, Form, Spot, changed, repeated, url_spot

_SPACE = r"[ \t\n\r\f]"
_COMMENT = r"/\*[\s\S]*?(?:\*/|\Z)"
_NOT_IN_NAMES = r"\x00-\x2c./:-@\[-^`{-\x7f"
_NAME = repeated(f"[^{_NOT_IN_NAMES}]++", rf"(?!\\[\n\r\f]){CSS_ESCAPE}")
_NAME_START = rf"(?=[^{_NOT_IN_NAMES}]|\\[^\n\r\f])"
_DOUBLE, _SINGLE = (repeated(rf"[^{quote}\\\n\r\f]++", CSS_ESCAPE) for quote in "\"'")
_STRING = f"\"{_DOUBLE}\"?|'{_SINGLE}'?"
_TOKEN = (
    rf"""(?:"(?P<double>{_DOUBLE})(?:"|\Z)|'(?P<single>{_SINGLE})(?:'|\Z)|{_STRING}"""
    rf"|@(?P<rule>{_NAME})|#{_NAME}|{_NAME_START}(?P<name>{_NAME})(?P<call>\()?|(?P<sign>[\s\S])|\Z)"
)
_DULL = repeated(
    r"[\x00-!$-&(-,.:-?\[\]^`{-\x7f]++",
    r"(?:var|rgba?|calc|not)\(",
    rf"{_NAME_START}{_NAME}(?!\()",
    f"#{_NAME}",
    _COMMENT,
    _STRING,
)
_NEXT_OF_NOTE = re.compile(_DULL + _TOKEN)
_NEXT = re.compile(repeated(_SPACE, _COMMENT) + _TOKEN)
_UNQUOTED = repeated(r"""[^\x00-\x20\x7f"'()\\]++""", rf"(?!\\[\n\r\f]){CSS_ESCAPE}")
_BAD_URL = repeated(r"[^)\\]++", r"\\[\s\S]?")
_URL_REST = re.compile(rf"""{_SPACE}*+(?:(?=["'])(?P<quoted>)|(?P<url>{_UNQUOTED}){_SPACE}*+(?:\)|\Z)|{_BAD_URL}\)?)""")
_IMAGE_SETS = ("image-set", "-webkit-image-set")
_PROPERTY = re.compile(r"\s*+([\w-]++)\s*+:")
_REACH = 200  # characters before a URL in which its property is looked for
_MASKS = ("mask", "mask-image", "-webkit-mask", "-webkit-mask-image")  # loaded with CORS, which fails on file://


def scan_css(text: str, kind: Kind = Kind.REQUISITE, form: Form = Form.URL, *, in_page: bool = False) -> Iterator[Spot]:
    for start, end in _url_spans(text):
        value = Unescaped(text[start:end], start, CSS)
        spots = list(value.lift(url_spot(value.text, kind, form)))
        declaration = _PROPERTY.match(text[max(0, start - _REACH) : start].rpartition(";")[2].rpartition("{")[2])
        name = declaration[1] if declaration else ""
        if spots and name in _MASKS:
            yield NEEDS_SERVER
        yield from changed(spots, form=Form.VARIABLE, alias=name) if in_page and name.startswith("--") else spots


def _url_spans(text: str) -> Iterator[tuple[int, int]]:
    position = 3 if text.startswith("\udcef\udcbb\udcbf") else 0
    calls: list[str] = []  # the open functions, from the outermost in which a string is a URL
    rule = ""  # the at-rule whose prelude this is, if it matters
    while position < len(text):
        token = (_NEXT if calls or rule else _NEXT_OF_NOTE).match(text, position)
        assert token
        position = token.end()
        group, span = token.lastgroup, None
        if group in ("double", "single"):
            if calls[-1] in ("url", *_IMAGE_SETS) if calls else rule == "import":
                span = token.span(group)
        elif group == "call":
            name = Unescaped(token["name"], 0, CSS).text.lower()
            if name == "url" and (rest := _URL_REST.match(text, position)) and rest.lastgroup != "quoted":
                position = rest.end()
                span = rest.span("url") if rest.lastgroup else None
            elif calls or name == "url" or name in _IMAGE_SETS:
                calls.append(name)
        elif group == "rule":
            name = Unescaped(token["rule"], 0, CSS).text.lower()
            rule = name if name in ("import", "namespace", "document", "-moz-document") else ""
            continue
        elif group == "sign":
            if token["sign"] in ";{}":
                rule = ""
                calls.clear()
            elif calls and token["sign"] == ")":
                calls.pop()
            elif calls and token["sign"] == "(":
                calls.append("")
        if span and rule in ("", "import"):
            yield span
        if rule == "import":
            rule = ""
