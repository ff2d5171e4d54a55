"""Following links: which URLs join the queue, and how far from a start each one is."""

import heapq
from array import array
from collections.abc import Sequence

from mirrorbot.crawl.budget import Budget
from mirrorbot.crawl.queue import Queue
from mirrorbot.links import Kind
from mirrorbot.policy import bounds
from mirrorbot.policy.refusal import Refusal
from mirrorbot.policy.sampling import NOT_A_TEXT_LINK
from mirrorbot.policy.scope import Scope
from mirrorbot.policy.urls import authority_of
from mirrorbot.store.catalog import Catalog
from mirrorbot.store.memory import Pass
from mirrorbot.store.records import LINK_BITS, LINK_CODE, SAVED, Bar, State, Visit

BARRED = {
    Bar.ACTION: Refusal("session.avoid_actions", "it would log out or change something"),
    Bar.HOOK: Refusal("", "the spider's should_follow turned it down"),
    Bar.ENDLESS: Refusal("scope.avoid_traps", "it leads into an endless series of pages"),
    Bar.NO_TEXT: NOT_A_TEXT_LINK,
    Bar.UNSAMPLED: Refusal("sample.skip", "a sort of link that a sample skips"),
}
TOO_NESTED = Refusal("", f"inside more than {bounds.MAX_NESTING} frames or imports")
NEVER = 0xFFFF
# Of all the ways in which a URL is used, it keeps the highest.
_RANK = {Kind.GUESS: 0, Kind.PAGE: 1, Kind.REQUISITE: 2, Kind.FRAME: 3}


class Frontier:
    def __init__(self, catalog: Catalog, current: Pass, scope: Scope, queue: Queue, budget: Budget) -> None:
        self._catalog = catalog
        self._pass = current
        self._scope = scope
        self._queue = queue
        self._budget = budget
        self.follows_pages = True  # A sample picks them itself.
        # For each packed link, the depth of the nearest page that offered it. Most links need no more than this look.
        self._offered_at = array("H")
        self._to_walk: list[tuple[int, int]] = []

    def visit(self, id: int) -> Visit | None:
        return self._queue.taken.get(id) or self._catalog.visits.get(id)

    def start_at(self, id: int, *, is_exempt: bool = True) -> None:
        self.reach(Visit(id, State.QUEUED, Kind.PAGE, 0, None, "", is_start=is_exempt))

    def settle(self, visit: Visit, state: State, reason: Refusal | None = None, *, walk: bool = False) -> None:
        """Give a queued visit its verdict and, with `walk`, follow its stored links or its redirect."""
        visit.state, visit.walked = state, walk
        visit.key, visit.detail = reason or ("", "")
        self._catalog.visits.put(visit)
        self._queue.remove(visit)
        if walk:
            self._walk(visit)
            self._pass_on_gains()

    def requeue(self, visit: Visit) -> None:
        visit.state, visit.walked = State.QUEUED, False
        self._catalog.visits.put(visit)
        self._queue.add(visit)

    def reach(self, way: Visit) -> None:
        """Consider a way to a URL, which may be new, shorter, or of another kind."""
        self._reach(way)
        self._pass_on_gains()

    def refuse(self, id: int, parent: Visit | None, refusal: Refusal) -> None:
        """Record a link that is not followed, unless its target has a verdict already."""
        if self.visit(id) is None:
            depth, parent_id = (parent.depth + 1, parent.id) if parent else (0, None)
            self._put_refused(Visit(id, State.REFUSED, Kind.PAGE, depth, parent_id, self._host_of(id)), refusal)

    def bar(self, id: int, parent: Visit | None, bar: Bar) -> None:
        self.refuse(id, parent, BARRED[bar])
        # One link that gives a URL away as an action counts for all the links to it.
        if bar == Bar.ACTION and (visit := self.visit(id)) and not visit.is_start and id not in self._queue.taken:
            if visit.state == State.QUEUED:
                self.settle(visit, State.SKIPPED, BARRED[bar])
            elif visit.state == State.REFUSED:
                visit.state = State.SKIPPED
                self._catalog.visits.put(visit)

    def refusal_as_page(self, visit: Visit, url: str) -> Refusal | None:
        """Why a redirect's target, which may have been let in as a download, is not wanted if it is a page."""
        return self._scope.refusal_by_place(url, visit.kind) if visit.redirects and not visit.is_start else None

    def _walk(self, visit: Visit) -> None:
        if visit.state != State.REDIRECTED and (links := self._catalog.links(visit.id)):
            self._offer(visit, links)
        elif redirect := self._catalog.redirect(visit.id):
            if visit.is_start:
                self._widen(self._catalog.url(visit.id), self._catalog.url(redirect.target))
            kind, depth, hops = visit.kind, visit.depth, visit.redirects + 1
            self._reach(
                Visit(redirect.target, State.QUEUED, kind, depth, visit.id, "", visit.is_start, hops, visit.nesting)
            )

    def _offer(self, page: Visit, links: Sequence[int]) -> None:
        offered_at, depth = self._offered_at, min(page.depth, NEVER - 1)
        if (missing := max(links) + 1 - len(offered_at)) > 0:
            offered_at.extend(array("H", [NEVER]) * missing)
        if not (fresh := [link for link in links if offered_at[link] > depth]):
            return
        follows_pages = self.follows_pages and (
            page.is_start or self._scope.follows_links_of(self._catalog.url(page.id))
        )
        for link in fresh:
            id, code = link >> LINK_BITS, link & LINK_CODE
            if code > Kind.MENTION:
                if self.follows_pages or code == Bar.ACTION:
                    self.bar(id, page, Bar(code))
            elif code == Kind.PAGE and not follows_pages:
                continue
            elif code != Kind.MENTION:
                kind = Kind(code)
                nesting = 0 if kind == Kind.PAGE else page.nesting + 1
                self._reach(
                    Visit(id, State.QUEUED, kind, page.depth + self._scope.cost(kind), page.id, "", nesting=nesting)
                )
            offered_at[link] = depth

    def _reach(self, way: Visit) -> None:
        known = self.visit(way.id)
        if known and known.state != State.REFUSED:
            self._improve(known, way)
            return
        url = self._catalog.url(way.id)
        way.host = authority_of(url)
        if refusal := self._refusal(url, way):
            if known is None or way.depth < known.depth:
                self._put_refused(way, refusal)
        else:
            self.requeue(way)

    def _refusal(self, url: str, way: Visit) -> Refusal | None:
        if way.nesting > bounds.MAX_NESTING:
            return TOO_NESTED
        redirected_from = [self._catalog.url(hop.id) for hop in self._catalog.hops_before(way)]
        refusal = None if way.is_start else self._scope.refusal(url, way.kind, way.depth, redirected_from)
        if refusal or way.redirects:
            return refusal
        refusal = self._budget.admit()
        self._pass.is_cut_short |= refusal is not None
        return refusal

    def _improve(self, visit: Visit, way: Visit) -> None:
        is_nearer, is_higher = way.depth < visit.depth, _RANK[way.kind] > _RANK[visit.kind]
        is_first_click = visit.nesting > 0 and way.nesting == 0
        if not (is_nearer or is_higher or is_first_click or way.is_start > visit.is_start):
            return
        visit.nesting = min(visit.nesting, way.nesting)
        if is_nearer:
            visit.depth, visit.parent, visit.redirects = way.depth, way.parent, way.redirects
        if is_higher:
            visit.kind = way.kind
        visit.is_start |= way.is_start
        self._catalog.visits.put(visit)
        was_mistaken_for_a_file = visit.state == State.BROKEN and visit.status == 200
        if (is_higher and self._was_judged_by_kind(visit)) or (
            was_mistaken_for_a_file and (is_higher or is_first_click)
        ):
            self.requeue(visit)
        elif visit.walked:
            heapq.heappush(self._to_walk, (visit.depth, visit.id))

    def _was_judged_by_kind(self, visit: Visit) -> bool:
        if visit.state in SAVED:
            file = self._catalog.files.get(visit.id)
            return file is not None and file.is_script and file.page_url is None
        is_skipped_by_job = visit.state == State.SKIPPED and visit.key.startswith(("rules.", "scope.within"))
        return is_skipped_by_job or visit.state == State.MISSED

    def _pass_on_gains(self) -> None:
        while self._to_walk:
            depth, id = heapq.heappop(self._to_walk)
            if (visit := self.visit(id)) and visit.depth == depth and visit.walked:
                self._walk(visit)

    def _widen(self, start: str, destination: str) -> None:
        """Take a start's redirect into the scope, and judge again what another start's pages were refused."""
        if (start, destination) not in self._pass.start_redirects:
            self._pass.start_redirects.append((start, destination))
            self._scope.start_redirected(start, destination)
            for visit in self._catalog.visits.each("state = ? AND key = 'scope.within'", State.REFUSED):
                self._reach(visit)

    def _put_refused(self, visit: Visit, refusal: Refusal) -> None:
        visit.state, (visit.key, visit.detail) = State.REFUSED, refusal
        self._catalog.visits.put(visit)

    def _host_of(self, id: int) -> str:
        return authority_of(self._catalog.url(id))
