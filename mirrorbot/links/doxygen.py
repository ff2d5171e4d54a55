"""The files behind a Doxygen manual's navigation tree and search box, whose names its scripts put together.

The data that they work from is in scripts of a fixed shape. The copy keeps those names, so nothing is rewritten.
"""

import re
from collections.abc import Iterator

from mirrorbot.links.kinds import Kind
from mirrorbot.links.spots import Form, Reference, Spot

_OPENING = 4096  # characters, which leaves room for the licence
_TREE = re.compile(r'^var \w++ =\r?\n\[\r?\n ++\[ "', re.MULTILINE)
_BRANCH = re.compile(r'", (?:null|"(?:([\w./-]++)(?:#[^"\s]*+)?|[^"\s]*+)"), (?:"([\w./-]++)" \]|null|\[)')
_TREE_INDEX = re.compile(r"var NAVTREEINDEX =\s*+\[([^\]]*+)")
_SUBFOLDER = re.compile(r"/d[0-9a-f]/d[0-9a-f]{2}/[^/]*+$")
_SEARCH = re.compile(r"var indexSectionsWithContent =\s*+(\{.*?)var indexSectionNames =\s*+(\{[^}]*+)", re.DOTALL)
_SECTION = re.compile(r'^ ++(\d{1,2}): "(.*)"', re.MULTILINE)
_MOST_INITIALS = 10_000


def scan_doxygen(text: str, url: str) -> Iterator[Spot]:
    """Yields nothing for any other script."""
    for name, kind in _tree_files(text, url) if _TREE.search(text, 0, _OPENING) else _search_files(text):
        yield 0, 0, 0, Reference(name, kind, Form.FIXED)


def _tree_files(text: str, url: str) -> Iterator[tuple[str, Kind]]:
    root = "../../" if _SUBFOLDER.search(url) else ""
    for page, children in _BRANCH.findall(text):
        if page:
            yield root + page, Kind.PAGE
        if children:
            yield f"{root}{children}.js", Kind.GUESS
    if index := _TREE_INDEX.search(text):
        for number in range(index[1].count('"') // 2):
            yield f"navtreeindex{number}.js", Kind.GUESS


def _search_files(text: str) -> Iterator[tuple[str, Kind]]:
    """One script for each initial of each section. Up to version 1.9.4 there is also a page around each."""
    if found := _SEARCH.match(text):
        initials, names = (dict(_SECTION.findall(part)) for part in found.groups())
        for section, name in names.items():
            if name.isidentifier():
                for number in range(min(len(initials.get(section, "")), _MOST_INITIALS)):
                    yield from ((f"{name}_{number:x}.{ending}", Kind.GUESS) for ending in ("js", "html"))
        yield "nomatches.html", Kind.GUESS
