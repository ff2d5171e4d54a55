"""Recording a redirect, and noticing when redirects go on too long or go round."""

from collections import Counter

from mirrorbot.crawl.frontier import BARRED, Frontier
from mirrorbot.crawl.hooks import Link
from mirrorbot.crawl.numbering import Numbering
from mirrorbot.crawl.reader import Reader
from mirrorbot.links import Kind
from mirrorbot.policy import bounds
from mirrorbot.policy.refusal import Refusal
from mirrorbot.store.catalog import Catalog, Redirect
from mirrorbot.store.records import Bar, State, Visit

TOO_MANY = Refusal("", f"it redirects more than {bounds.MAX_REDIRECTS} times")
CIRCLE = Refusal("", "it redirects in a circle")
ROUNDS = 2  # Sites set a cookie on a detour and then send the visitor back.


class Redirects:
    def __init__(self, catalog: Catalog, numbering: Numbering, frontier: Frontier, reader: Reader) -> None:
        self._catalog = catalog
        self._numbering = numbering
        self._frontier = frontier
        self._reader = reader
        self._rounds: Counter[int] = Counter()
        self._detours: set[int] = set()

    def record(self, visit: Visit, source: str, target: str) -> None:
        if visit.redirects >= bounds.MAX_REDIRECTS:
            self._frontier.settle(visit, State.FAILED, TOO_MANY)
            return
        url, mark, fragment = target.partition("#")
        (id,) = self._numbering.ids_on(self._catalog.variant(visit.id), [url])
        if visit.id in self._way_from(id):
            self._go_round(visit, id, url)
            return
        if id in self._detours and self._has_another_round(visit.id):
            self.ask_again(visit)
            return
        bar = None if visit.is_start else self._reader.bar(Link(url, visit.kind != Kind.PAGE, url, source))
        if bar in (Bar.ACTION, Bar.HOOK):
            self._frontier.settle(visit, State.SKIPPED, BARRED[bar])
            return
        self._catalog.put_redirect(visit.id, Redirect(id, mark + fragment))
        self._frontier.settle(visit, State.REDIRECTED, walk=True)

    def ask_again(self, visit: Visit) -> None:
        """Forget where a URL led, and queue it once more."""
        self._catalog.drop(visit.id, "redirect")
        if visit.state == State.QUEUED:
            self._frontier.settle(visit, State.REDIRECTED)
        self._frontier.requeue(visit)

    def _go_round(self, visit: Visit, id: int, url: str) -> None:
        """`visit` redirects to `url`, whose id has led to it."""
        if not self._has_another_round(id):
            self._frontier.settle(visit, State.FAILED if self._catalog.files.get(id) else State.BROKEN, CIRCLE)
            return
        self._catalog.put_redirect(visit.id, Redirect(id, ""))
        self._frontier.settle(visit, State.REDIRECTED)
        # The redirect may only drop or add a parameter that the identity ignores.
        self._catalog.drop(id, "spelling")
        self._numbering.id_of(url, self._catalog.variant(id))
        self.ask_again(self._frontier.visit(id) or visit)
        if id != visit.id and visit.id not in self._detours:
            # The other URLs that were sent on this detour do not lead where it has led this one.
            self._detours.add(visit.id)
            sent = "state = ? AND id IN (SELECT id FROM redirect WHERE target = ?)"
            for other in self._catalog.visits.select(sent, State.REDIRECTED, visit.id):
                self.ask_again(other)

    def _has_another_round(self, id: int) -> bool:
        self._rounds[id] += 1
        return self._rounds[id] <= ROUNDS

    def _way_from(self, id: int) -> list[int]:
        """`id`, and each URL to which the redirects of this pass lead from it."""
        way = [id]
        for redirect in self._catalog.redirects_from(id):
            if (visit := self._frontier.visit(way[-1])) is None or visit.state != State.REDIRECTED:
                break
            way.append(redirect.target)
        return way
