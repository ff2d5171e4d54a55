"""Patterns that step through markup. The regex engine passes over all that cannot hold a reference."""

import re
from collections import Counter
from functools import cache

from mirrorbot.links.elements import READ_ALWAYS, READ_IF_CALLING
from mirrorbot.links.spots import repeated
from mirrorbot.links.tags import ATTRIBUTE_NAME, CDATA, COMMENT, NAME, SPACE, TAG_REST, VALUE, Tag

RAW_TEXT = frozenset(("script", "style", "textarea", "title", "xmp", "iframe", "noembed", "noframes", "plaintext"))
_ALWAYS_READ = "|".join(sorted(RAW_TEXT | {"svg", "math", "noscript", "meta", "param", "video", "audio", "img"}))
_END = rf"[{SPACE}/>]"

_COMMON_ATTRIBUTES = repeated(' (?:class|title|id|role|rel|target|tabindex|aria-[a-z]++)="[^"]*+"')
_COMMON_NAME = "div|span|code|li|d[dtl]|p|wbr|ul|t[dr]|em|pre|h[1-6r]|section|b|i|strong"
_COMMON_TAG = rf"(?:/[a-z0-9]++|(?:{_COMMON_NAME}){_COMMON_ATTRIBUTES})>"
_DULL_ATTRIBUTE = (
    rf"[{SPACE}/]*+(?:"
    rf"""(?i:{READ_IF_CALLING})=(?:"[^"(&]*+"|'[^'(&]*+')|(?i:data-[\w-]*+|value)=(?:"[^"./?&]*+"|'[^'./?&]*+')"""
    rf"|(?!(?i:(?:{READ_ALWAYS}|{READ_IF_CALLING})[{SPACE}/>=]|data-)){ATTRIBUTE_NAME}{VALUE})"
)
_DULL_REST = repeated(_DULL_ATTRIBUTE) + rf"[{SPACE}/]*+>"
_DULL_META = 'meta name="(?:keywords|description|viewport)" content="[^"]*+">'
_DULL_TAG = rf"{_DULL_META}|(?!(?i:{_ALWAYS_READ}){_END}){NAME}{_DULL_REST}"
_LINK_START = f'a{_COMMON_ATTRIBUTES} href="'
_LINK_REST = f'"{_COMMON_ATTRIBUTES}>'
_PLAIN_LINK = (
    f"(?P<plain><){_LINK_START}"
    rf'(?P<path>(?:https?://)?+[^\x00-\x20"#&:]{{1,400}}+)(?P<link>(?:#[^\x00-\x20"]*+)?+){_LINK_REST}'
)
_NO_TAG = rf"{COMMENT[1:]}|[!?][^>]*+>?|/(?![a-zA-Z])[^>]*+>?|(?![a-zA-Z/])"
_START_TAG = rf"(?P<start><{NAME}{TAG_REST})"

_SCRIPT_STEPS = {
    "plain": re.compile(rf"</script{_END}|<!(?=--)", re.IGNORECASE | re.ASCII),
    "escaped": re.compile(rf"</?script{_END}|-->", re.IGNORECASE | re.ASCII),
    "twice escaped": re.compile(rf"</script{_END}|-->", re.IGNORECASE | re.ASCII),
}
END_TAG = re.compile(rf"</{NAME}(?:{TAG_REST}|[\s\S]*+)")


@cache
def next_in_html(*, plain_links: bool) -> re.Pattern[str]:
    """Matches up to the next start tag of note. With `plain_links`, simple links need no further parsing."""
    dull = [_COMMON_TAG, _DULL_TAG, f"/{NAME}{TAG_REST}", _NO_TAG]
    if not plain_links:
        return re.compile(repeated(f"[^<]*+<(?:{'|'.join(dull)})") + f"[^<]*+{_START_TAG}?", re.ASCII)
    own_page = f'{_LINK_START}#[^"]*+{_LINK_REST}'
    others = f"(?!{_LINK_START})(?:{'|'.join(dull[1:])})"
    return re.compile(
        repeated(f"[^<]*+<(?:{_COMMON_TAG}|{own_page}|{others})") + f"[^<]*+(?:{_PLAIN_LINK}|{_START_TAG})?", re.ASCII
    )


@cache
def next_tag(*, xml: bool) -> re.Pattern[str]:
    """Matches up to the next start or end tag, in XML or in SVG and MathML within HTML."""
    skipped = ["[^<]++", CDATA]
    if xml:
        skipped += [r"<!DOCTYPE[^>\[]*+\[" + repeated(r"""[^\]"'<]++""", '"[^"]*+"?', "'[^']*+'?", COMMENT, "<")]
        skipped += [rf"<(?!\?xml-stylesheet\s)(?:{_NO_TAG})"]
    else:
        skipped += [f"<(?:{_NO_TAG})"]
    return re.compile(repeated(*skipped) + rf"(?:{_START_TAG}|</(?P<end>{NAME}){TAG_REST}|<(?P<sheet>\?[^>]*+>))?")


@cache
def character_data() -> re.Pattern[str]:
    return re.compile(repeated("[^<]++", CDATA, f"<(?:{_NO_TAG})"))


def raw_text_end(text: str, name: str, position: int, limit: int) -> int:
    """Where the content of an element that holds no markup ends."""
    if name != "script":
        found = None if name == "plaintext" else re.compile(f"(?ai)</{name}{_END}").search(text, position, limit)
        return found.start() if found else limit
    state = "plain"
    while found := _SCRIPT_STEPS[state].search(text, position, limit):
        position = found.end()
        if found[0] == "-->":
            state = "plain"
        elif found[0] == "<!" or state == "twice escaped":
            state = "escaped"
        elif found[0][1] == "/":
            return found.start()
        else:
            state = "twice escaped"
    return limit


_HTML_INSIDE = frozenset(
    ("svg foreignobject", "svg desc", "svg title", *(f"math m{end}" for end in ("i", "o", "n", "s", "text")))
)
_ONLY_HTML = frozenset(
    "b big blockquote body br center code dd div dl dt em embed h1 h2 h3 h4 h5 h6 head hr i img li listing menu meta "  # noqa: SIM905
    "nobr ol p pre ruby s small span strong strike sub sup table tt u ul var".split()
)


class ForeignContent:
    """The SVG and MathML elements that are open in an HTML document. Inside them, no element holds raw text."""

    def __init__(self) -> None:
        self.open: list[tuple[str, str, bool]] = []  # language, name, and whether HTML goes inside
        self._counts: Counter[str] = Counter()

    def start(self, tag: Tag) -> bool:
        """Note a start tag, and say whether its element is foreign."""
        if tag.name in _ONLY_HTML or (tag.name == "font" and tag.attributes.keys() & {"color", "face", "size"}):
            self._leave()
        if self.open and not self.open[-1][2]:
            language = "svg" if (self.open[-1][1], tag.name) == ("annotation-xml", "svg") else self.open[-1][0]
        elif tag.name in ("svg", "math"):
            language = tag.name
        else:
            return False
        if not tag.self_closing:
            holds_html = f"{language} {tag.name}" in _HTML_INSIDE or (
                tag.name == "annotation-xml" and tag.keyword("encoding") in ("text/html", "application/xhtml+xml")
            )
            self.open.append((language, tag.name, holds_html))
            self._counts[tag.name] += 1
        return True

    def end(self, name: str) -> None:
        if self._counts[name]:
            while self._pop() != name:
                pass
        elif name in _ONLY_HTML or name in ("a", "button", "td", "th", "section", "nav", "header", "footer", "label"):
            self._leave()

    def _leave(self) -> None:
        while self.open and not self.open[-1][2]:
            self._pop()

    def _pop(self) -> str:
        name = self.open.pop()[1]
        self._counts[name] -= 1
        return name
