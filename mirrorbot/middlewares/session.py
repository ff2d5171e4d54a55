"""Forms, logins and lost sessions. The work is in mirrorbot.session."""

from scrapy import Request, signals
from scrapy.crawler import Crawler
from scrapy.exceptions import NotConfigured
from scrapy.http import BodyFileResponse, Response

from mirrorbot.crawl.site import site_of
from mirrorbot.middlewares.base import MirrorMiddleware
from mirrorbot.net.fetch import Fetch, Outdated


class SessionMiddleware(MirrorMiddleware):
    """It minds the crawl's own requests only, so a login may send any that it needs."""

    def __init__(self, crawler: Crawler) -> None:
        super().__init__(crawler)
        site = site_of(crawler)
        if not (self.job.session.forms or self.job.session.cookie_file or site.hooks.login):
            raise NotConfigured
        from mirrorbot.session.review import Review

        self.review = Review(site, crawler)
        self._logins = self.review.logins
        site.preparations.append(self._logins.begin)
        crawler.signals.connect(self._logins.report_unsent, signals.spider_idle)

    async def process_request(self, request: Request) -> Request | None:
        fetch = Fetch.of(request)
        if not fetch.visit:
            return None
        while not self._logins.gate.is_set():
            await self._logins.gate.wait()
        fetch.session_number = self.network.session_number
        # The server may hold a stranger's page and a member's to be the same.
        fetch.is_conditional &= not self._logins.came_late
        url = self.review.url_sessions.added_to(request.url)
        return None if url == request.url else request.replace(url=url)

    async def process_response(self, request: Request, response: Response) -> Request | Response:
        if isinstance(response, BodyFileResponse):
            return response
        if not Fetch.of(request).visit:
            self.review.note_aside(response)
            return response
        return await self.review.of(request, response) or request.replace(dont_filter=True)

    def process_exception(self, request: Request, exception: Exception) -> Request | None:
        return request.replace(dont_filter=True) if isinstance(exception, Outdated) else None
