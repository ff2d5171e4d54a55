"""The spider middleware that fits a subclass's own `start` and requests into the crawl."""

from collections.abc import AsyncIterator
from typing import Any

from scrapy import Request, Spider
from scrapy.exceptions import CloseSpider
from scrapy.http import Response
from scrapy.spidermiddlewares.base import BaseSpiderMiddleware

from mirrorbot.crawl.site import site_of
from mirrorbot.engine.site_run import SiteRun
from mirrorbot.links import Kind
from mirrorbot.net.fetch import META_KEY, Fetch, Stopped
from mirrorbot.spiders.mirror import MirrorSpider
from mirrorbot.store.records import State, Visit


class SubclassMiddleware(BaseSpiderMiddleware):
    @property
    def _spider(self) -> MirrorSpider:
        assert isinstance(self.crawler.spider, MirrorSpider)
        return self.crawler.spider

    async def process_start(self, start: AsyncIterator[Any]) -> AsyncIterator[Any]:
        """Run the spider's `start` once for each site, and begin the crawl whether or not that does."""
        work = self._spider._work
        if isinstance(work, SiteRun) and self._spider._overrides("start") and "download" in work.site.job.steps:
            try:
                while work.site.preparations:  # Its requests are to be logged in, like the crawl's.
                    await work.site.preparations.pop(0)()
                async for result in super().process_start(start):
                    yield result
            except CloseSpider:
                raise
            except Stopped:
                pass
            except Exception as error:
                work.site.fail(error)
        if work:
            await work.begin()

    def get_processed_request(self, request: Request, response: Response | None) -> Request | None:
        spider = self._spider
        if request.meta.pop(META_KEY, None):  # copied from the page's own request
            request.meta.pop("handle_httpstatus_all", None)
        if request.callback == spider._on_response:
            request.callback = request.errback = None
        if request.callback or type(spider).parse is not Spider.parse:
            return request
        page = Fetch.of(response.request).visit if response and response.request else None
        if request.method != "GET" or request.headers or request.cookies or request.errback:
            return request.replace(callback=spider._on_own_response, cb_kwargs={"page": page})
        site = site_of(self.crawler)
        id = site.numbering.id_of(request.url.partition("#")[0])
        if page:
            site.frontier.reach(Visit(id, State.QUEUED, Kind.PAGE, page.depth + 1, page.id, ""))
        else:
            site.frontier.start_at(id, is_exempt=response is None)
        return None
