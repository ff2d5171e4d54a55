"""The lists of the report. Each holds its first rows only, so that the page stays quick however large the site."""

import sqlite3
from collections import defaultdict
from collections.abc import Iterable

from msgspec import Struct, json

from mirrorbot.store.catalog import Catalog
from mirrorbot.store.records import LEFT_OUT, LINK_BITS, LINK_CODE, SAVED, State
from mirrorbot.wording import size_text

MOST_ROWS = 1000
MOST_BROKEN = 10_000
MOST_HOLDERS = 50
MOST_REASONS = 100
LARGEST_FILES = 25


class Row(Struct, omit_defaults=True, gc=False):
    id: int
    note: str = ""
    target: int = 0  # where it redirects
    holders: list[int] = []  # the first of the documents that refer to it
    held: int = 0  # how many do


class Group(Struct):
    rows: list[Row]
    total: int
    title: str = ""
    key: str = ""  # the job key that would change the verdict


class Section(Struct):
    id: str
    title: str
    groups: list[Group]
    total: int = 0
    remark: str = ""
    tone: str = ""


def sections_of(catalog: Catalog) -> list[Section]:
    broken, failed = _broken(catalog), _by_reason(catalog, State.FAILED)
    _find_holders(catalog, [row for group in (broken, *failed) for row in group.rows])
    optional = [
        _section("failed", "Failed, and worth another run", failed, tone="warn"),
        _section("remarks", "Saved with a remark", _by_reason(catalog, *SAVED, condition="key != ''")),
        _section("queued", "Still to fetch", [_group(_visits(catalog, State.QUEUED))]),
    ]
    return [
        _section("broken", "Broken links", [broken], "None found.", tone="bad"),
        *(section for section in optional if section.total),
        _section("skipped", "Skipped", _by_reason(catalog, *LEFT_OUT), "Nothing was left out."),
        _changes(catalog),
        _section("redirects", "Redirects", [_redirects(catalog)], "None met."),
        Section("largest", "Largest files", [_largest(catalog)]),
    ]


def places_in(sections: list[Section], catalog: Catalog) -> dict[int, tuple[str, str | None]]:
    """The URL and the file of each id that the sections name."""
    ids: set[int] = set()
    for row in (row for section in sections for group in section.groups for row in group.rows):
        ids.update((row.id, row.target), row.holders)
    query = "SELECT id, url, path FROM url LEFT JOIN file USING (id) WHERE id IN (SELECT value FROM json_each(?))"
    return {id: (url, path) for id, url, path in catalog.db.execute(query, (json.encode(ids).decode(),))}


def _section(id: str, title: str, groups: list[Group], if_empty: str = "", tone: str = "") -> Section:
    total = sum(group.total for group in groups)
    return Section(id, title, groups, total, "" if total else if_empty, tone)


def _group(rows: Iterable[Row], title: str = "", key: str = "", most: int = MOST_ROWS) -> Group:
    rows = list(rows)
    return Group(rows[:most], len(rows), title, key)


def _select(catalog: Catalog, columns: str, *states: State, condition: str = "1") -> sqlite3.Cursor:
    """Some columns of the visits in these states, by URL."""
    wanted = ", ".join(str(state.value) for state in states)
    return catalog.db.execute(
        f"SELECT {columns} FROM visit CROSS JOIN url USING (id) WHERE state IN ({wanted}) AND {condition} ORDER BY url"
    )


def _visits(catalog: Catalog, *states: State) -> Iterable[Row]:
    return (Row(*row) for row in _select(catalog, "id", *states))


def _broken(catalog: Catalog) -> Group:
    found = _select(catalog, "id, detail", State.BROKEN)
    return _group((Row(id, detail.removeprefix("it answers ")) for id, detail in found), most=MOST_BROKEN)


def _find_holders(catalog: Catalog, rows: list[Row]) -> None:
    """Fill in the documents that lead to each row, directly or by redirects."""
    if not rows:
        return
    row_of = {row.id: row for row in rows}
    for (id,) in catalog.db.execute("SELECT id FROM visit WHERE state = ?", (State.REDIRECTED,)).fetchall():
        if found := [row_of[step.target] for step in catalog.redirects_from(id) if step.target in row_of]:
            row_of[id] = found[0]
    wanted = {id << LINK_BITS | code for id in row_of for code in range(LINK_CODE + 1)}
    documents = "SELECT id FROM links JOIN visit USING (id) JOIN url USING (id) WHERE walked ORDER BY depth, url"
    for (holder,) in catalog.db.execute(documents).fetchall():
        for id in {row_of[link >> LINK_BITS].id for link in wanted.intersection(catalog.links(holder))}:
            row = row_of[id]
            row.held += 1
            if row.held <= MOST_HOLDERS:
                row.holders.append(holder)


def _by_reason(catalog: Catalog, *states: State, condition: str = "1") -> list[Group]:
    """The visits in these states, grouped by their reason, the commonest first."""
    by_reason = defaultdict(list)
    for id, detail, key in _select(catalog, "id, detail, key", *states, condition=condition):
        by_reason[detail or "other", key].append(Row(id))
    groups = [_group(rows, _capital(detail), key) for (detail, key), rows in by_reason.items()]
    groups.sort(key=lambda group: -group.total)
    if rare := groups[MOST_REASONS:]:
        rows = [Row(row.id, group.title) for group in rare for row in group.rows]
        groups[MOST_REASONS:] = [Group(rows[:MOST_ROWS], sum(group.total for group in rare), "Other reasons")]
    return groups


def _changes(catalog: Catalog) -> Section:
    title = "Changes since the last run"
    if catalog.current_pass().number <= 1:
        return _section("changes", title, [], "This is the first copy, so all of it is new.")
    gone = catalog.db.execute("SELECT id, reason, is_pruned FROM gone ORDER BY path")
    groups = [
        _group(_visits(catalog, State.NEW), "New"),
        _group(_visits(catalog, State.CHANGED), "Changed"),
        _group((Row(id, f"{reason}; {'deleted' if pruned else 'kept'}") for id, reason, pruned in gone), "Gone"),
    ]
    return _section("changes", title, groups, "Nothing has changed.")


def _redirects(catalog: Catalog) -> Group:
    columns = "id, coalesce(status || '', ''), (SELECT target FROM redirect WHERE redirect.id = visit.id)"
    not_twins = "id IN (SELECT id FROM redirect WHERE NOT is_twin)"
    return _group(Row(*row) for row in _select(catalog, columns, State.REDIRECTED, condition=not_twins))


def _largest(catalog: Catalog) -> Group:
    files = catalog.db.execute("SELECT id, size FROM file ORDER BY size DESC, path LIMIT ?", (LARGEST_FILES,))
    return _group(Row(id, size_text(size)) for id, size in files)


def _capital(phrase: str) -> str:
    """Names such as robots.txt keep their case."""
    return phrase[0].upper() + phrase[1:] if phrase.split()[0].isalpha() else phrase
