"""The catalog: every URL met, its file, its links, and what the current pass made of it."""

import sqlite3
import struct
from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple, TypeVar

from msgspec import DecodeError, json

from mirrorbot.store.database import Damage
from mirrorbot.store.memory import Pass, Profile
from mirrorbot.store.originals import unpack
from mirrorbot.store.records import Gone, SavedFile, Visit
from mirrorbot.store.table import Table

Facts = TypeVar("Facts", Profile, Pass)


class Redirect(NamedTuple):
    target: int
    fragment: str  # with its "#", or empty
    is_twin: bool = False  # no redirect, but the very same page, as /docs/index.html is to /docs/


class Catalog:
    def __init__(self, db: sqlite3.Connection) -> None:
        self.db = db
        self.files = Table(db, "file", SavedFile)
        self.visits = Table(db, "visit", Visit)
        self.gone = Table(db, "gone", Gone)

    def profile(self) -> Profile:
        return self._recall(Profile)

    def current_pass(self) -> Pass:
        return self._recall(Pass)

    def remember(self, facts: Profile | Pass) -> None:
        query = "INSERT INTO meta VALUES (?, ?) ON CONFLICT (key) DO UPDATE SET value = excluded.value"
        self.db.execute(query, (type(facts).__name__, json.encode(facts).decode()))

    def find(self, url: str, variant: str = "") -> int | None:
        found: int | None = self._one("SELECT id FROM url WHERE url = ? AND variant = ?", url, variant)
        return found

    def intern(self, url: str, variant: str = "") -> int:
        """The id of `url`, which is an identity: no fragment and no ignored parameters."""
        return (
            self.find(url, variant)
            or self.db.execute("INSERT INTO url (url, variant) VALUES (?, ?)", (url, variant)).lastrowid
            or 0
        )

    def url(self, id: int) -> str:
        return str(self._one("SELECT url FROM url WHERE id = ?", id))

    def variant(self, id: int) -> str:
        return str(self._one("SELECT variant FROM url WHERE id = ?", id))

    def links(self, id: int) -> tuple[int, ...]:
        """The links of a document in their order, each packed as records.LINK_BITS describes."""
        packed = self._one("SELECT targets FROM links WHERE id = ?", id) or b""
        return struct.unpack(f"<{len(packed) // 4}I", packed)

    def links_reading(self, id: int) -> str | None:
        """What `put_links` was told about how the links were read."""
        found: str | None = self._one("SELECT reading FROM links WHERE id = ?", id)
        return found

    def put_links(self, id: int, links: Sequence[int], reading: str) -> None:
        self.db.execute("REPLACE INTO links VALUES (?, ?, ?)", (id, reading, struct.pack(f"<{len(links)}I", *links)))

    def original(self, id: int) -> bytes:
        """A document as it was served."""
        return unpack(self.packed_original(id))

    def packed_original(self, id: int) -> bytes:
        return bytes(self._one("SELECT body FROM original WHERE id = ?", id) or b"")

    def put_original(self, id: int, packed: bytes) -> None:
        self.db.execute("REPLACE INTO original VALUES (?, ?)", (id, packed))

    def redirect(self, id: int) -> Redirect | None:
        row = self.db.execute("SELECT target, fragment, is_twin FROM redirect WHERE id = ?", (id,)).fetchone()
        return None if row is None else Redirect(*row)

    def put_redirect(self, id: int, redirect: Redirect) -> None:
        self.db.execute("REPLACE INTO redirect VALUES (?, ?, ?, ?)", (id, *redirect))

    def redirects_from(self, id: int) -> Iterator[Redirect]:
        """Each redirect on the way from `id`, until the way ends or has gone round once."""
        seen = set()
        while id not in seen and (redirect := self.redirect(id)):
            seen.add(id)
            yield redirect
            id = redirect.target

    def file_of(self, id: int) -> SavedFile | None:
        """The URL's own file, or the one that it shares with a twin."""
        if file := self.files.get(id):
            return file
        for redirect in self.redirects_from(id):
            if not redirect.is_twin or (file := self.files.get(redirect.target)):
                break
        return file

    def destination(self, id: int) -> tuple[SavedFile, str] | None:
        """The file that a link to `id` opens, and the fragment that redirects add on the way.

        A URL that now redirects to something that was not copied keeps leading to its old file.
        """
        file = self.files.get(id)
        found = (file, "") if file else None
        fragment = ""
        for redirect in self.redirects_from(id):
            fragment = redirect.fragment or fragment
            if file := self.files.get(redirect.target):
                found = file, fragment
        return found

    def way_to(self, visit: Visit) -> list[Visit]:
        """The shortest way from a start to `visit`, both included."""
        way = {visit.id: visit}
        while visit.parent and visit.parent not in way and (parent := self.visits.get(visit.parent)):
            visit = way[parent.id] = parent
        return list(reversed(way.values()))

    def hops_before(self, visit: Visit) -> list[Visit]:
        """The visits whose redirects have led to `visit`, the latest first."""
        hops = [visit]
        while len(hops) <= visit.redirects and (parent := self.visits.get(hops[-1].parent or 0)):
            hops.append(parent)
        return hops[1:]

    def mark_written(self, id: int, size: int, digest: bytes, written_for: bytes) -> None:
        query = "UPDATE file SET disk_size = ?, disk_digest = ?, written_for = ? WHERE id = ?"
        self.db.execute(query, (size, digest, written_for, id))

    def drop(self, id: int, *tables: str) -> None:
        for table in tables:
            self.db.execute(f"DELETE FROM {table} WHERE id = ?", (id,))

    def _recall(self, facts: type[Facts]) -> Facts:
        try:
            return json.decode(self._one("SELECT value FROM meta WHERE key = ?", facts.__name__) or "{}", type=facts)
        except DecodeError:
            raise Damage("its record of the job makes no sense") from None

    def _one(self, query: str, *values: object) -> Any:
        row = self.db.execute(query, values).fetchone()
        return None if row is None else row[0]
