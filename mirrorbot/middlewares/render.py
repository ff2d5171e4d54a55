"""Replacing the pages that `render` names with what their scripts build. The work is in mirrorbot.render."""

from __future__ import annotations

import asyncio
from typing import TYPE_CHECKING

from scrapy import Request, signals
from scrapy.crawler import Crawler
from scrapy.exceptions import NotConfigured
from scrapy.http import BodyFileResponse, Response

from mirrorbot.crawl.site import site_of
from mirrorbot.errors import MirrorError
from mirrorbot.links import Kind
from mirrorbot.middlewares.base import MirrorMiddleware
from mirrorbot.middlewares.cookies import CookiesMiddleware
from mirrorbot.middlewares.session import SessionMiddleware
from mirrorbot.net.fetch import Fetch
from mirrorbot.render.browser import PATH_SETTING, SANDBOX_SETTING, shared_chromium
from mirrorbot.render.cache import ReplyCache
from mirrorbot.render.messages import Reply
from mirrorbot.render.routes import split_route

if TYPE_CHECKING:
    from mirrorbot.render.renderer import Renderer
    from mirrorbot.store.records import Visit

TIMEOUT_SETTING = "MIRRORBOT_RENDER_TIMEOUT"
DEFAULT_TIMEOUT = 20.0


class RenderMiddleware(MirrorMiddleware):
    """It also lets the crawl and the browser share their replies."""

    _renderer: Renderer  # from before the queue opens

    def __init__(self, crawler: Crawler) -> None:
        super().__init__(crawler)
        if not self.job.render:
            raise NotConfigured
        self._site = site_of(crawler)
        self._cache = ReplyCache(2 * self.job.network.timeout, lambda: self.network.session_number)
        self._claimed: dict[int, str] = {}  # by visit, since a request's URL may change on its way
        self._site.preparations.insert(0, self._start_browser)

    async def process_request(self, request: Request) -> Response | None:
        fetch = Fetch.of(request)
        if not fetch.visit:
            return None
        is_repeated, fetch.session_number = fetch.session_number is not None, self.network.session_number
        if self._renderer.wants(fetch.visit, request.url):
            if fetch.known and fetch.known.is_page:
                fetch.is_conditional = False  # A 304 for the shell says nothing about the data.
            if split_route(request.url)[1]:
                return (await self._renderer.shell_at(request.url)).as_response(request.url)
        # A request that is sent again, as after a login, is after another reply than the one it had.
        if self._site.scope.revisits(request.url) or is_repeated:
            return None
        if reply := await self._cache.get_or_claim(request.url):
            return reply.as_response(request.url)
        self._claimed[fetch.visit.id] = request.url
        return None

    async def process_response(self, request: Request, response: Response) -> Request | Response:
        fetch = Fetch.of(request)
        if not fetch.visit:
            return response
        is_of_use = fetch.visit.kind != Kind.PAGE or self._renderer.wants(fetch.visit, request.url)
        if is_of_use and "download_latency" in request.meta and not isinstance(response, BodyFileResponse):
            self._cache.share(request.url, Reply.of(response))
        self._release(fetch.visit)
        page = await self._renderer.rendered(fetch.visit, fetch, response)
        # A login meanwhile means that the page's scripts may have been served as strangers.
        return request.replace(dont_filter=True) if page is not response and self.network.is_outdated(fetch) else page

    def process_exception(self, request: Request, exception: Exception) -> None:
        if visit := Fetch.of(request).visit:
            self._release(visit)

    def _release(self, visit: Visit) -> None:
        if url := self._claimed.pop(visit.id, None):
            self._cache.release(url)

    async def _start_browser(self) -> None:
        settings = self.crawler.settings
        try:
            timeout = settings.getfloat(TIMEOUT_SETTING) or DEFAULT_TIMEOUT
            is_sandboxed = settings.getbool(SANDBOX_SETTING, True)
        except ValueError:
            raise MirrorError(f"{TIMEOUT_SETTING} takes seconds, and {SANDBOX_SETTING} true or false.") from None
        self._chromium = shared_chromium(settings[PATH_SETTING], is_sandboxed, asyncio.get_running_loop())
        self._chromium.join()
        self.crawler.signals.connect(self._chromium.leave, signals.spider_closed)
        await self._chromium.running()
        # This imports Playwright, which is now known to be there.
        from mirrorbot.render.renderer import Renderer, Session

        cookies = self.crawler.get_downloader_middleware(CookiesMiddleware)
        logins = self.crawler.get_downloader_middleware(SessionMiddleware)
        session = Session(cookies.jar if cookies else (), logins.review.renew_for if logins else None)
        self._renderer = Renderer(self.crawler, self._site, self._cache, self._chromium, timeout, session)
        self._site.render = self._renderer.rendered
