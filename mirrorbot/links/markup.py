"""Find the references in HTML, XHTML and SVG."""

import re
from collections.abc import Iterator
from functools import lru_cache
from operator import attrgetter
from typing import NamedTuple

from mirrorbot.links.assets import embedded_assets
from mirrorbot.links.css import scan_css
from mirrorbot.links.elements import removal_of, scan_tag
from mirrorbot.links.escaping import MARKUP, Unescaped
from mirrorbot.links.kinds import Kind, is_script_type
from mirrorbot.links.manifests import scan_import_map
from mirrorbot.links.scripts import Script
from mirrorbot.links.spots import NEEDS_SERVER, Form, Reference, Spot, Spots, edit, url_spot
from mirrorbot.links.tags import Tag
from mirrorbot.links.tokens import (
    END_TAG,
    RAW_TEXT,
    ForeignContent,
    character_data,
    next_in_html,
    next_tag,
    raw_text_end,
)

DEEPEST_SRCDOC = 5
LONGEST_BASE = 2048
_LONGEST_CACHED_TAG = 400
_STRUCTURAL = RAW_TEXT | {"svg", "math", "noscript", "base", "meta", "link"}


class Anchor(NamedTuple):
    spot: int  # its number among the spots
    tag: Tag | None  # None for a plain link, which is parsed only if it has no text
    start: int
    content: int  # where its content starts


class _Parsed(NamedTuple):
    tag: Tag
    element: str
    spots: tuple[Spot, ...]
    removal: Form | None


def _parse(text: str, xml: bool) -> _Parsed:
    tag = Tag(text)
    element = tag.name.rpartition(":")[2] if xml else tag.name
    return _Parsed(tag, element, tuple(scan_tag(tag, element)), removal_of(tag, element))


_parse_cached = lru_cache(maxsize=4096)(_parse)


def scan_stylesheet_instruction(text: str, start: int, end: int) -> Spots:
    """The reference in <?xml-stylesheet ...?>, given the span from its first question mark."""
    spots = Spots()
    if href := Tag("<" + text[start + 1 : end]).value("href"):
        spots.add(href.lift(url_spot(href.text, Kind.REQUISITE)), start)
    return spots


def scan_character_data(text: str, start: int, end: int) -> Unescaped:
    """The text of an XML element."""
    content = text[start:end]
    if "<![CDATA[" in content:
        return Unescaped(content.replace("<![CDATA[", " " * 9).replace("]]>", " " * 3), start, "")
    return Unescaped(content, start, MARKUP)


class Markup:
    """One pass over a document."""

    def __init__(self, text: str, *, xml: bool = False, anchors: bool = False, depth: int = 0) -> None:
        self.spots = Spots()
        self.anchors: list[Anchor] = []  # only if asked for
        self.unseen: list[tuple[int, int]] = []  # the spans whose content is not shown as text
        self.declarations: list[Spot] = []  # the edits that would take out each <meta> that names a charset
        self.has_scripts = False
        self.base: tuple[str, int] | None = None  # its href, and how many spots came before it
        self._text = text
        self._xml = xml
        self._wants_anchors = anchors
        self._depth = depth
        self._foreign = ForeignContent()
        self._in_noscript = False
        self._sheet = ""  # the href of the style sheet that is most likely the site's own
        self._scan(0, len(text))
        self._place_variables()
        if self.base:
            self._apply_base(*self.base)

    def _scan(self, position: int, limit: int) -> None:
        text = self._text
        add_offsets, add_reference = self.spots.offsets.extend, self.spots.references.append
        while True:
            if self._xml or self._foreign.open:
                steps = next_tag(xml=self._xml)
            else:
                steps = next_in_html(plain_links=not self.base)
            for token in steps.finditer(text, position, limit):
                if token.lastgroup != "link":
                    break
                if self._wants_anchors:
                    self.anchors.append(Anchor(len(self.spots.references), None, token.start("plain"), token.end()))
                add_offsets((token.start(2), token.end(2), token.end(3)))
                add_reference(_plain_link(token[2]))
            if not token.lastgroup:
                return
            position = token.end()
            if token.lastgroup == "start":
                position = self._start_tag(token.start("start"), position, limit)
            elif token.lastgroup == "sheet":
                self.spots.add(scan_stylesheet_instruction(text, *token.span("sheet")))
            elif not self._xml:
                self._foreign.end(token["end"].lower())
            elif token["end"] == "noscript":
                self._remove(token.start("end") - 2, position, Form.SCRIPTING)

    def _start_tag(self, start: int, end: int, limit: int) -> int:
        """Note what a start tag holds, and return where markup goes on."""
        parse = _parse_cached if end - start <= _LONGEST_CACHED_TAG else _parse
        tag, element, spots, removal = parse(self._text[start:end], self._xml)
        if self._wants_anchors and element in ("a", "area"):
            first = len(self.spots.references)
            links = [number for number, spot in enumerate(spots, first) if spot[3].kind is Kind.PAGE]
            self.anchors += [Anchor(number, tag, start, end) for number in links]
        self.spots.add(spots, start)
        if removal:
            closing = END_TAG.match(self._text, end, limit) if self._xml and not tag.self_closing else None
            self._remove(start, closing.end() if closing else end, removal)
        if element not in _STRUCTURAL and not self._foreign.open:
            return end
        foreign = self._xml or self._foreign.start(tag)
        if element == "base" and (self._xml or not foreign):
            self._read_base(tag, start)
        elif element == "meta":
            if "charset" in tag.attributes or tag.keyword("http-equiv") == "content-type":
                self.declarations.append(edit(start, end))
        elif element == "link":
            self._note_sheet(tag)
        elif element == "noscript":
            return self._noscript(start, end, limit)
        elif element == "iframe" and self._depth < DEEPEST_SRCDOC and (page := tag.value("srcdoc")):
            self.spots.add(page.lift(Markup(page.text, depth=self._depth + 1).spots), start)
        if element in ("script", "style") or (element in RAW_TEXT and not foreign):
            return self._content(tag, element, start, end, limit, foreign=foreign)
        return end

    def _content(self, tag: Tag, element: str, start: int, end: int, limit: int, *, foreign: bool) -> int:
        text = self._text
        if not foreign:
            stop = raw_text_end(text, element, end, limit)
        else:
            stop = end if tag.self_closing or not (data := character_data().match(text, end, limit)) else data.end()
        self.unseen.append((end, stop))
        if element in ("script", "style") and stop > end:
            content = scan_character_data(text, end, stop) if foreign else Unescaped(text[end:stop], end, "")
            self.spots.add(content.lift(_scan_content(tag, element, content.text)))
        closing = None if foreign and tag.self_closing else END_TAG.match(text, stop, limit)
        if closing and element not in closing[0][:40].lower():
            closing = None
        if element == "script":
            self.has_scripts |= _script_type(tag) in ("classic", "module")
            if _script_type(tag) == "module":
                self.spots.add([NEEDS_SERVER])
            self._remove(start, closing.end() if closing else stop, Form.SCRIPTING)
        return closing.end() if closing and not foreign else stop

    def _noscript(self, start: int, end: int, limit: int) -> int:
        """With scripts on, nothing that opens inside this element can reach past its end tag."""
        self._remove(start, end, Form.SCRIPTING)
        if self._xml or self._in_noscript or self._foreign.open:
            return end
        stop = raw_text_end(self._text, "noscript", end, limit)
        self.unseen.append((end, stop))
        self._in_noscript = True
        self._scan(end, stop)
        self._in_noscript = False
        self._foreign = ForeignContent()
        if closing := END_TAG.match(self._text, stop, limit):
            self._remove(stop, closing.end(), Form.SCRIPTING)
        return stop

    def _remove(self, start: int, end: int, form: Form) -> None:
        # A stray "<" must not meet the text that follows and make a tag of it.
        self.spots.add([edit(start, end, " " if self._text[start - 1 : start] == "<" else "", form)])

    def _read_base(self, tag: Tag, start: int) -> None:
        if self.base is None and "href" in tag.attributes:
            href = tag.value("href")
            self.base = (href.text if href and len(href.text) <= LONGEST_BASE else ""), len(self.spots.references)
        self.spots.add(tag.removal("href"), start)

    def _note_sheet(self, tag: Tag) -> None:
        """The last sheet counts, but one that names no host outranks those that do."""
        href = tag.value("href") if tag.keyword("rel") == "stylesheet" else None
        if href and len(href.text) <= LONGEST_BASE and ("//" not in href.text or "//" in (self._sheet or "//")):
            self._sheet = href.text

    def _place_variables(self) -> None:
        """A custom property that the page does not use itself is there for its style sheet."""
        references = self.spots.references
        if Form.VARIABLE not in map(attrgetter("form"), references):
            return
        used = set(re.findall(r"var\(\s*+(--[\w-]++)", self._text))
        for number, reference in enumerate(references):
            if reference.form is Form.VARIABLE and reference.alias:
                if self._sheet and reference.alias not in used:
                    references[number] = reference._replace(bases=(self._sheet,), alias="")
                else:
                    references[number] = reference._replace(form=Form.URL, alias="")

    def _apply_base(self, href: str, first: int) -> None:
        """What loads before <base> is parsed does not see it, but a link does when it is clicked."""
        references, rebased = self.spots.references, {}
        for number, reference in enumerate(references):
            if number >= first or reference.kind in (Kind.PAGE, Kind.MENTION, Kind.GUESS):
                if reference not in rebased:
                    rebased[reference] = reference._replace(bases=(href, *reference.bases))
                references[number] = rebased[reference]


@lru_cache(maxsize=16384)
def _plain_link(path: str) -> Reference:
    return Reference(path, Kind.PAGE, Form.URL, MARKUP)


def _script_type(tag: Tag) -> str:
    declared = tag.keyword("type")
    return "classic" if not declared or is_script_type(declared) else declared


def _scan_content(tag: Tag, element: str, text: str) -> Iterator[Spot]:
    if element == "style":
        if tag.keyword("type") in ("", "text/css"):
            yield from scan_css(text, in_page=True)
    elif _script_type(tag) == "importmap":
        yield from scan_import_map(text)
    elif _script_type(tag) in ("classic", "module", "application/json"):
        if "src" not in tag.attributes:
            yield from Script(text).spots()
    elif re.search("template|html|tmpl", _script_type(tag)):
        for url in embedded_assets(text):
            yield from url.lift(url_spot(url.text, Kind.GUESS, Form.OPTIONAL))
