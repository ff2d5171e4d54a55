"""Running a crawl from Python, as `scrapy crawl mirror` would, in or out of a Scrapy project."""

from collections.abc import Mapping

from scrapy.crawler import AsyncCrawlerProcess
from scrapy.settings import Settings

from mirrorbot.job import Job
from mirrorbot.outcome import Status
from mirrorbot.run import STATUS_STAT
from mirrorbot.spiders import MirrorSpider


def run_crawl(job: Job, settings: Mapping[str, str]) -> int:
    """`settings` are what `-s` would give. Returns the exit status."""
    all_settings = Settings()
    all_settings.setmodule("mirrorbot.settings", "project")
    all_settings.setdict(settings, "cmdline")
    process = AsyncCrawlerProcess(all_settings)
    crawler = process.create_crawler(MirrorSpider)
    process.crawl(crawler, job=job)
    process.start()
    return Status.FAILED if process.bootstrap_failed else int(crawler.stats.get_value(STATUS_STAT, Status.FAILED))
