"""The totals of a mirror and of its current pass."""

from collections import Counter
from typing import NamedTuple, Self

from mirrorbot.store.catalog import Catalog
from mirrorbot.store.records import State


class Reason(NamedTuple):
    """The URLs that share one verdict."""

    state: State
    key: str
    detail: str
    urls: int
    example: int  # the id of the first


class Tally(NamedTuple):
    files: int
    size: int
    pages: int
    states: Counter[State]
    reasons: list[Reason]  # for the URLs that were left out, broken, failed or saved with a remark; commonest first
    gone: int

    @classmethod
    def of(cls, catalog: Catalog) -> Self:
        query = catalog.db.execute
        files, size, pages = query(
            "SELECT count(*), total(size), total(syntax IN ('html', 'xhtml')) FROM file"
        ).fetchone()
        groups = query("SELECT state, key, detail, count(*), min(id) FROM visit GROUP BY 1, 2, 3 ORDER BY 4 DESC, 5")
        reasons = [Reason(State(state), *rest) for state, *rest in groups]
        states: Counter[State] = Counter()
        for reason in reasons:
            states[reason.state] += reason.urls
        notable = [reason for reason in reasons if reason.key or State.REFUSED <= reason.state <= State.FAILED]
        return cls(files, int(size), int(pages), states, notable, catalog.gone.count())

    @property
    def queued(self) -> int:
        return self.states[State.QUEUED]
