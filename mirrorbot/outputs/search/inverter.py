"""Turns the terms of each page into the pages of each term, on disk, and keeps both between runs.

FTS5 does the work. It is given each term of a page once, with its weight attached, and gives them back in order.
"""

import sqlite3
from collections.abc import Iterator
from itertools import groupby
from pathlib import Path

from mirrorbot.outputs.search.shards import Postings

_WEIGHT_MARK = "!"  # sorts before every character of a term
_SCHEMA = f"""
    PRAGMA synchronous = OFF;
    CREATE TABLE IF NOT EXISTS page (id INTEGER PRIMARY KEY, name TEXT NOT NULL UNIQUE);
    CREATE VIRTUAL TABLE IF NOT EXISTS weighted
        USING fts5(terms, detail = none, columnsize = 0, tokenize = "ascii tokenchars '{_WEIGHT_MARK}&+#'");
    CREATE VIRTUAL TABLE IF NOT EXISTS posting USING fts5vocab(weighted, instance);
"""


class Inverter:
    def __init__(self, path: Path) -> None:
        self._db = sqlite3.connect(path)

    def open(self) -> set[str]:
        """The names of the pages that are held."""
        self._db.executescript(_SCHEMA)
        return {name for (name,) in self._db.execute("SELECT name FROM page")}

    def add(self, name: str, weights: dict[str, int]) -> None:
        terms = " ".join([f"{term}{_WEIGHT_MARK}{weight}" for term, weight in weights.items()])
        row = self._db.execute("INSERT INTO page (name) VALUES (?)", (name,)).lastrowid
        self._db.execute("INSERT INTO weighted (rowid, terms) VALUES (?, ?)", (row, terms))

    def remove(self, names: set[str]) -> None:
        # In rising order, since FTS5 writes a new segment whenever a row comes before the last.
        rows = [(row,) for row, name in self._db.execute("SELECT id, name FROM page ORDER BY id") if name in names]
        self._db.executemany("DELETE FROM weighted WHERE rowid = ?", rows)
        self._db.executemany("DELETE FROM page WHERE id = ?", rows)

    def commit(self) -> None:
        self._db.commit()

    def close(self) -> None:
        self._db.close()

    def postings(self, numbers: dict[str, int]) -> Iterator[tuple[str, Postings]]:
        """Each term in order, with its pages by the `numbers` of their names."""
        number_of = {str(row): numbers[name] for row, name in self._db.execute("SELECT id, name FROM page")}.__getitem__
        rows = self._db.execute("SELECT term, group_concat(doc) FROM posting GROUP BY term")
        split = ((*weighted.split(_WEIGHT_MARK), pages) for weighted, pages in rows)
        for term, found in groupby(split, key=lambda row: row[0]):
            yield term, [[int(weight), *sorted(map(number_of, pages.split(",")))] for _, weight, pages in found]
