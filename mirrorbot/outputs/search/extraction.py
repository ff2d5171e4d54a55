"""What a page says: its title, and its own text in passages that a link can lead to."""

import re
from collections.abc import Iterator
from itertools import islice

import turbohtml
from msgspec import Struct
from turbohtml import Element, Node, PlainText, Text

from mirrorbot.outputs.search.shards import Passage

MOST_CHARACTERS = 4_000_000
LONGEST_PASSAGE = 1200
LONGEST_HEADING = 300

_UNREAD = (
    "script, style, template, noscript, iframe, noembed, noframes, svg, select, button, textarea, rt, rp, "
    "a.headerlink, a.anchor-link, a.header-anchor, a.hash-link, .mw-editsection"
)
_SURROUNDINGS = (
    "nav, [role=navigation], [role=banner], [role=contentinfo], [role=search], .navheader, .navfooter, "
    ":is(footer, .footer, #footer):not(article *, section *, blockquote *)"
)
_PERHAPS_MENUS = "header, aside, " + ", ".join(
    f":is(div, ul, ol, table, td, p):is([class*={word} i], [id*={word} i])"
    for word in ("nav", "menu", "sidebar", "breadcrumb", "toc")
)
_MAIN = "main, [role=main]"
_LANDMARKS = "h1, h2, h3, h4, h5, h6, dt[id], a[name]"
_LAYOUT = PlainText(bullet="", images=True, table_cell_separator=" ")
_CUT = "\ufdd0"  # a code point that Unicode keeps out of text
_PASSAGE = re.compile(
    rf".{{1,{LONGEST_PASSAGE}}}$"  # all that is left,
    rf"|.{{{LONGEST_PASSAGE // 2},{LONGEST_PASSAGE}}}(?:\. |。)"  # or up to the end of a sentence,
    rf"|.{{1,{LONGEST_PASSAGE}}}[ ，、]"  # or of a word
    rf"|.{{{LONGEST_PASSAGE}}}"
)
_EMPTY_XML_ELEMENT = re.compile(r"<(title|script|style|textarea|iframe|a)\b([^<>]*)/>")


class Content(Struct):
    title: str
    passages: list[Passage]
    first_heading: str = ""  # the first h1, which often is the title without the name of the site
    link_share: float = 0  # how much of the text is the text of links


def read_text(text: str) -> Content:
    return Content("", list(_passages("", "", text[:MOST_CHARACTERS])))


def read_html(markup: str, *, is_xml: bool = False) -> Content:
    if is_xml:
        markup = _EMPTY_XML_ELEMENT.sub(r"<\1\2></\1>", markup)
    document = turbohtml.parse(markup.replace(_CUT, ""), positions=False, allow_declarative_shadow_roots=False)
    document.remove(_UNREAD)
    title = _line(document.select_one("title"))[:LONGEST_HEADING]
    first_heading = _line(document.select_one(f":is({_MAIN}) h1") or document.select_one("h1"))[:LONGEST_HEADING]
    if (body := document.select_one("body")) is None:
        return Content(title, [])
    main = _without_surroundings(body)
    link_share = _link_share(main)
    for numbered in main.select("ol"):
        numbered.tag = "ul"
    starts = _mark_sections(main)
    texts = main.to_text(_LAYOUT)[:MOST_CHARACTERS].split(_CUT)
    passages = [passage for start, text in zip(starts, texts, strict=False) for passage in _passages(*start, text)]
    return Content(title or first_heading, passages, first_heading, link_share)


def _without_surroundings(body: Element) -> Element:
    """The part of a page that is its own, without what a site repeats around every page."""
    for element in body.select(_SURROUNDINGS):
        if element.select_one(_MAIN) is None:  # An end tag that is missing puts the whole page inside.
            element.extract()
    main = body.select_one(_MAIN)
    if main is None or _length(main) < _length(body) / 2:
        main = body
    whole = _length(main)
    for element in main.select(_PERHAPS_MENUS):
        if _link_share(element) > 0.6 and _length(element) < whole * 0.8:
            element.extract()
    return main


def _mark_sections(main: Element) -> list[tuple[str, str]]:
    """Put _CUT before each section of the text, and return the anchor and heading of each."""
    starts = [("", "")]
    landmarks = [(element, _anchor(element)) for element in main.select(_LANDMARKS)]
    for element, anchor in landmarks:
        if element.tag == "a":
            if element.closest("h1, h2, h3, h4, h5, h6, dt[id]") is None:
                starts.append((anchor, ""))
                element.insert_before(Text(_CUT))
        elif element.tag == "dt":
            starts.append((anchor, _defined_name(element, anchor)))
            element.insert_before(Text(_CUT))
        elif (
            element.select_one("h1, h2, h3, h4, h5, h6, dt") is None
            and 0 < len(heading := _line(element)) <= LONGEST_HEADING
        ):
            starts.append((anchor or starts[-1][0], heading))
            element.set_text(_CUT)
    return starts


def _anchor(element: Element) -> str:
    """The fragment that leads to an element: its own, one inside or just before it, or that of a block it opens."""
    if name := _name(element) or _name(element.select_one("[id], a[name]")):
        return name
    for block in islice((element, *islice(element.ancestors, 4)), 4):
        before = next((node for node in islice(block.previous_siblings, 4) if _name(node) or node.text.strip()), None)
        if before is not None:
            return "" if before.text.strip() else _name(before)
        if name := _name(block.parent):
            return name
    return ""


def _name(node: Node | None) -> str:
    if not isinstance(node, Element):
        return ""
    return node.attr("id") or (node.tag == "a" and node.attr("name")) or ""


def _defined_name(term: Element, anchor: str) -> str:
    """What a term of a definition list defines. Manuals give `gather(*aws)` its full name as its id."""
    name = _line(term).partition("(")[0].strip()[:LONGEST_HEADING]
    return anchor if "." in anchor and not anchor.startswith("id-") and anchor.rpartition(".")[2] in name else name


def _passages(anchor: str, heading: str, text: str) -> Iterator[Passage]:
    for piece in _PASSAGE.findall(" ".join(text.split())) or ([""] if heading else []):
        yield Passage(anchor, heading, piece.strip())


def _line(element: Element | None) -> str:
    return "" if element is None else " ".join(element.to_text(_LAYOUT).split())


def _length(element: Element) -> int:
    text = element.text
    return len(text) - text.count(" ") - text.count("\n") - text.count("\t")


def _link_share(element: Element) -> float:
    return min(1, sum(map(_length, element.select("a[href]"))) / (_length(element) or 1))
