"""A crawler for each site of a batch, which leaves items, statistics and extensions to the batch's own."""

from copy import copy
from typing import TYPE_CHECKING, Any

from pydispatch.dispatcher import getAllReceivers  # type: ignore[import-untyped]
from scrapy import signals
from scrapy.core.engine import ExecutionEngine
from scrapy.crawler import Crawler
from scrapy.signalmanager import SignalManager
from scrapy.statscollectors import StatsCollector

from mirrorbot.crawl.worker import Worker
from mirrorbot.engine.site_run import SiteRun
from mirrorbot.engine.wiring import wire_site
from mirrorbot.job import Job
from mirrorbot.net.network import Network
from mirrorbot.outcome import Outcome

if TYPE_CHECKING:
    from mirrorbot.spiders import MirrorSpider

_RELAYED = {
    signals.request_scheduled,
    signals.request_dropped,
    signals.request_reached_downloader,
    signals.request_left_downloader,
    signals.response_downloaded,
    signals.response_received,
    signals.spider_error,
}


class SiteCrawlers:
    """Makes them as copies of the batch's crawler. A new one would copy the settings and set up logging again."""

    def __init__(self, spider: "MirrorSpider", job: Job, worker: Worker) -> None:
        self._spider = spider
        self._worker = worker
        self._settings = settings = spider.crawler.settings.copy()
        settings.frozen = False
        wire_site(settings, job)
        settings.setdict({"ITEM_PIPELINES": {}, "ITEM_PIPELINES_BASE": {}, "JOBDIR": None}, "cmdline")
        settings.freeze()

    def create(self, network: Network, folder: str) -> tuple[Crawler, SiteRun]:
        outer = self._spider.crawler
        crawler = copy(outer)
        crawler.settings = self._settings
        crawler.signals = _RelayingSignals(crawler, outer.signals)
        crawler.stats = _SharedStats(outer)
        # A shallow copy has what `__init__` and `configure` set up, and shares the lists that results go to.
        crawler.spider = spider = copy(self._spider)
        spider.crawler, spider.settings, spider.job = crawler, self._settings, network.job
        spider._work = site_run = SiteRun(crawler, network, self._worker, spider._hooks(), folder)
        return crawler, site_run

    async def run(self, crawler: Crawler, site_run: SiteRun) -> Outcome:
        try:
            crawler.engine = engine = ExecutionEngine(crawler)
            pipelines = self._spider.crawler.engine.scraper
            engine.scraper.start_itemproc_async = pipelines.start_itemproc_async  # type: ignore[method-assign]
            _throttle = self._auto_throttle(crawler)  # Signals hold it only weakly.
            site_run.open()
            await engine.open_spider_async()
            await engine.start_async()
        except Exception as error:
            site_run.site.fail(error)
        return await site_run.finish()

    def _auto_throttle(self, crawler: Crawler) -> object:
        """The one stock extension that works on a crawler's own downloader."""
        if not self._settings.getbool("AUTOTHROTTLE_ENABLED"):
            return None
        from scrapy.extensions.throttle import AutoThrottle

        return AutoThrottle.from_crawler(crawler)


class _RelayingSignals(SignalManager):
    def __init__(self, crawler: Crawler, outer: SignalManager) -> None:
        super().__init__(crawler)
        self._outer = outer
        self._relayed = {signal for signal in _RELAYED if any(getAllReceivers(outer.sender, signal))}

    def send_catch_log(self, signal: Any, **kwargs: Any) -> list[tuple[Any, Any]]:
        results = super().send_catch_log(signal, **kwargs)
        return results + self._outer.send_catch_log(signal, **kwargs) if signal in self._relayed else results


class _SharedStats(StatsCollector):
    def __init__(self, outer: Crawler) -> None:
        super().__init__(outer)
        self.set_stats(outer.stats.get_stats())

    def close_spider(self, spider: Any = None, reason: str | None = None) -> None:
        """The batch's crawler dumps them, once."""
