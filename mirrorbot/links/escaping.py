"""Read text that is escaped for the syntax around it, and escape a URL to stand in its place."""

import html
import html.entities
import re
from array import array
from bisect import bisect_right
from collections.abc import Callable, Iterable, Iterator

from mirrorbot.links.spots import Spot

# The syntaxes that may stand around a URL, a letter each.
MARKUP, CSS, STRING, SRCSET, REFRESH, PERCENT = "acjsrp"

_TABLES = {
    MARKUP: str.maketrans({"&": "&amp;", '"': "&quot;", "'": "&#39;", "<": "&lt;", ">": "&gt;", " ": "&#32;"}),
    CSS: str.maketrans({character: "\\" + character for character in "\\\"'() "}),
    STRING: str.maketrans({character: f"\\u{ord(character):04x}" for character in "\\\"'`$<"}),  # also valid JSON
    REFRESH: str.maketrans({"'": "%27"}),
    PERCENT: str.maketrans({"%": "%25"}),
}
_ENTITY = r"&(?:#[0-9]++;?|#[xX][0-9a-fA-F]++;?|[a-zA-Z][a-zA-Z0-9]*+(?:;|(?!=)))"
CSS_ESCAPE = r"\\(?:[0-9a-fA-F]{1,6}(?:\r\n|[ \t\n\r\f])?|\r\n|[\s\S]|\Z)"
_HEX = "[0-9a-fA-F]"
_STRING_ESCAPE = rf"\\(?:x{_HEX}{{2}}|u(?:[dD][89abAB]{_HEX}{{2}}\\u)?{_HEX}{{4}}|u\{{{_HEX}{{1,6}}\}}|\r\n|[\s\S])"
_CONTROLS = dict(zip("bfnrtv0", "\b\f\n\r\t\v\0", strict=True))


def escape(url: str, escapes: str) -> str:
    for syntax in escapes:
        if syntax != SRCSET:
            url = url.translate(_TABLES[syntax])
        elif url.endswith(","):
            url = url[:-1] + "%2C"
    return url


class Unescaped:
    """A piece of text with its escapes read, which remembers where each character came from."""

    def __init__(self, raw: str, start: int, syntax: str) -> None:
        self.text = raw
        self._start = start
        self._syntax = syntax
        self._ends = array("I")  # of each escape, in `text`
        self._shifts = array("i", (0,))  # from `text` to `raw`, after that many escapes
        if syntax:
            sign, pattern, read = _READERS[syntax]
            if sign in raw:
                self.text = re.sub(pattern, lambda found: self._note(found, read(found[0])), raw)

    def _note(self, found: re.Match[str], meaning: str) -> str:
        self._shifts.append(self._shifts[-1] + len(found[0]) - len(meaning))
        self._ends.append(found.end() - self._shifts[-1])
        return meaning

    def lift(self, spots: Iterable[Spot]) -> Iterator[Spot]:
        """Spots in this text, as spots in the text around it."""
        origin = self._origin
        for start, split, end, reference in spots:
            yield (
                origin(start),
                origin(split),
                origin(end),
                reference._replace(escapes=reference.escapes + self._syntax),
            )

    def _origin(self, position: int) -> int:
        return self._start + position + self._shifts[bisect_right(self._ends, position)]


def _character(code: int) -> str:
    return chr(code) if 0 < code < 0xD800 or 0xDFFF < code <= 0x10FFFF else "\ufffd"


def _read_entity(entity: str) -> str:
    if entity[1] != "#":
        return html.entities.html5.get(entity[1:], entity)
    digits = entity[2:].strip("xX;").lstrip("0")[:8] or "0"
    code = int(digits, 16 if entity[2] in "xX" else 10)
    return html.unescape(f"&#{code};") if 0x80 <= code < 0xA0 else _character(code)


def _read_css(sequence: str) -> str:
    if sequence[1:2] in "\r\n\f":
        return ""
    return _character(int(sequence[1:], 16)) if sequence[1] in "0123456789abcdefABCDEF" else sequence[1]


def _read_string(sequence: str) -> str:
    if sequence[1] in "\r\n":
        return ""
    if len(sequence) == 2:
        return _CONTROLS.get(sequence[1], sequence[1])
    if len(sequence) == 12:
        return bytes.fromhex(sequence.replace("\\u", "")).decode("utf-16-be", "replace")[0]
    return _character(int(sequence[2:].strip("{}"), 16))


_READERS: dict[str, tuple[str, str, Callable[[str], str]]] = {
    MARKUP: ("&", _ENTITY, _read_entity),
    CSS: ("\\", CSS_ESCAPE, _read_css),
    STRING: ("\\", _STRING_ESCAPE, _read_string),
    PERCENT: ("%", r"%[0-7][0-9a-fA-F]", lambda sequence: chr(int(sequence[1:], 16))),
}
