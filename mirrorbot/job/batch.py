"""The list of sites that a batch copies."""

import re
import unicodedata
from hashlib import sha256
from pathlib import Path
from urllib.parse import unquote

from msgspec import Struct

from mirrorbot.errors import JobError
from mirrorbot.job.addresses import looks_like_site, parse_url
from mirrorbot.job.text_files import check_size, lines_of, read_bytes
from mirrorbot.job.values import portable_name

MAX_BATCH_BYTES = 20 * 10**6
_RESERVED_IDS = ("index.html", "_mirrorbot", ".mirrorbot")
_MOST_NAMED_LINES = 100
_URL_COLUMN = r"(?i)\b(urls?|uri|ad+res+e?|link|(web)?site|host|domain|(home)?page|start)\b"


class BatchSite(Struct, frozen=True):
    id: str
    url: str


def read_batch_file(path: Path) -> list[BatchSite]:
    return parse_batch(read_bytes(path, str(path), MAX_BATCH_BYTES), str(path))


def parse_batch(data: bytes, name: str) -> list[BatchSite]:
    """Reads lines of `URL` or `id|URL`. The error names every bad line."""
    check_size(len(data), name, MAX_BATCH_BYTES)
    entries: list[tuple[str, str]] = []
    problems: list[str] = []
    id_lines: dict[str, int] = {}
    for number, line in enumerate(lines_of(data, name), 1):
        given_id, address = _fields(line)
        if not (given_id or address) or (not entries and not problems and _is_heading(given_id, address)):
            continue
        try:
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


def _fields(line: str) -> tuple[str, str]:
    """A | inside a URL does not end an id. Spreadsheets write their own separator, add quotes, and keep empty cells."""
    line = re.split(r"(?:^|\s)#", line.strip("\ufeff"), maxsplit=1)[0].strip().rstrip(",;|\t ")
    if line.startswith('"#'):
        return "", ""
    line = re.sub(r'(?i)^([^|,;\t./]*)[,;\t](?=[ "]*https?://)', r"\1|", line)
    given_id, bar, address = line.partition("|")
    if not bar or re.search(r"://|\.\w+/", given_id):
        given_id, address = "", line
    return given_id.strip().strip('"').strip(), address.strip().strip('"').strip()


def _is_heading(given_id: str, address: str) -> bool:
    """A title, or the names of the two columns."""
    has_site = looks_like_site(address) or looks_like_site(address.partition(" ")[0])
    return not has_site and (not given_id or bool(re.search(_URL_COLUMN, address)))


def _site_url(address: str) -> str:
    if re.search(r"\s|^[^?#]*(\||[,;]\"?https?://)", address):
        raise ValueError("expected one URL or id|URL, with no other columns; write a space in a URL as %20")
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
