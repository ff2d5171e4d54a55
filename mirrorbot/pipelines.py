"""The item pipeline that opens and ends a run."""

from typing import Self

from scrapy.crawler import Crawler

from mirrorbot.run import Run
from mirrorbot.spiders import MirrorSpider


class FinishingPipeline:
    """Runs the finishing steps in order. Pipelines close after the last item and before the feeds do."""

    def __init__(self, run: Run) -> None:
        self._run = run

    @classmethod
    def from_crawler(cls, crawler: Crawler) -> Self:
        assert isinstance(crawler.spider, MirrorSpider)
        return cls(crawler.spider._run)

    def open_spider(self) -> None:
        self._run.open()

    async def close_spider(self) -> None:
        await self._run.finish()
