"""Running a crawl from Python, as `scrapy crawl mirror` would, in or out of a Scrapy project."""

from collections.abc import Mapping

from scrapy.crawler import AsyncCrawlerProcess
from scrapy.settings import Settings

from mirrorbot.outcome import Status
from mirrorbot.run import STATUS_STAT
from mirrorbot.spiders import MirrorSpider


def run_crawl(arguments: Mapping[str, str], settings: Mapping[str, str]) -> int:
    """Takes what `-a` and `-s` would, and returns the exit status."""
    all_settings = Settings()
    all_settings.setmodule("mirrorbot.settings", "project")
    all_settings.setdict(settings, "cmdline")
    process = AsyncCrawlerProcess(all_settings)
    crawler = process.create_crawler(MirrorSpider)
    process.crawl(crawler, **arguments)
    process.start()
    return Status.FAILED if process.bootstrap_failed else int(crawler.stats.get_value(STATUS_STAT, Status.FAILED))
