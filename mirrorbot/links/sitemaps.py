"""Read sitemaps: XML or plain text, gzipped or not."""

import gzip
import io
import re
import zlib
from calendar import monthrange
from collections.abc import Iterator
from datetime import datetime, timedelta, timezone
from itertools import chain
from typing import NamedTuple
from xml.parsers import expat

from mirrorbot.links.charsets import decode

# Above the protocol's 50 MB and 50,000 entries, which real sites overstep.
MOST_BYTES = 100 * 1024 * 1024
MOST_ENTRIES = 500_000
_DEEPEST = 32
_CHUNK = 1 << 16
_LAST_ZONE = timezone(timedelta(hours=-12))


class SitemapEntry(NamedTuple):
    url: str
    lastmod: float | None  # seconds since the epoch
    is_index: bool  # whether the URL is that of another sitemap


def sitemap_entries(body: bytes) -> Iterator[SitemapEntry]:
    """The entries in order. Raises ValueError, after those that could be read, if it is malformed or too large."""
    chunks = _chunks(body)
    first = next(chunks, b"").removeprefix(b"\xef\xbb\xbf").lstrip()
    read = _from_xml if first.lstrip(b"\xff\xfe\0").startswith(b"<") else _from_text
    for count, entry in enumerate(read(chain([first], chunks))):
        if count == MOST_ENTRIES:
            raise ValueError(f"the sitemap has more than {MOST_ENTRIES:,} entries")
        yield entry


def _chunks(body: bytes) -> Iterator[bytes]:
    stream = gzip.GzipFile(fileobj=io.BytesIO(body)) if body.startswith(b"\x1f\x8b") else io.BytesIO(body)
    size = _CHUNK
    try:
        while chunk := stream.read(size):
            if stream.tell() > MOST_BYTES:
                raise ValueError(f"the sitemap is larger than {MOST_BYTES >> 20} MB")
            yield chunk
            # An unfinished token is parsed anew with each chunk, so their number has to stay small.
            size = max(_CHUNK, stream.tell() // 4)
    except (OSError, EOFError, zlib.error) as error:
        raise ValueError(f"the sitemap's gzip data is damaged: {error}") from None


def _from_text(chunks: Iterator[bytes]) -> Iterator[SitemapEntry]:
    for line in re.finditer(r"[^\r\n]+", decode(b"".join(chunks), "", "")):
        if _is_url(url := line[0].strip()):
            yield SitemapEntry(url, None, False)


def _from_xml(chunks: Iterator[bytes]) -> Iterator[SitemapEntry]:
    reader = _Reader()
    parser = expat.ParserCreate()
    parser.buffer_text = True
    parser.StartElementHandler, parser.EndElementHandler = reader.start, reader.end
    parser.CharacterDataHandler, parser.EntityDeclHandler = reader.text, _refuse_entity
    try:
        for chunk in chain(chunks, [b""]):
            parser.Parse(chunk, not chunk)
            yield from reader.entries
            reader.entries.clear()
    except (expat.ExpatError, LookupError) as error:
        yield from reader.entries
        raise ValueError(f"the sitemap is not well-formed XML: {error}") from None


def _refuse_entity(*_declaration: object) -> None:
    raise ValueError("the sitemap declares XML entities")


class _Reader:
    def __init__(self) -> None:
        self.entries: list[SitemapEntry] = []
        self._open: list[str] = []
        self._fields: dict[str, list[str]] = {}

    def start(self, name: str, _attributes: object) -> None:
        self._open.append(name)
        if len(self._open) > _DEEPEST:
            raise ValueError(f"the sitemap nests elements more than {_DEEPEST} deep")

    def text(self, text: str) -> None:
        if len(self._open) == 3:
            self._fields.setdefault(self._open[2], []).append(text)

    def end(self, name: str) -> None:
        self._open.pop()
        if len(self._open) == 1:
            element = name.rpartition(":")[2]
            prefix = name.removesuffix(element)
            url, lastmod = ("".join(self._fields.get(prefix + key, ())).strip() for key in ("loc", "lastmod"))
            if element in ("url", "sitemap") and _is_url(url):
                self.entries.append(SitemapEntry(url, _moment(lastmod), element == "sitemap"))
            self._fields = {}


def _is_url(text: str) -> bool:
    return text[:8].lower().startswith(("http://", "https://"))


def _moment(text: str) -> float | None:
    """A W3C date. One without a time or a zone stands for the latest that it can mean, so no change is missed."""
    try:
        if found := re.fullmatch(r"(\d{4})(?:-(\d\d)(?:-(\d\d))?)?(Z|[+-]\d\d:\d\d)?", text):
            year, month = found[1], found[2] or "12"
            text = f"{year}-{month}-{found[3] or monthrange(int(year), int(month))[1]}T23:59:59{found[4] or ''}"
        moment = datetime.fromisoformat(text.upper())
        return moment.replace(tzinfo=moment.tzinfo or _LAST_ZONE).timestamp()
    except (ValueError, OverflowError):
        return None
