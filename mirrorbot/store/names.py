"""Reserving paths, so that no two files share one and nothing of the user's is overwritten.

A name is provisional during the pass that gave it, because the order of replies decided any clash. At the end of
the pass, the contested names are given out again in a fixed order.
"""

import os
import sqlite3
from collections.abc import Iterator
from hashlib import sha256
from itertools import count, takewhile
from pathlib import Path

from mirrorbot.store.naming import folded, tagged
from mirrorbot.store.staging import digest_of

STATE_FOLDER = ".mirrorbot"
BATCH_LEDGER = f"{STATE_FOLDER}/batch.jsonl"
OUTPUTS_FOLDER = "_mirrorbot"
ENTRY_PAGE = "index.html"
GENERATED = 0  # the owner of files that mirrorbot makes up, such as the entry page

_NOTHING = sha256().digest()
_PROVISIONAL_WITHIN = "wanted IS NOT NULL AND (folded = :top OR folded > :top || '/' AND folded < :top || '0')"


class Names:
    def __init__(self, db: sqlite3.Connection, root: Path) -> None:
        self._db = db
        self._root = root
        self._folders: dict[str, str] = {}

    def reserve(self, wanted: str, owner: int, seed: str) -> str:
        """Give `owner` the safe path `wanted`, or where that is taken, one with a hash of `seed`."""
        folder, _, name = wanted.rpartition("/")
        path = self._first_free(self._folder(folder), name, owner, seed)
        if path != wanted:
            self.reopen(path, wanted)
        return path

    def reserve_generated(self, path: str, content: bytes) -> bool:
        """Whether mirrorbot may write a file of its own making at the safe path `path`."""
        folder, slash, _ = path.rpartition("/")
        if self._folder(folder) != folder + slash or not self._claim(path, GENERATED) or self.is_taken_by_user(path):
            return False
        # Either version may be there after a kill.
        seal = self._digest_at(path) + sha256(content).digest()
        self._db.execute("UPDATE name SET wanted = NULL, seal = ? WHERE folded = ?", (seal, folded(path)))
        return True

    def is_taken_by_user(self, path: str) -> bool:
        """Whether a path that has no copied file holds something other than what mirrorbot made up for it."""
        place = self._root / path
        if not os.path.lexists(place):
            return False
        row = self._db.execute("SELECT seal FROM name WHERE folded = ?", (folded(path),)).fetchone()
        if not (row and row[0]) or place.is_symlink() or not place.is_file():
            return True
        return self._digest_at(path) not in row[0] + _NOTHING  # A power cut can leave a file empty.

    def release(self, path: str) -> None:
        self._db.execute("DELETE FROM name WHERE folded = ?", (folded(path),))

    def hand_over(self, path: str, owner: int) -> None:
        self._db.execute("UPDATE name SET owner = ? WHERE folded = ?", (owner, folded(path)))

    def owner_of(self, path: str) -> int | None:
        row = self._db.execute("SELECT owner FROM name WHERE folded = ?", (folded(path),)).fetchone()
        return row[0] if row else None

    def owned_by(self, owner: int) -> list[str]:
        return [path for (path,) in self._db.execute("SELECT path FROM name WHERE owner = ?", (owner,))]

    def reopen(self, path: str, wanted: str) -> None:
        """Make a name provisional, and note the path that its owner would rather have."""
        self._db.execute("UPDATE name SET wanted = ? WHERE folded = ?", (wanted * (wanted != path), folded(path)))

    def make_lasting(self) -> None:
        self._db.execute("UPDATE name SET wanted = NULL WHERE wanted IS NOT NULL")

    def release_contested(self) -> dict[int, str]:
        """Release the provisional names that have a part in any clash. Returns the path that each owner wants."""
        tops: set[str] = set()
        for path, wanted in self._db.execute("SELECT path, wanted FROM name WHERE wanted != ''"):
            tops.update(map(folded, _parting(path, wanted)))
        wishes: dict[int, str] = {}
        for top in tops:
            rows = self._db.execute(f"SELECT owner, path, wanted FROM name WHERE {_PROVISIONAL_WITHIN}", {"top": top})
            wishes |= {owner: wanted or path for owner, path, wanted in rows if owner}
            self._db.execute(f"DELETE FROM name WHERE {_PROVISIONAL_WITHIN}", {"top": top})
        self._folders.clear()
        return wishes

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
            if not owner:
                return bool(held == (path, owner))
            # A pruned URL may come back, and a page may come where a stub stood in for it.
            if held not in ((path, owner), (path, GENERATED)) or self.is_taken_by_user(path):
                return False
        elif os.path.lexists(place := f"{self._root}/{path}") and (
            owner is not None or os.path.islink(place) or not os.path.isdir(place)
        ):
            return False
        self._db.execute("REPLACE INTO name VALUES (?, ?, ?, '', NULL)", (key, path, owner))
        return True

    def _digest_at(self, path: str) -> bytes:
        try:
            return digest_of(self._root / path)
        except FileNotFoundError:
            return _NOTHING


def _parting(*paths: str) -> list[str]:
    """Each path up to the first name in which they differ."""
    names = [path.split("/") for path in paths]
    shared = len(list(takewhile(lambda level: len(set(level)) == 1, zip(*names, strict=False))))
    return ["/".join(each[: shared + 1]) for each in names]


def _choices(name: str, seed: str) -> Iterator[str]:
    yield name
    for attempt in count():
        yield tagged(name, f"{seed}{attempt or ''}")
