"""What the scanners report: spots in a text, and what each holds."""

import re
from array import array
from collections.abc import Iterable, Iterator
from enum import StrEnum
from itertools import chain
from typing import Any, NamedTuple

from mirrorbot.links.kinds import Kind
from mirrorbot.links.urls import without_breaks


class Form(StrEnum):
    """How a spot is rewritten."""

    URL = "u"  # the local place if the target was copied, else the online URL
    MODULE = "m"  # the same, but a relative one starts with a dot
    BARE = "b"  # a module specifier that only an import map can resolve
    VARIABLE = "v"  # a URL in a page's custom property, which browsers resolve in the style sheet that uses it
    ONLINE = "o"  # always absolute
    OPTIONAL = "g"  # left alone unless the target was copied
    SHARED = "s"  # the same, in a script that pages in any folder may run
    FIXED = "f"  # fetched, never rewritten
    FOLDER = "d"  # a prefix of URLs in an import map
    IF_LOCAL = "l"  # deleted if the target was copied
    EDIT = "e"  # replaced by the text
    SCRIPTING = "x"  # replaced by the text when scripts are removed
    NEEDS_SERVER = "n"  # no change: only a sign that file:// will not do


class Reference(NamedTuple):
    text: str  # unescaped, without the fragment
    kind: Kind = Kind.MENTION
    form: Form = Form.URL
    escapes: str = ""  # a letter of `escaping` for each syntax around it, innermost first
    bases: tuple[str, ...] = ()  # what it resolves against, outermost first, if not the document's URL
    alias: str = ""  # the specifier that an import map gives it, or the custom property that holds it


Spot = tuple[int, int, int, Reference]  # start, start of the fragment, end

NEEDS_SERVER: Spot = (0, 0, 0, Reference("", form=Form.NEEDS_SERVER))
BLANKS = "".join(map(chr, range(33)))
_OTHER_SCHEME = re.compile(r"(?!https?:)[a-z][a-z0-9+.-]*:", re.IGNORECASE | re.ASCII)


class Spots:
    """A list of spots that takes 20 bytes for each."""

    def __init__(self, *sources: Iterable[Spot]) -> None:
        self.offsets = array("I")
        self.references: list[Reference] = []
        self.add(chain(*sources))

    def add(self, spots: Iterable[Spot], shift: int = 0) -> None:
        for start, split, end, reference in spots:
            self.offsets.extend((start + shift, split + shift, end + shift))
            self.references.append(reference)

    def __iter__(self) -> Iterator[Spot]:
        offsets = iter(self.offsets)
        return zip(offsets, offsets, offsets, self.references, strict=True)


def url_spot(
    text: str, kind: Kind, form: Form = Form.URL, *, shift: int = 0, escapes: str = "", own_page: bool = False
) -> Iterator[Spot]:
    """The spot of the URL that is the whole text, unless it has another scheme or names only a fragment."""
    url = text.lstrip(BLANKS)
    start = shift + len(text) - len(url)
    url = url.rstrip(BLANKS)
    path = url.partition("#")[0]
    written = without_breaks(path)
    if (written or own_page) and not _OTHER_SCHEME.match(written):
        if written.endswith(" "):
            written = written[:-1] + "%20"
        yield start, start + len(path), start + len(url), Reference(written, kind, form, escapes)


def edit(start: int, end: int, text: str = "", form: Form = Form.EDIT) -> Spot:
    return start, end, end, Reference(text, form=form)


def changed(spots: Iterable[Spot], **fields: Any) -> Iterator[Spot]:
    for start, split, end, reference in spots:
        yield start, split, end, reference._replace(**fields)


def repeated(*alternatives: str) -> str:
    """A pattern for any number of the alternatives that never backtracks, and so takes linear time and no memory."""
    # Without the atomic group, Python before 3.11.5 loses its place when a repetition fails halfway.
    return f"(?>{'|'.join(alternatives)})*+"
