"""The list of sites that a batch copies."""

import re
import unicodedata
from hashlib import sha256
from pathlib import Path
from urllib.parse import unquote

from msgspec import Struct

from mirrorbot.errors import JobError
from mirrorbot.job.addresses import looks_like_site, parse_url
from mirrorbot.job.batch_rows import EXPECTED_ROW, columns_of, id_and_address, is_heading, without_comment
from mirrorbot.job.text_files import check_size, lines_of, read_bytes
from mirrorbot.job.values import portable_name

MAX_BATCH_BYTES = 20 * 10**6
_RESERVED_IDS = ("index.html", "_mirrorbot", ".mirrorbot")
_MOST_NAMED_LINES = 100
_DOCUMENTS = (b"PK\x03\x04", b"\xd0\xcf\x11\xe0", b"{\\rtf")


class BatchSite(Struct, frozen=True):
    id: str
    url: str


def read_batch_file(path: Path) -> list[BatchSite]:
    return parse_batch(read_bytes(path, str(path), MAX_BATCH_BYTES), str(path))


def parse_batch(data: bytes, name: str) -> list[BatchSite]:
    """Reads lines of `URL` or `id|URL`. The error names every bad line."""
    check_size(len(data), name, MAX_BATCH_BYTES)
    if data.startswith(_DOCUMENTS):
        raise JobError(f"{name}: this is a workbook or a document with formatting; save it as CSV or plain text")
    entries: list[tuple[str, str]] = []
    problems: list[str] = []
    id_lines: dict[str, int] = {}
    columns = None
    for number, line in enumerate(map(without_comment, lines_of(data, name)), 1):
        try:
            if not line.strip():
                continue
            if not entries and not problems and is_heading(line):
                columns = columns_of(line)
                continue
            given_id, address = id_and_address(line, columns)
            url = _site_url(address)
            if given_id:
                _check_id(given_id, id_lines.setdefault(_folded(given_id), number), number)
            entries.append((given_id, url))
        except ValueError as error:
            problems.append(f"{name}, line {number}: {error}")
    if problems:
        more = len(problems) - _MOST_NAMED_LINES
        raise JobError("\n".join(problems[:_MOST_NAMED_LINES]) + (f"\nand {more:,} more bad lines" if more > 0 else ""))
    if not entries:
        raise JobError(f"{name}: lists no sites; write one URL or id|URL a line")
    return _with_ids(entries, set(id_lines))


def _site_url(address: str) -> str:
    if re.search(r"\s|^[^?#]*(\||[,;]\"?https?://)", address):
        raise ValueError(EXPECTED_ROW)
    if not looks_like_site(address):
        raise ValueError("expected a URL such as https://example.org/")
    return parse_url(address)


def _check_id(given_id: str, first_line: int, line: int) -> None:
    if _folded(given_id) in _RESERVED_IDS:
        raise ValueError(f"the id {given_id} is a name that the batch itself uses")
    if portable_name(given_id) != given_id:
        raise ValueError(f"the id is not a folder name that every system allows; {portable_name(given_id)} would do")
    if first_line != line:
        raise ValueError(f"the id {given_id} is already used on line {first_line}")


def _with_ids(entries: list[tuple[str, str]], taken: set[str]) -> list[BatchSite]:
    """A derived id depends on its URL alone, so that editing the list never moves another site's folder."""
    sites = []
    for given_id, url in dict.fromkeys(entries):
        site_id = given_id
        for candidate in () if given_id else _derived_ids(url):
            site_id = candidate
            if _folded(site_id) not in taken and _folded(site_id) not in _RESERVED_IDS:
                break
        taken.add(_folded(site_id))
        sites.append(BatchSite(site_id, url))
    return sites


def _derived_ids(url: str) -> list[str]:
    """Best first. A site's https root is named by its host alone; any other URL adds a hash."""
    scheme, _, rest = url.partition("://")
    host, _, path = rest.partition("/")
    stem = portable_name(re.sub(r"[^\w.-]+", "_", unquote(rest)).strip("_")[: 20 + len(host)])
    stem = stem.encode()[:60].decode(errors="ignore")
    digest = sha256(url.encode()).hexdigest()
    is_plain = scheme == "https" and not path and stem == host
    return [stem] * is_plain + [f"{stem}-{digest[:length]}" for length in (6, 12, 32)]


def _folded(site_id: str) -> str:
    return unicodedata.normalize("NFC", site_id).casefold()
