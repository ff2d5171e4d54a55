"""The crawl of one site, put together from its parts."""

import asyncio
import logging
from collections import Counter
from collections.abc import Awaitable, Callable
from contextlib import ExitStack
from pathlib import Path
from time import monotonic
from typing import Any
from weakref import WeakKeyDictionary, ref

from scrapy import Request
from scrapy.crawler import Crawler
from scrapy.exceptions import IgnoreRequest
from scrapy.http import BodyFileResponse, Response

from mirrorbot.crawl.budget import Budget
from mirrorbot.crawl.frontier import Frontier
from mirrorbot.crawl.hooks import Hooks
from mirrorbot.crawl.judge import Judge
from mirrorbot.crawl.localizer import Localizer
from mirrorbot.crawl.numbering import Numbering
from mirrorbot.crawl.passes import open_pass, take_over
from mirrorbot.crawl.queue import Queue
from mirrorbot.crawl.reader import Reader
from mirrorbot.crawl.recorder import Recorder
from mirrorbot.crawl.requests import Requests
from mirrorbot.crawl.sample import SampleLevels
from mirrorbot.crawl.saver import Saver
from mirrorbot.crawl.sitemaps import Sitemaps
from mirrorbot.crawl.summary import INTERRUPTION
from mirrorbot.crawl.verdicts import verdict_on_error
from mirrorbot.crawl.worker import Worker
from mirrorbot.errors import MirrorError
from mirrorbot.example import EXAMPLE_URL
from mirrorbot.job import Job
from mirrorbot.links import Kind
from mirrorbot.net.fetch import Fetch, Stopped
from mirrorbot.net.network import Network
from mirrorbot.policy.scope import Scope
from mirrorbot.policy.urls import authority_of
from mirrorbot.store.database import STORAGE_ERRORS, explain
from mirrorbot.store.mirror import Mirror
from mirrorbot.store.records import SavedFile, State, Visit

logger = logging.getLogger(__name__)

COMMIT_EVERY = 0.25  # seconds, and so the most work that a kill can cost

# Weak both ways, since a site leads back to its crawler.
_sites: WeakKeyDictionary[Crawler, Any] = WeakKeyDictionary()


def site_of(crawler: Crawler) -> "SiteCrawl":
    """For the components of a site's crawler."""
    site: SiteCrawl = _sites[crawler]()
    return site


class SiteCrawl:
    def __init__(self, job: Job, network: Network, worker: Worker, hooks: Hooks, spider_name: str) -> None:
        """Opens and locks the mirror, until `close`."""
        self.job = job
        self.network = network
        self.hooks = hooks
        self.began = monotonic()
        self.is_open = False  # whether the queue is being handed out
        self.error: MirrorError | None = None
        self.verdicts: Counter[State] = Counter()  # of this run
        self.preparations: list[Callable[[], Awaitable[None]]] = []  # such as logins; they run in order, first of all
        self.render: Callable[[Visit, Fetch, Response], Awaitable[Response]] | None = None  # set if the job renders
        self._can_commit = True
        self._timers: list[asyncio.TimerHandle] = []
        if "download" not in job.steps:
            Mirror.require(job.output)
        with ExitStack() as resources:
            self.mirror = resources.enter_context(Mirror.writing(job.output, in_memory=job.update.state == "memory"))
            self._assemble(worker, hooks, spider_name)
            if "download" in job.steps and any(url.startswith(EXAMPLE_URL) for url in job.start):
                from mirrorbot.example.server import serve_example

                network.example_server = resources.enter_context(serve_example())
            self._resources = resources.pop_all()

    def _assemble(self, worker: Worker, hooks: Hooks, spider_name: str) -> None:
        job, mirror, catalog = self.job, self.mirror, self.mirror.catalog
        profile = take_over(mirror, job, transforms=bool(hooks.transform))
        self.current_pass = current = open_pass(mirror, job, spider_name)
        self.scope = scope = Scope(job.changed({"start": list(profile.start)}) if job.start != profile.start else job)
        for start, destination in current.start_redirects:
            scope.start_redirected(start, destination)
        self.queue = Queue(catalog, self.network.pacing)
        self._budget = budget = Budget(job.limits, catalog.visits.count("state != ? AND NOT redirects", State.REFUSED))
        self.numbering = numbering = Numbering(catalog, profile)
        self.frontier = frontier = Frontier(catalog, current, scope, self.queue, budget)
        self.reader = reader = Reader(job, catalog, scope, numbering, worker, hooks)
        self.localizer = Localizer(job, mirror, profile, numbering, reader, worker, hooks, self.fail)
        self.sitemaps = Sitemaps(job, catalog, current, numbering, reader, frontier)
        self._sample = job.sample and SampleLevels(job.sample, catalog, current, scope, frontier)
        self._requests = Requests(job, mirror, numbering, budget, self.sitemaps)
        judge, saver = Judge(job.rules, mirror), Saver(job, mirror, current, hooks)
        self._recorder = Recorder(catalog, numbering, frontier, reader, judge, saver, self.localizer, budget, self.stop)

    def attach(self, crawler: Crawler) -> None:
        _sites[crawler] = ref(self)
        self.network.attach(crawler)

    async def begin(self) -> None:
        self._commit_regularly()
        if "download" not in self.job.steps:
            return
        if self.job.limits.time:
            self._timers.append(asyncio.get_running_loop().call_later(self.job.limits.time, self.stop, "limits.time"))
        try:
            starts = [self.numbering.id_of(url) for url in self.job.start]
            for id in starts:
                self.frontier.start_at(id)
            if self._sample and not self.current_pass.sample_level:
                self.current_pass.sample_pages = starts
            for prepare in self.preparations:
                await prepare()
            self.is_open = True
        except Stopped:
            pass
        except Exception as error:
            self.fail(error)

    def has_requests(self) -> bool:
        return (
            self.is_open and not self.network.is_stopped and bool(self.queue.length or self.current_pass.sample_pages)
        )

    def next_request(self) -> Request | None:
        if not self.has_requests():
            return None
        try:
            if self._sample and not self.queue.length:
                self._sample.advance()
            if self.queue.length and not self._budget.files_left:
                self.stop("limits.files")
            elif len(self.queue.taken) < self._budget.files_left and (visit := self.queue.take()):
                return self._requests.for_visit(visit)
        except Exception as error:  # Scrapy would only log it, and ask again for ever.
            self.fail(error)
        return None

    async def record(self, fetch: Fetch, reply: Response | BaseException) -> SavedFile | None:
        """Take in what a request of the crawl gave. Returns the URL's file if that is now up to date."""
        visit = fetch.visit
        assert visit
        try:
            if isinstance(reply, Response) and self._can_commit:
                return await self._record_response(visit, fetch, reply)
            if isinstance(reply, Exception):
                await self._record_error(visit, fetch, reply)
        except Exception as error:
            self.fail(error)
        finally:
            self.queue.put_back(visit)
            self.verdicts[visit.state] += 1
            self.localizer.settled(visit.id)
        return None

    async def record_result(self, response: Response, variant: str, page: Visit | None) -> SavedFile | None:
        """Take in a reply that the queue did not ask for, such as a form's result, and crawl on from it."""
        id = self.numbering.id_of(response.url, variant)
        if (earlier := self.frontier.visit(id)) and earlier.state != State.REFUSED:
            return None
        depth, parent = (page.depth, page.id) if page else (0, None)
        visit = Visit(id, State.QUEUED, Kind.PAGE, depth, parent, authority_of(response.url), is_start=True)
        self.queue.add_taken(visit)
        catalog = self.mirror.catalog
        fetch = Fetch(visit, catalog.url(id), catalog.files.get(id))
        try:
            reply: Response | Exception = await self.render(visit, fetch, response) if self.render else response
        except IgnoreRequest as error:
            reply = error
        return await self.record(fetch, reply)

    def stop(self, cause: str) -> None:
        """End the download. `cause` is a job key, or INTERRUPTION."""
        if not self.current_pass.stopped_by:
            self.current_pass.stopped_by = cause
        self.network.stop()

    def interrupt(self) -> None:
        self.current_pass.stopped_by = INTERRUPTION
        self.network.stop()

    def fail(self, error: Exception) -> None:
        """End the run. After a MirrorError the copy is still made usable; after any other, nothing more is written."""
        if not isinstance(error, MirrorError):
            self._can_commit = False
            if not isinstance(error, STORAGE_ERRORS):
                logger.error("The run met a fault.", exc_info=error)
            error = self.explained(error)
        self.error = self.error or error
        self.stop("an error")

    def explained(self, error: Exception) -> MirrorError:
        if isinstance(error, STORAGE_ERRORS):
            return explain(error, self.job.output)
        return error if isinstance(error, MirrorError) else MirrorError(f"Stopped by {type(error).__name__}: {error}")

    def commit_or_raise(self) -> None:
        if self.error and not self._can_commit:
            raise self.error
        self.mirror.catalog.remember(self.current_pass)
        self.mirror.commit()

    def end_commits(self) -> None:
        """Commit, and leave the catalog to the caller from now on."""
        for timer in self._timers:
            timer.cancel()
        self.commit_or_raise()

    def close(self) -> None:
        for timer in self._timers:
            timer.cancel()
        self._resources.close()

    async def _record_response(self, visit: Visit, fetch: Fetch, response: Response) -> SavedFile | None:
        try:
            return await self._recorder.record(visit, fetch, response)
        except Exception as error:
            await self._record_error(visit, fetch, error)
            return None
        finally:
            if isinstance(response, BodyFileResponse):
                Path(response.body_file).unlink(missing_ok=True)

    async def _record_error(self, visit: Visit, fetch: Fetch, error: Exception) -> None:
        if isinstance(error, (MirrorError, *STORAGE_ERRORS)):
            self.fail(error)
        elif not isinstance(error, Stopped) and self._can_commit and visit.state == State.QUEUED:
            if not isinstance(error, IgnoreRequest):
                logger.error("Could not copy %s", fetch.url, exc_info=error)
            await self._recorder.record_verdict(visit, fetch, verdict_on_error(error, fetch))

    def _commit_regularly(self) -> None:
        try:
            self.commit_or_raise()
        except (MirrorError, *STORAGE_ERRORS) as error:
            self.fail(error)
        else:
            self._timers[:1] = [asyncio.get_running_loop().call_later(COMMIT_EVERY, self._commit_regularly)]
