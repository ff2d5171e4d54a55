"""Find the references in RSS, Atom and sitemaps, and the style sheet of any other XML."""

from collections.abc import Iterator

from mirrorbot.links.kinds import Kind
from mirrorbot.links.markup import scan_character_data, scan_stylesheet_instruction
from mirrorbot.links.spots import Form, Spot, url_spot
from mirrorbot.links.tags import Tag
from mirrorbot.links.tokens import character_data, next_tag

_ROOTS = ("rss", "feed", "rdf", "urlset", "sitemapindex")
# An entry's guid or id is left out: readers would take an entry with another one for new.
_URL_ELEMENTS = ("link", "loc", "url", "icon", "logo", "uri", "comments", "commentrss", "content_loc", "thumbnail_loc")
_URL_ATTRIBUTES = ("href", "url", "src")


def scan_feed(text: str) -> Iterator[Spot]:
    position, root = 0, ""
    while (token := next_tag(xml=True).match(text, position)) and token.lastgroup:
        position = token.end()
        if token.lastgroup == "sheet":
            yield from scan_stylesheet_instruction(text, *token.span("sheet"))
        elif token.lastgroup == "start":
            tag = Tag(token["start"])
            element = tag.name.rpartition(":")[2]
            root = root or element
            if root not in _ROOTS:
                return
            for name in _URL_ATTRIBUTES:
                if value := tag.value(name):
                    shift = token.start("start")
                    for start, split, end, reference in value.lift(url_spot(value.text, Kind.MENTION, Form.ONLINE)):
                        yield start + shift, split + shift, end + shift, reference
            if element in _URL_ELEMENTS and not tag.self_closing and (data := character_data().match(text, position)):
                content = scan_character_data(text, *data.span())
                if "<" not in content.text:
                    yield from content.lift(url_spot(content.text, Kind.MENTION, Form.ONLINE))
