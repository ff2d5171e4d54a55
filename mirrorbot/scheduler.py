"""Scrapy's scheduler for a mirror. Links wait in the catalog; retries and a subclass's own requests wait here."""

import heapq
from itertools import count
from typing import Self

from scrapy import Request
from scrapy.core.scheduler import BaseScheduler
from scrapy.crawler import Crawler
from scrapy.dupefilters import BaseDupeFilter
from scrapy.utils.misc import build_from_crawler, load_object

from mirrorbot.crawl.site import site_of
from mirrorbot.spiders import MirrorSpider


class MirrorScheduler(BaseScheduler):
    def __init__(self, spider: MirrorSpider, seen: BaseDupeFilter) -> None:
        self._spider = spider
        self._site = site_of(spider.crawler)
        self._seen = seen
        self._in_memory: list[tuple[int, int, Request]] = []
        self._serials = count()

    @classmethod
    def from_crawler(cls, crawler: Crawler) -> Self:
        assert isinstance(crawler.spider, MirrorSpider)
        return cls(crawler.spider, build_from_crawler(load_object(crawler.settings["DUPEFILTER_CLASS"]), crawler))

    def has_pending_requests(self) -> bool:
        return bool(self._in_memory) or self._site.has_requests()

    def enqueue_request(self, request: Request) -> bool:
        if not request.dont_filter and self._seen.request_seen(request):
            return False
        heapq.heappush(self._in_memory, (-request.priority, next(self._serials), request))
        return True

    def next_request(self) -> Request | None:
        if self._in_memory:
            return heapq.heappop(self._in_memory)[-1]
        request = self._site.next_request()
        return request and self._spider._with_callbacks(request)
