"""One run from its job to its last line, whichever way it ends."""

import asyncio
import gc
import logging
import os
from collections.abc import Callable
from functools import partial
from typing import TYPE_CHECKING, Protocol

from pydispatch.dispatcher import getAllReceivers  # type: ignore[import-untyped]
from scrapy import signals
from scrapy.crawler import Crawler

from mirrorbot.console.interrupts import on_interrupt
from mirrorbot.console.logs import announce, keep_out_of_logs, quieten, scrubbed
from mirrorbot.console.progress import Counts, Progress
from mirrorbot.crawl.summary import INTERRUPTION
from mirrorbot.crawl.worker import Worker
from mirrorbot.engine.job_settings import reconcile
from mirrorbot.engine.site_run import SiteRun
from mirrorbot.engine.wiring import wire_run, wire_site
from mirrorbot.errors import JobError, MirrorError
from mirrorbot.job import Job, secrets_of
from mirrorbot.net.network import Network
from mirrorbot.outcome import Outcome, Status
from mirrorbot.store.names import BATCH_LEDGER

if TYPE_CHECKING:
    from mirrorbot.spiders import MirrorSpider

logger = logging.getLogger("mirrorbot")

STATUS_STAT = "mirrorbot/exit_status"


class Work(Protocol):
    """A site or a batch."""

    def open(self) -> None: ...

    async def begin(self) -> None: ...

    def stop(self, cause: str) -> None: ...

    async def finish(self) -> Outcome: ...

    def counts(self) -> Counts: ...


class Run:
    def __init__(self, spider: "MirrorSpider", load_job: Callable[[], Job]) -> None:
        """A job that is refused makes a run with no work, which only reports that."""
        self._spider = spider
        self._crawler = spider.crawler
        self._worker = Worker()
        self._progress: Progress | None = None
        self._finishing: asyncio.Task[None] | None = None
        self.job: Job | None = None
        self.work: Work | None = None
        self.outcome = Outcome(Status.FAILED, "The run ended before its finishing steps.")
        try:
            self.job = load_job()
            keep_out_of_logs(secrets_of(self.job))
            self.job = reconcile(self.job, spider.settings)
            self.work = self._work_for(self.job)
        except MirrorError as error:
            self.outcome = Outcome(Status.BAD_JOB if isinstance(error, JobError) else Status.FAILED, str(error))
        wire_run(spider.settings, spider)
        quieten(spider.settings)

    def open(self) -> None:
        # Connected this late, it follows Scrapy's own handler, whose verdict it replaces.
        self._crawler.signals.connect(self._conclude, signals.spider_closed)
        if not (self.job and self.work):
            return
        for note in self.job.notes:
            logger.warning("%s", note)
        if self.job.nice and hasattr(os, "nice"):
            os.nice(max(0, self.job.nice - os.nice(0)))
        self.work.open()
        self._progress = Progress(self.work.counts)
        self._crawler.signals.connect(self._on_engine_started, signals.engine_started)

    async def finish(self) -> None:
        self._finishing = self._finishing or asyncio.create_task(self._finish())
        await asyncio.shield(self._finishing)

    def _work_for(self, job: Job) -> Work:
        is_of_batch = os.path.isfile(job.output / BATCH_LEDGER)
        if job.batch or self._spider._sites or (is_of_batch and not job.start):
            from mirrorbot.batch.run import BatchRun

            return BatchRun(self._spider, job, self._worker)
        if is_of_batch:
            raise MirrorError(f"{job.output} holds a batch, and this job is for one site. Choose another output.")
        site_run = SiteRun(self._crawler, Network(job), self._worker, self._spider._hooks())
        wire_site(self._crawler.settings, job)
        return site_run

    def _on_engine_started(self) -> None:
        assert self.work and self._progress
        # All that is loaded by now lasts, and the crawl makes few cycles.
        gc.freeze()
        gc.set_threshold(20_000)
        if not _has_item_takers(self._crawler):
            self._spider.file_items = False  # Carrying them nowhere would take a twentieth of the run's time.
        on_interrupt(partial(self.work.stop, INTERRUPTION))
        self._progress.start()

    async def _finish(self) -> None:
        if self.work:
            self.outcome = await self.work.finish()
        if self._progress:
            await self._progress.stop()
        await self._worker.close()
        outcome = self.outcome
        outcome.headline, outcome.lines = scrubbed(outcome.headline), list(map(scrubbed, outcome.lines))
        if self.job and self.job.notify:
            from mirrorbot.outputs.mail import mail_outcome

            await asyncio.to_thread(mail_outcome, self.job, outcome)
        if self._spider._job:
            from mirrorbot.scrapyd_job import report

            await report(self._spider, outcome, getattr(self.work, "results", ()))

    async def _conclude(self) -> None:
        await self.finish()  # Scrapy no longer waits for the pipelines once one of them has failed.
        self._crawler.stats.set_value(STATUS_STAT, int(self.outcome.status))
        self._crawler.stats.set_value("finish_reason_error", self.outcome.status != Status.DONE)
        announce(self.outcome, self._crawler.settings)


def _has_item_takers(crawler: Crawler) -> bool:
    """Whether there are any besides the finishing pipeline and Scrapy's counter."""
    scraper = crawler.engine.scraper
    listeners = list(getAllReceivers(crawler, signals.item_scraped))
    return len(listeners) > 1 or len(scraper.itemproc.middlewares) > 1 or bool(scraper.spidermw.middlewares)
