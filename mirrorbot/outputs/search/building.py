"""The index step."""

import sqlite3
from collections.abc import Iterable, Iterator
from contextlib import closing, suppress
from zlib import crc32

from msgspec import Raw, json

from mirrorbot.errors import MirrorError
from mirrorbot.links import Syntax, decode
from mirrorbot.outputs.heading import REPORT_PAGE, SEARCH_PAGE, link_to_copy, site_name
from mirrorbot.outputs.pages import render_app
from mirrorbot.outputs.search import shards
from mirrorbot.outputs.search.corpus import Page, pages_of
from mirrorbot.outputs.search.extraction import MOST_CHARACTERS, Content, read_html, read_text
from mirrorbot.outputs.search.inverter import Inverter
from mirrorbot.outputs.search.shards import Manifest, PageText, Postings
from mirrorbot.outputs.search.weights import weigh
from mirrorbot.outputs.search.words import ALPHABET
from mirrorbot.store.mirror import Mirror
from mirrorbot.store.names import STATE_FOLDER
from mirrorbot.store.records import SavedFile

STATE = f"{STATE_FOLDER}/search.sqlite"
USUAL_SHARD_BYTES = 40_000
PAGES_A_LIST = 4096
PAGES_A_COMMIT = 1000


def build_index(mirror: Mirror) -> None:
    """Bring the search page and its index up to date, reading only the pages that have changed."""
    try:
        _update(mirror)
    except sqlite3.DatabaseError as error:
        if getattr(error, "sqlite_errorcode", 0) & 0xFF not in (sqlite3.SQLITE_CORRUPT, sqlite3.SQLITE_NOTADB):
            raise
        (mirror.root / STATE).unlink(missing_ok=True)
        _update(mirror)


def _update(mirror: Mirror) -> None:
    pages = pages_of(mirror.catalog)
    names = {page.name for page in pages}
    source = shards.name_for(json.encode([(page.name, page.standing) for page in pages]))
    folder = mirror.root / shards.FOLDER
    present = {path.stem for path in folder.glob("*.js")}
    manifest = _manifest_on_disk(mirror)
    if not (manifest and manifest.source == source and present >= names | _shards_in(manifest)):
        with closing(Inverter(mirror.root / STATE)) as inverter:
            held = inverter.open()
            current = held & names & present
            inverter.remove(held - current)
            _read_pages(mirror, [page for page in pages if page.name not in current], inverter)
            manifest = _write_shards(mirror, pages, source, inverter)
    site = site_name(mirror.catalog)
    links = [*link_to_copy(mirror.catalog), ("Report", REPORT_PAGE)]
    data = {"site": site, "links": links, "alphabet": ALPHABET}
    mirror.publish(SEARCH_PAGE, render_app("search", f"Search {site}", data, ["query", "ranking", "excerpts"]))
    for name in present - names - _shards_in(manifest):
        (mirror.root / shards.path_of(name)).unlink()


def _manifest_on_disk(mirror: Mirror) -> Manifest | None:
    with suppress(MirrorError):
        return shards.load(mirror.root, shards.MANIFEST, Manifest)
    return None


def _shards_in(manifest: Manifest) -> set[str]:
    return {shards.MANIFEST, *manifest.term_shards, *manifest.page_lists}


def _read_pages(mirror: Mirror, pages: list[Page], inverter: Inverter) -> None:
    for count, page in enumerate(pages, 1):
        if (file := mirror.catalog.files.get(page.id)) and (content := _content(mirror, file)):
            content.title = content.title or file.path.rpartition("/")[2]
            text = PageText(file.path, content.title, content.passages)
            mirror.publish(shards.path_of(page.name), shards.encode(text))
            inverter.add(page.name, weigh(content, file.path))
        if count % PAGES_A_COMMIT == 0:
            inverter.commit()
    inverter.commit()


def _content(mirror: Mirror, file: SavedFile) -> Content | None:
    """What a file says, or None if it has been removed. Its original may hold text that a `transform` took out."""
    url = mirror.catalog.url(file.id)
    with suppress(FileNotFoundError), (mirror.root / file.path).open("rb") as opened:
        if file.is_page:
            return read_html(decode(opened.read(), file.content_type, url), is_xml=file.syntax is Syntax.XHTML)
        text = decode(opened.read(MOST_CHARACTERS), file.content_type, url)
        return read_text("" if "\0" in text else text)  # Some servers call every file text.
    return None


def _write_shards(mirror: Mirror, pages: list[Page], source: str, inverter: Inverter) -> Manifest:
    def write(value: object) -> str:
        content = shards.encode(value)
        name = shards.name_for(content)
        mirror.publish(shards.path_of(name), content)
        return name

    names = [page.name for page in pages]
    lists = [write(names[start : start + PAGES_A_LIST]) for start in range(0, len(names), PAGES_A_LIST)]
    manifest = Manifest(source, "".join(str(page.standing) for page in pages), [], [], lists, PAGES_A_LIST)
    for first_term, entries in _cut(inverter.postings({name: number for number, name in enumerate(names)})):
        manifest.first_terms.append(first_term)
        manifest.term_shards.append(write(entries))
    mirror.publish(shards.path_of(shards.MANIFEST), shards.encode(manifest))
    return manifest


def _cut(postings: Iterable[tuple[str, Postings]]) -> Iterator[tuple[str, list[Raw]]]:
    """The first term and the entries of each shard. Each term decides whether it ends one, so changes stay local."""
    first_term = ""
    entries: list[Raw] = []
    for term, pages in postings:
        entry = json.encode((term, pages))
        first_term = first_term or term
        entries.append(Raw(entry))
        if crc32(term.encode()) % USUAL_SHARD_BYTES < len(entry):
            yield first_term, entries
            first_term, entries = "", []
    if entries:
        yield first_term, entries
