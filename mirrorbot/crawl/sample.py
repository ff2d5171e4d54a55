"""Picking the pages of a sample, a whole level at a time, so that the order of replies cannot change it."""

from collections.abc import Iterator
from dataclasses import dataclass, field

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
TRIES_FOR_A_PAGE = 3  # so that a list of downloads or of dead links is not fetched whole


@dataclass
class _Level:
    pages: dict[int, None] = field(default_factory=dict)  # a set, in the order of taking
    passed_over: dict[int, tuple[Visit, Refusal]] = field(default_factory=dict)
    is_waiting: bool = False  # for some of its pages to be fetched


class SampleLevels:
    def __init__(self, sample: Sample, catalog: Catalog, current: Pass, scope: Scope, frontier: Frontier) -> None:
        self._sampler = Sampler(sample)
        self._catalog = catalog
        self._pass = current
        self._scope = scope
        self._frontier = frontier
        frontier.follows_pages = False

    def advance(self) -> None:
        """Queue more pages, for this level while it falls short and then for the next. Call when the queue is empty."""
        while self._pass.sample_pages:
            level = _Level()
            for page_id in self._pass.sample_pages:
                self._fill_quota(page_id, level)
            if level.is_waiting:
                return
            # Only now, since another page of the same level may take what one passed over.
            for id, (page, refusal) in level.passed_over.items():
                self._frontier.refuse(id, page, refusal)
            self._pass.sample_level += 1
            self._pass.sample_pages = list(level.pages)

    def _fill_quota(self, page_id: int, level: _Level) -> None:
        """Count what this page's links have given so far, and take more in place of those that gave no new page."""
        quota = self._sampler.quota(self._pass.sample_level)
        enough = len(level.pages) + quota
        tried: set[int] = set()
        for page, link in self._links_shown_by(page_id, set()):
            id, code = link >> LINK_BITS, link & LINK_CODE
            if code != Kind.PAGE or len(level.pages) >= enough or len(tried) >= TRIES_FOR_A_PAGE * quota:
                level.passed_over.setdefault(id, (page, BEYOND_QUOTA if code == Kind.PAGE else BARRED[Bar(code)]))
                continue
            if (visit := self._frontier.visit(id)) is None:
                self._frontier.reach(visit := Visit(id, State.QUEUED, Kind.PAGE, page.depth + 1, page.id, ""))
            if visit.parent == page.id and visit.kind == Kind.PAGE and visit.state != State.REFUSED:
                tried.add(id)
                level.is_waiting |= visit.state == State.QUEUED
                if (end := self._end_of(visit)).depth == visit.depth and self._counts_as_page(end):
                    level.pages[end.id] = None

    def _end_of(self, visit: Visit) -> Visit:
        if visit.state != State.REDIRECTED:
            return visit
        way = (self._frontier.visit(redirect.target) for redirect in self._catalog.redirects_from(visit.id))
        return next((step for step in way if step and step.state != State.REDIRECTED), visit)

    def _counts_as_page(self, visit: Visit) -> bool:
        """A failure keeps its place, so that a bad moment does not change the sample."""
        if visit.state in (State.QUEUED, State.FAILED):
            return True
        file = self._catalog.files.get(visit.id)
        return bool(visit.walked) and visit.state != State.REDIRECTED and (file is None or file.is_page)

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
