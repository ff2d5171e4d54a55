"""Which files of a mirror are searched, and how much each is linked to."""

from collections import Counter
from typing import NamedTuple

from mirrorbot import __version__
from mirrorbot.outputs.search.shards import name_for
from mirrorbot.store.catalog import Catalog
from mirrorbot.store.records import LINK_BITS, SavedFile

_PLAIN_TEXT = ("text/plain", "text/markdown", "text/x-markdown", "text/x-rst", "text/csv", "text/tab-separated-values")


class Page(NamedTuple):
    id: int
    name: str  # of its text's shard; it changes whenever the page must be read again
    standing: int  # 0 to 9


def pages_of(catalog: Catalog) -> list[Page]:
    """The pages in the order of their paths. Of several with the same bytes, the shortest path stands for all."""
    files = sorted(filter(_is_searched, catalog.files.each()), key=lambda file: (len(file.path), file.path))
    originals: dict[bytes, SavedFile] = {}
    for file in files:
        originals.setdefault(file.digest, file)
    links = _links_to(catalog, files)
    return [
        Page(file.id, _name(file), min(9, (links[file.digest].bit_length() * 3 + 1) // 4))
        for file in sorted(originals.values(), key=lambda file: file.path)
    ]


def _is_searched(file: SavedFile) -> bool:
    return file.disk_size is not None and (file.is_page or (file.syntax is None and file.mime in _PLAIN_TEXT))


def _name(file: SavedFile) -> str:
    return name_for(f"{__version__}\n{file.path}\n{file.content_type}\n".encode() + (file.disk_digest or file.digest))


def _links_to(catalog: Catalog, files: list[SavedFile]) -> Counter[bytes]:
    """How many of `files` link to each content, by its digest."""
    by_link: Counter[int] = Counter()
    for file in files:
        by_link.update(set(catalog.links(file.id)))
    digests = {file.id: file.digest for file in files}
    for (source,) in catalog.db.execute("SELECT id FROM redirect").fetchall():
        if found := catalog.destination(source):
            digests[source] = found[0].digest
    by_digest: Counter[bytes] = Counter()
    for link, count in by_link.items():
        by_digest[digests.get(link >> LINK_BITS, b"")] += count
    return by_digest
