"""The lines of a batch list, as typed or as a spreadsheet saves them."""

import csv
import re

from msgspec import Struct

from mirrorbot.job.addresses import looks_like_site

EXPECTED_ROW = "expected one URL or id|URL, with no other columns; write a space in a URL as %20"
# Best first, since in "site,url" the first is the id.
_URL_COLUMNS = (r"(\w+[ _])?(urls?|uri|ad+res+e?|link)", r"(web ?)?site|host|domain|(home ?)?page|start")
_ID_COLUMNS = (r"(\w+[ _])?id", r"(\w+[ _])?name|site")
_FIRST_CELL = r'(?:"[^"]*"|[^"|,;\t/?]*)([,;\t])'


class Columns(Struct, frozen=True):
    """What a header line says of the rows below it."""

    separator: str
    count: int
    url: int
    id: int | None


def without_comment(line: str) -> str:
    return re.split(r'^"#|(?:^|\s)#', line.strip("\ufeff"), maxsplit=1)[0].rstrip().rstrip(",;|\t ")


def is_heading(line: str) -> bool:
    """A title or a header line. One that starts a cell with a site, or gives a one-word id, is a faulty row."""
    cells = [cell.strip().strip('"') for cell in re.split(r"[|,;\t]", line)]
    if "://" in line or any(looks_like_site(re.split(r"\s", cell)[0]) for cell in cells):
        return False
    return not re.fullmatch(r"[^\s|]+\|[^\s|]+", line) or columns_of(line) is not None


def columns_of(heading: str) -> Columns | None:
    separator = re.search(r"[|,;\t]", heading)
    names = _cells(heading, separator[0]) if separator else []
    url = _column(names, _URL_COLUMNS)
    if not separator or url is None:
        return None
    names[url] = ""
    id = _column(names, _ID_COLUMNS)
    return Columns(separator[0], len(names), url, 0 if id is None and url == 1 and names[0] else id)


def id_and_address(line: str, columns: Columns | None) -> tuple[str, str]:
    if columns and (columns.separator != "|" or (columns.count, columns.url) != (2, 1)):
        cells = _cells(line, columns.separator)
        if len(cells) > columns.count:
            raise ValueError("more columns than the header line has; put a URL that holds the separator in quotes")
        if len(cells) > 1:
            cells += [""] * columns.count
            return "" if columns.id is None else cells[columns.id], cells[columns.url]
    elif first := re.match(_FIRST_CELL, line.lstrip()):
        cells = _cells(line.lstrip(), first[1])
        # Two sites on a line are no id and URL.
        if len(cells) > 2 or looks_like_site(cells[0]):
            raise ValueError(EXPECTED_ROW)
        if len(cells) == 2 and "|" not in cells[1].partition("/")[0]:
            return cells[0], cells[1]
    given_id, bar, address = line.partition("|")
    if not bar or re.search(r"://|\.\w+/", given_id):  # A | inside a URL does not end an id.
        given_id, address = "", line
    return given_id.strip().strip('"').strip(), address.strip().strip('"').strip()


def _cells(line: str, separator: str) -> list[str]:
    try:
        return [cell.strip() for cell in next(csv.reader([line], delimiter=separator, skipinitialspace=True))]
    except csv.Error:
        raise ValueError(EXPECTED_ROW) from None


def _column(names: list[str], patterns: tuple[str, ...]) -> int | None:
    places = (at for pattern in patterns for at, name in enumerate(names) if re.fullmatch(pattern, name.lower()))
    return next(places, None)
