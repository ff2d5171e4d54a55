"""What mirrorbot's downloader middlewares have in common."""

from typing import Self

from scrapy.crawler import Crawler

from mirrorbot.net.network import Network


class MirrorMiddleware:
    """A subclass that has nothing to do for a job raises `NotConfigured`, and then costs nothing."""

    def __init__(self, crawler: Crawler) -> None:
        self.crawler = crawler
        self.network = Network.of(crawler)
        self.job = self.network.job

    @classmethod
    def from_crawler(cls, crawler: Crawler) -> Self:
        return cls(crawler)
