"""The run of one site in a Scrapy crawler, alone or as part of a batch."""

import logging
from functools import partial

from scrapy import signals
from scrapy.crawler import Crawler

from mirrorbot.console.progress import Counts
from mirrorbot.crawl.finishing import finish
from mirrorbot.crawl.hooks import Hooks
from mirrorbot.crawl.site import SiteCrawl
from mirrorbot.crawl.summary import INTERRUPTION
from mirrorbot.crawl.worker import Worker
from mirrorbot.engine.closing import before_closing
from mirrorbot.errors import MirrorError
from mirrorbot.middlewares.robots import RobotsMiddleware
from mirrorbot.net.network import Network
from mirrorbot.outcome import Outcome, Status
from mirrorbot.store.database import STORAGE_ERRORS
from mirrorbot.store.records import SAVED, State
from mirrorbot.wording import counted

logger = logging.getLogger("mirrorbot")


class SiteRun:
    def __init__(self, crawler: Crawler, network: Network, worker: Worker, hooks: Hooks, folder: str = "") -> None:
        """`folder` leads from a batch's output to the site's."""
        self._crawler = crawler
        self._has_begun = False
        self._spider_errors = 0
        self.folder = folder
        self.site = SiteCrawl(network.job, network, worker, hooks, crawler.spidercls.name)
        self.site.attach(crawler)
        crawler.signals.connect(self._note_spider_error, signals.spider_error)

    def open(self) -> None:
        """Call once the crawler has its engine."""
        before_closing(self._crawler.engine, self._wind_down)

    async def begin(self) -> None:
        if self._has_begun:
            return
        self._has_begun = True
        site = self.site
        if site.job.scope.sitemaps or site.job.update.trust_sitemap:
            robots = self._crawler.get_downloader_middleware(RobotsMiddleware) or RobotsMiddleware(self._crawler)
            site.preparations.append(partial(site.sitemaps.read, self._crawler.engine.download_async, robots.sitemaps))
        await site.begin()

    def stop(self, cause: str) -> None:
        if cause == INTERRUPTION:
            self.site.interrupt()
        else:
            self.site.stop(cause)

    async def finish(self) -> Outcome:
        site = self.site
        try:
            outcome = await finish(site)
        except Exception as error:
            if not isinstance(error, (MirrorError, *STORAGE_ERRORS)):
                logger.exception("The run met a fault.")
            return Outcome(Status.FAILED, str(site.explained(error)), str(site.job.output.absolute()))
        finally:
            site.close()
        if self._spider_errors and outcome.status == Status.DONE:
            outcome.status = Status.SOME_FAILED
            outcome.headline = f"The spider's own code raised {counted(self._spider_errors, 'error')}: see the log."
        return outcome

    def counts(self) -> Counts:
        verdicts = self.site.verdicts
        saved = sum(verdicts[state] for state in SAVED)
        return Counts(saved, self.site.queue.length, verdicts[State.FAILED], self.site.network.received)

    async def _wind_down(self, cause: str, is_error: bool) -> None:
        if is_error:
            self.site.fail(MirrorError(f"The spider was closed: {cause}."))
        else:
            self.stop(cause)

    def _note_spider_error(self) -> None:
        self._spider_errors += 1
