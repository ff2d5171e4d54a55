"""urls.csv: a row for each URL that the latest pass met or that has a file."""

import csv

from mirrorbot.links.kinds import Kind
from mirrorbot.store.mirror import Mirror
from mirrorbot.store.names import OUTPUTS_FOLDER
from mirrorbot.store.records import State

URL_TABLE = f"{OUTPUTS_FOLDER}/urls.csv"
_RESULTS = {state.value: state.name.lower() for state in State} | {State.REFUSED.value: "skipped"}


def _named(column: str, names: dict[int, str]) -> str:
    return f"CASE {column} " + " ".join(f"WHEN {number} THEN '{name}'" for number, name in names.items()) + " END"


def _inert(text: str) -> str:
    """SQL for `text` behind an apostrophe, if a spreadsheet would take it for a formula."""
    is_formula = f"unicode({text}) <= 32 OR substr({text}, 1, 1) IN ('=', '+', '-', '@')"
    return f"CASE WHEN {is_formula} THEN char(39) || {text} ELSE {text} END"


_COLUMNS = {
    "url": "url.url",
    "result": f"""CASE WHEN is_twin AND state = {State.REDIRECTED.value} THEN 'duplicate'
        WHEN visit.id THEN {_named("state", _RESULTS)} WHEN gone.id THEN 'gone' ELSE 'kept' END""",
    "status": "status",
    "kind": _named("kind", {kind.value: kind.name.lower() for kind in Kind}),
    "depth": "depth",
    "type": _inert("content_type"),
    "size": "size",
    "file": _inert("file.path"),
    "found_on": "(SELECT url FROM url AS other WHERE other.id = parent)",
    "redirects_to": "(SELECT url FROM url AS other WHERE other.id = target)",
    "reason": _inert("coalesce(nullif(detail, ''), reason)"),
    "job_key": "key",
}
_QUERY = f"""
    SELECT {", ".join(_COLUMNS.values())} FROM url
    LEFT JOIN visit USING (id) LEFT JOIN file USING (id) LEFT JOIN gone USING (id) LEFT JOIN redirect USING (id)
    WHERE coalesce(visit.id, file.id, gone.id) ORDER BY url.url, variant
"""


def write_table(mirror: Mirror) -> None:
    # Excel reads UTF-8 only behind a byte order mark, and quotes keep a semicolon from starting a new cell.
    with mirror.staging.replacing(URL_TABLE) as staged, staged.open("w", encoding="utf-8", newline="") as file:
        file.write("\ufeff" + ",".join(_COLUMNS) + "\r\n")
        csv.writer(file, quoting=csv.QUOTE_ALL).writerows(mirror.catalog.db.execute(_QUERY))
