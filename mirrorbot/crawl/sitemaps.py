"""Reading a site's sitemaps, for more starts and for the dates of its pages."""

import logging
from collections import deque
from collections.abc import Awaitable, Callable, Iterable

from scrapy import Request
from scrapy.http import Response

from mirrorbot.crawl.frontier import Frontier
from mirrorbot.crawl.hooks import Link
from mirrorbot.crawl.numbering import Numbering
from mirrorbot.crawl.reader import Reader
from mirrorbot.job import Job
from mirrorbot.links import Kind, join, sitemap_entries
from mirrorbot.net.fetch import Failed, Fetch, Refused
from mirrorbot.policy import bounds
from mirrorbot.policy.urls import folder_of, origin_of
from mirrorbot.store.catalog import Catalog
from mirrorbot.store.memory import Pass
from mirrorbot.store.records import State, Visit

logger = logging.getLogger(__name__)

Download = Callable[[Request], Awaitable[Response]]
Announced = Callable[[str], Awaitable[Iterable[str]]]

_NOT_THERE = (400, 401, 403, 404, 410)


class Sitemaps:
    def __init__(
        self, job: Job, catalog: Catalog, current: Pass, numbering: Numbering, reader: Reader, frontier: Frontier
    ) -> None:
        self._job = job
        self._db = catalog.db
        self._pass = current
        self._numbering = numbering
        self._reader = reader
        self._frontier = frontier
        self._has_found_one = False
        self._db.execute("CREATE TEMP TABLE lastmod (id INTEGER PRIMARY KEY, moment REAL NOT NULL)")

    def changed_by(self, id: int) -> float | None:
        """The latest that a page can have changed, if the job trusts the sitemap to say."""
        if not self._job.update.trust_sitemap:
            return None
        row = self._db.execute("SELECT moment FROM lastmod WHERE id = ?", (id,)).fetchone()
        return row[0] if row else None

    async def read(self, download: Download, announced: Announced) -> None:
        """`announced` gives the sitemaps that an origin's robots.txt names."""
        named: dict[str, None] = {}
        guessed: dict[str, None] = {}
        for start in self._job.start:
            origin = origin_of(start)
            found = [url for written in await announced(origin) if (url := join(start, written))]
            named |= dict.fromkeys(found)
            if not found:
                guessed |= dict.fromkeys([f"{origin}/sitemap.xml", f"{folder_of(start.partition('?')[0])}sitemap.xml"])
        seen = set(named | guessed)
        unread = deque(named | guessed)
        for _ in range(bounds.MAX_SITEMAPS):
            if not unread:
                break
            url = unread.popleft()
            try:
                for inner in self._take_in(url, await self._fetch(url, download), is_guess=url in guessed):
                    if inner not in seen and len(seen) <= bounds.MAX_SITEMAPS:
                        seen.add(inner)
                        unread.append(inner)
            except (Failed, Refused, ValueError) as error:
                self._fall_short(f"The sitemap {url} was not read to its end: {error}.")
        if unread:
            self._fall_short(f"Only the first {bounds.MAX_SITEMAPS:,} sitemaps were read.")
        if not (named or self._has_found_one):
            self._fall_short(f"No sitemap was found: robots.txt names none, and there is no {next(iter(guessed))}.")

    async def _fetch(self, url: str, download: Download) -> Response:
        return await download(Fetch().request(url))

    def _take_in(self, url: str, response: Response, *, is_guess: bool) -> Iterable[str]:
        """Yields the sitemaps that this one lists."""
        is_page = response.status == 200 and b"html" in (response.headers.get(b"Content-Type") or b"")
        if is_guess and (is_page or response.status in _NOT_THERE):
            return
        self._has_found_one = True
        if response.status != 200:
            raise Failed(f"it answers {response.status}")
        if self._job.files.layout == "site":
            self._frontier.reach(Visit(self._numbering.id_of(url), State.QUEUED, Kind.GUESS, 0, None, ""))
        for entry in sitemap_entries(response.body):
            if not (target := (join(response.url, entry.url) or "").partition("#")[0]):
                continue
            if entry.is_index:
                yield target
            else:
                self._note(target, entry.lastmod)

    def _note(self, url: str, lastmod: float | None) -> None:
        id = self._numbering.id_of(url)
        if lastmod is not None:
            self._db.execute("REPLACE INTO lastmod VALUES (?, ?)", (id, lastmod))
        if not self._job.scope.sitemaps:
            return
        if bar := self._reader.bar(Link(url, text=url)):
            self._frontier.bar(id, None, bar)
        else:
            self._frontier.start_at(id, is_exempt=False)

    def _fall_short(self, warning: str) -> None:
        logger.warning("%s", warning)
        self._pass.is_cut_short |= self._job.scope.sitemaps
