"""Picking the pages of a sample, a whole level at a time, so that the order of replies cannot change it."""

from collections.abc import Iterator

from mirrorbot.crawl.frontier import BARRED, Frontier
from mirrorbot.job import Sample
from mirrorbot.links import Kind
from mirrorbot.policy.refusal import Refusal
from mirrorbot.policy.sampling import Sampler
from mirrorbot.policy.scope import Scope
from mirrorbot.store.catalog import Catalog
from mirrorbot.store.memory import Pass
from mirrorbot.store.records import LINK_BITS, LINK_CODE, Bar, State, Visit

BEYOND_QUOTA = Refusal("sample.pages", "not among the links that the sample takes")


class SampleLevels:
    def __init__(self, sample: Sample, catalog: Catalog, current: Pass, scope: Scope, frontier: Frontier) -> None:
        self._sampler = Sampler(sample)
        self._catalog = catalog
        self._pass = current
        self._scope = scope
        self._frontier = frontier
        frontier.follows_pages = False

    def advance(self) -> None:
        """Queue the next level. Call when the queue is empty."""
        quota = self._sampler.quota(self._pass.sample_level)
        passed_over: dict[int, tuple[Visit, Refusal]] = {}
        taken: list[int] = []
        for page_id in self._pass.sample_pages:
            enough = len(taken) + quota
            for page, link in self._links_shown_by(page_id, set()):
                id, code = link >> LINK_BITS, link & LINK_CODE
                if self._frontier.visit(id):
                    continue
                if code != Kind.PAGE or len(taken) >= enough:
                    passed_over.setdefault(id, (page, BEYOND_QUOTA if code == Kind.PAGE else BARRED[Bar(code)]))
                    continue
                self._frontier.reach(way := Visit(id, State.QUEUED, Kind.PAGE, page.depth + 1, page.id, ""))
                if way.state == State.QUEUED:
                    taken.append(id)
        # Only now, since another page of the same level may take what one passed over.
        for id, (page, refusal) in passed_over.items():
            self._frontier.refuse(id, page, refusal)
        self._pass.sample_level += 1
        self._pass.sample_pages = taken

    def _links_shown_by(self, id: int, seen: set[int]) -> Iterator[tuple[Visit, int]]:
        """The links to other pages in document order, those in frames included."""
        visit = self._frontier.visit(id)
        if id in seen or not (visit and visit.walked):
            return
        seen.add(id)
        if visit.state == State.REDIRECTED and (redirect := self._catalog.redirect(id)):
            yield from self._links_shown_by(redirect.target, seen)
        elif self._scope.follows_links_of(self._catalog.url(id)):
            for link in self._catalog.links(id):
                if (code := link & LINK_CODE) == Kind.FRAME:
                    yield from self._links_shown_by(link >> LINK_BITS, seen)
                elif code == Kind.PAGE or code > Kind.MENTION:
                    yield visit, link
