"""From URLs as documents write them to the catalog's ids."""

from collections.abc import Callable, Sequence
from typing import TypeVar

from mirrorbot.job.patterns import UrlPatterns
from mirrorbot.policy.identity import Identity
from mirrorbot.store.catalog import Catalog
from mirrorbot.store.memory import Profile

Key = TypeVar("Key")
Value = TypeVar("Value")

MOST_REMEMBERED = 100_000


class Memo(dict[Key, Value]):
    """A bounded cache that `map` can read without running any Python, for the loops that see every link."""

    def __init__(self, compute: Callable[[Key], Value]) -> None:
        self._compute = compute
        self.has_forgotten = False

    def __missing__(self, key: Key) -> Value:
        if len(self) >= MOST_REMEMBERED:
            self.clear()
            self.has_forgotten = True
        value = self[key] = self._compute(key)
        return value


class Numbering:
    def __init__(self, catalog: Catalog, profile: Profile) -> None:
        self._catalog = catalog
        self._identity = Identity(profile.ignore_params)
        self._revisit = UrlPatterns(profile.revisit)
        self._ids = Memo(self.id_of)
        # Spellings may hold session ids, so they end with the run.
        catalog.db.execute("CREATE TEMP TABLE spelling (id INTEGER PRIMARY KEY, url TEXT NOT NULL)")

    def id_of(self, url: str, variant: str = "") -> int:
        identity = self._identity.of(url)
        id = self._catalog.intern(identity, variant)
        if identity != url:
            self._catalog.db.execute("REPLACE INTO spelling VALUES (?, ?)", (id, url))
        return id

    def ids_on(self, page_url: str, urls: Sequence[str]) -> list[int]:
        """The ids that the links of one page lead to."""
        if not self._revisit:
            return list(map(self._ids.__getitem__, urls))
        return [self.id_of(url, page_url) if self._revisit.matches(url) else self._ids[url] for url in urls]

    def spelling(self, id: int) -> str | None:
        """The URL as a link of this run wrote it, if that has parameters which the catalog leaves out."""
        row = self._catalog.db.execute("SELECT url FROM spelling WHERE id = ?", (id,)).fetchone()
        return row[0] if row else None
