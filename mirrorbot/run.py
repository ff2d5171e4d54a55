"""One run from its job to its last line, whichever way it ends."""

import asyncio
import gc
import logging
import os
from collections.abc import Callable
from functools import partial

from scrapy import signals
from scrapy.crawler import Crawler

from mirrorbot.console.interrupts import on_interrupt
from mirrorbot.console.logs import announce, keep_out_of_logs, quieten, scrubbed
from mirrorbot.console.progress import Counts, Progress
from mirrorbot.crawl.finishing import finish
from mirrorbot.crawl.hooks import Hooks
from mirrorbot.crawl.site import SiteCrawl
from mirrorbot.crawl.worker import Worker
from mirrorbot.errors import JobError, MirrorError
from mirrorbot.job import Job, secrets_of
from mirrorbot.middlewares.robots import RobotsMiddleware
from mirrorbot.net.network import Network
from mirrorbot.outcome import Outcome, Status
from mirrorbot.store.database import STORAGE_ERRORS
from mirrorbot.store.records import SAVED, State
from mirrorbot.wiring import wire_run, wire_site

logger = logging.getLogger("mirrorbot")

STATUS_STAT = "mirrorbot/exit_status"


class Run:
    def __init__(self, crawler: Crawler, load_job: Callable[[], Job], hooks: Hooks) -> None:
        """A job that is refused makes a run with no site, which only reports that."""
        self._crawler = crawler
        self._worker = Worker()
        self._progress = Progress(self._counts)
        self.job: Job | None = None
        self.site: SiteCrawl | None = None
        self.outcome = Outcome(Status.FAILED, "The run ended before its finishing steps.")
        try:
            self.job = load_job()
            keep_out_of_logs(secrets_of(self.job))
            network = Network(self.job)
            network.attach(crawler)
            self.site = SiteCrawl(self.job, network, self._worker, hooks, crawler.spidercls.name)
        except MirrorError as error:
            self.outcome = Outcome(Status.BAD_JOB if isinstance(error, JobError) else Status.FAILED, str(error))
        wire_run(crawler.settings, self.job)
        quieten(crawler.settings)
        if self.site:
            wire_site(crawler.settings, self.site.job)

    async def begin(self) -> None:
        if not (site := self.site):
            return
        for note in site.job.notes:
            logger.warning("%s", note)
        if site.job.nice and hasattr(os, "nice"):
            os.nice(max(0, site.job.nice - os.nice(0)))
        # All that is loaded by now lasts, and the crawl makes few cycles.
        gc.freeze()
        gc.set_threshold(20_000)
        on_interrupt(site.interrupt)
        self._progress.start()
        robots = self._crawler.get_downloader_middleware(RobotsMiddleware)
        if robots and (site.job.scope.sitemaps or site.job.update.trust_sitemap):
            site.preparations.append(partial(site.sitemaps.read, self._crawler.engine.download_async, robots.sitemaps))
        await site.begin()

    async def finish(self) -> None:
        if self.site:
            self.outcome = await self._finish_site(self.site)
        await self._progress.stop()
        await self._worker.close()
        if self.job and self.job.notify:
            await self._send_mail(self.job)
        # Connected this late, it follows Scrapy's own handler, whose verdict it replaces.
        self._crawler.signals.connect(self._conclude, signals.spider_closed)

    async def _finish_site(self, site: SiteCrawl) -> Outcome:
        try:
            return await finish(site)
        except Exception as error:
            if not isinstance(error, (MirrorError, *STORAGE_ERRORS)):
                logger.exception("The run met a fault.")
            return Outcome(Status.FAILED, str(site.explained(error)), str(site.job.output.absolute()))
        finally:
            site.close()

    async def _send_mail(self, job: Job) -> None:
        from mirrorbot.outputs.mail import send_outcome

        assert job.notify
        outcome = self.outcome
        outcome.headline, outcome.lines = scrubbed(outcome.headline), list(map(scrubbed, outcome.lines))
        try:
            ca_file = None if isinstance(job.network.verify_tls, bool) else job.network.verify_tls
            await asyncio.to_thread(send_outcome, job.notify, outcome, job.files.base_url, ca_file)
        except MirrorError as error:
            outcome.lines.append(str(error))

    def _conclude(self) -> None:
        self._crawler.stats.set_value(STATUS_STAT, int(self.outcome.status))
        self._crawler.stats.set_value("finish_reason_error", self.outcome.status != Status.DONE)
        announce(self.outcome, self._crawler.settings)

    def _counts(self) -> Counts:
        assert self.site
        verdicts = self.site.verdicts
        saved = sum(verdicts[state] for state in SAVED)
        return Counts(saved, self.site.queue.length, verdicts[State.FAILED], self.site.network.received)
