"""The item pipeline that ends a run."""

from typing import Self

from scrapy.crawler import Crawler

from mirrorbot.spiders import MirrorSpider


class FinishingPipeline:
    """Runs the finishing steps in order. Pipelines close after the last item and before the feeds do."""

    def __init__(self, spider: MirrorSpider) -> None:
        self._spider = spider

    @classmethod
    def from_crawler(cls, crawler: Crawler) -> Self:
        assert isinstance(crawler.spider, MirrorSpider)
        return cls(crawler.spider)

    async def close_spider(self) -> None:
        await self._spider.run.finish()
