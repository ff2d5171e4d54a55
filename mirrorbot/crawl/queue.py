"""The queue lives in the catalog. A URL leaves it when its host has room, so memory does not grow with the site."""

from collections import Counter, deque

from mirrorbot.links import Kind
from mirrorbot.net.pacing import Pacing
from mirrorbot.store.catalog import Catalog
from mirrorbot.store.records import State, Visit

AHEAD = 24  # requests beyond a host's connections: those that wait for one, and replies that are being read
MOST_AHEAD = 160  # in all, which keeps clear of the lowest limits on open files
BATCH = 64

# Requisites go first, so that the pages of a stopped run look right. This is the order of the index `queue`.
_NEXT = "SELECT id FROM visit WHERE state = 0 AND host = ? ORDER BY kind = 0, depth, id LIMIT ?"


class Queue:
    def __init__(self, catalog: Catalog, pacing: Pacing) -> None:
        self._catalog = catalog
        self._pacing = pacing
        self.taken: dict[int, Visit] = {}  # The catalog still has these as queued, which is right after a kill.
        self._taken_at: Counter[str] = Counter()
        waiting = catalog.db.execute("SELECT host, count(*) FROM visit WHERE state = 0 GROUP BY host").fetchall()
        self._next: dict[str, deque[int]] = {host: deque() for host, _ in waiting}
        self.length: int = sum(count for _, count in waiting)

    def add(self, visit: Visit) -> None:
        """Note a visit that has been stored as queued."""
        self.length += 1
        if visit.host not in self._next or visit.kind != Kind.PAGE:
            self._next[visit.host] = deque()

    def add_taken(self, visit: Visit) -> None:
        """Note a visit whose request is under way already."""
        self.length += 1
        self._hand_out(visit)

    def remove(self, visit: Visit) -> None:
        """Note a visit that is no longer queued, whether or not it was taken."""
        self.length -= 1
        self.put_back(visit)

    def put_back(self, visit: Visit) -> None:
        if self.taken.get(visit.id) is visit:
            del self.taken[visit.id]
            self._taken_at[visit.host] -= 1
            if visit.state == State.QUEUED:
                self._next.setdefault(visit.host, deque())

    def take(self) -> Visit | None:
        while host := next(filter(self._has_room, self._next), None):
            upcoming = self._next[host]
            if not upcoming:
                rows = self._catalog.db.execute(_NEXT, (host, self._taken_at[host] + BATCH))
                upcoming.extend(id for (id,) in rows if id not in self.taken)
            if not upcoming:
                del self._next[host]
            elif (visit := self._catalog.visits.get(upcoming.popleft())) and visit.state == State.QUEUED:
                self._hand_out(visit)
                return visit
        return None

    def _hand_out(self, visit: Visit) -> None:
        self.taken[visit.id] = visit
        self._taken_at[visit.host] += 1

    def _has_room(self, host: str) -> bool:
        connections = self._pacing.host(host).throttle.connections
        return self._taken_at[host] < connections + AHEAD and len(self.taken) < connections + MOST_AHEAD
