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
    "script, style, template, noscript, iframe, noembed, noframes, svg, select, textarea, rt, rp, "
    "a.headerlink, a.anchor-link, a.header-anchor, a.hash-link, .mw-editsection"
)
_SURROUNDINGS = (
    "nav, [role=navigation], [role=banner], [role=contentinfo], [role=search], .navheader, .navfooter, "
    ":is(footer, .footer, #footer):not(article *, section *, blockquote *)"
)
_PERHAPS_MENUS = "header:not(article *, main *), aside, :is(div, ul, ol, table, td, p):is({})".format(
    ", ".join(
        f"[{attribute}{test} i]"
        for attribute in ("class", "id")
        for test in ("*=menu", "*=sidebar", "*=breadcrumb", "^=nav", "$=nav", "*=' nav'", "^=toc", "$=toc")
    )
)
_MAIN = "main, [role=main]"
_HEADINGS = "h1, h2, h3, h4, h5, h6, dt[id]"
_LANDMARKS = f"{_HEADINGS}, a[name]:not(:is({_HEADINGS}) *)"
_ODD_BLOCKS = "caption, ol, pre, center, form, fieldset, legend, label, button, dialog, hgroup, dir, xmp, listing"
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
    document = turbohtml.parse(markup, positions=False, allow_declarative_shadow_roots=False)
    document.remove(_UNREAD)
    title = _line(document.select_one("title"))[:LONGEST_HEADING]
    first_heading = _line(document.select_one(f":is({_MAIN}) h1") or document.select_one("h1"))[:LONGEST_HEADING]
    if (body := document.select_one("body")) is None:
        return Content(title, [])
    main = _without_surroundings(body)
    link_share = _link_share(main)
    _simplify_blocks(main)
    passages = [passage for section in _sections(main) for passage in _passages(*section)]
    return Content(title or first_heading, passages, first_heading, link_share)


def _without_surroundings(body: Element) -> Element:
    """The part of a page that is its own, without what a site repeats around every page."""
    nearly_all = _length(body) * 0.9
    for element in body.select(_SURROUNDINGS):
        # An end tag that is missing puts the whole page inside.
        if _length(element) < nearly_all and element.select_one(_MAIN) is None:
            element.extract()
    main = body.select_one(_MAIN)
    if main is None or _length(main) < _length(body) / 2:
        main = body
    nearly_all = _length(main) * 0.9
    for element in main.select(_PERHAPS_MENUS):
        if _length(element) < nearly_all and _link_share(element) > 0.6:
            element.extract()
    return main


def _simplify_blocks(main: Element) -> None:
    """Left alone, `to_text` would skip captions, number lists, and run other blocks into their neighbours."""
    for caption in main.select("table > caption"):
        if (table := caption.closest("table")) is not None:
            table.insert_before(caption)
    for element in main.select(_ODD_BLOCKS):
        element.tag = "div"


def _sections(main: Element) -> Iterator[tuple[str, str, str]]:
    """The anchor, heading and text of each section. A numbered mark shows where each begins in the text."""
    starts = {"": ("", "")}
    anchor = ""
    for element, own_anchor in [(element, _anchor(element)) for element in main.select(_LANDMARKS)]:
        if (heading := _heading(element, own_anchor)) is not None:
            anchor, number = own_anchor or anchor, str(len(starts))
            starts[number] = anchor, heading
            element.insert_before(Text(f"{_CUT}{number}{_CUT}"))
            if element.tag not in ("a", "dt"):
                element.extract()
    pieces = ["", *re.split(f"{_CUT}([0-9]+){_CUT}", main.to_text(_LAYOUT)[:MOST_CHARACTERS])]
    for number, text in zip(pieces[::2], pieces[1::2], strict=True):
        yield *starts.get(number, ("", "")), text


def _heading(element: Element, anchor: str) -> str | None:
    """The heading of the section that an element begins, or None if it begins none."""
    if element.tag == "a":
        return ""
    if element.tag == "dt":
        return _defined_name(element, anchor)
    is_unclosed = element.select_one(_HEADINGS) is not None
    return heading if not is_unclosed and 0 < len(heading := _line(element)) <= LONGEST_HEADING else None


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
    name = node.attr("id") or (node.tag == "a" and node.attr("name")) or ""
    return name if len(name) <= LONGEST_HEADING else ""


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
