"""Reserving paths, so that no two files share one and nothing of the user's is overwritten."""

import os
import sqlite3
from collections.abc import Iterator
from itertools import count
from pathlib import Path

from mirrorbot.store.naming import folded, tagged

STATE_FOLDER = ".mirrorbot"
OUTPUTS_FOLDER = "_mirrorbot"
ENTRY_PAGE = "index.html"
GENERATED = 0  # the owner of files that mirrorbot makes up, such as the entry page


class Names:
    def __init__(self, db: sqlite3.Connection, root: Path) -> None:
        self._db = db
        self._root = root
        self._folders: dict[str, str] = {}

    def reserve(self, wanted: str, owner: int, seed: str) -> str:
        """Give `owner` the safe path `wanted`, or where that is taken, one with a hash of `seed`."""
        folder, _, name = wanted.rpartition("/")
        return self._first_free(self._folder(folder), name, owner, seed)

    def reserve_exactly(self, path: str, owner: int = GENERATED) -> bool:
        """Whether `owner` may write the safe path `path` itself."""
        folder, slash, _ = path.rpartition("/")
        return self._folder(folder) == folder + slash and self._claim(path, owner)

    def release(self, path: str) -> None:
        self._db.execute("DELETE FROM name WHERE folded = ?", (folded(path),))

    def owner_of(self, path: str) -> int | None:
        row = self._db.execute("SELECT owner FROM name WHERE folded = ?", (folded(path),)).fetchone()
        return row[0] if row else None

    def owned_by(self, owner: int) -> list[str]:
        return [path for (path,) in self._db.execute("SELECT path FROM name WHERE owner = ?", (owner,))]

    def _folder(self, wanted: str) -> str:
        """The reserved folder for `wanted`, ending in a slash; "" for the root."""
        if wanted and wanted not in self._folders:
            if len(self._folders) > 10_000:
                self._folders.clear()
            parent, _, name = wanted.rpartition("/")
            self._folders[wanted] = self._first_free(self._folder(parent), name, None, name) + "/"
        return self._folders.get(wanted, "")

    def _first_free(self, folder: str, name: str, owner: int | None, seed: str) -> str:
        return next(folder + choice for choice in _choices(name, seed) if self._claim(folder + choice, owner))

    def _claim(self, path: str, owner: int | None) -> bool:
        """Folders have no owner."""
        key = folded(path)
        if key in (STATE_FOLDER, OUTPUTS_FOLDER):
            return False
        if held := self._db.execute("SELECT path, owner FROM name WHERE folded = ?", (key,)).fetchone():
            return bool(held == (path, owner))
        place = f"{self._root}/{path}"
        if os.path.lexists(place) and (owner is not None or os.path.islink(place) or not os.path.isdir(place)):
            return False
        self._db.execute("INSERT INTO name VALUES (?, ?, ?)", (key, path, owner))
        return True


def _choices(name: str, seed: str) -> Iterator[str]:
    yield name
    for attempt in count():
        yield tagged(name, f"{seed}{attempt or ''}")
