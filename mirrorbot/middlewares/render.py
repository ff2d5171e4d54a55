"""Replacing the pages that `render` names with what their scripts build. The work is in mirrorbot.render."""

from __future__ import annotations

import asyncio
from typing import TYPE_CHECKING

from scrapy import Request, signals
from scrapy.crawler import Crawler
from scrapy.exceptions import NotConfigured
from scrapy.http import BodyFileResponse, Response

from mirrorbot.errors import MirrorError
from mirrorbot.links import Kind
from mirrorbot.middlewares.base import MirrorMiddleware
from mirrorbot.net.fetch import Fetch
from mirrorbot.render.browser import PATH_SETTING, SANDBOX_SETTING, shared_chromium
from mirrorbot.render.cache import ReplyCache
from mirrorbot.render.messages import Reply
from mirrorbot.render.routes import split_route

if TYPE_CHECKING:
    from mirrorbot.crawl.site import SiteCrawl
    from mirrorbot.render.renderer import Renderer

TIMEOUT_SETTING = "MIRRORBOT_RENDER_TIMEOUT"
DEFAULT_TIMEOUT = 20.0


class RenderMiddleware(MirrorMiddleware):
    """It also lets the crawl and the browser share their replies."""

    _renderer: Renderer  # from before the queue opens

    def __init__(self, crawler: Crawler) -> None:
        super().__init__(crawler)
        if not self.job.render:
            raise NotConfigured
        self._site: SiteCrawl = crawler.spider.site  # type: ignore[union-attr]
        self._cache = ReplyCache(longest_wait=2 * self.job.network.timeout)
        self._site.preparations.insert(0, self._start_browser)

    async def process_request(self, request: Request) -> Response | None:
        fetch = Fetch.of(request)
        if not fetch.visit:
            return None
        if self._renderer.wants(fetch.visit, request.url):
            if fetch.known and fetch.known.is_page:
                fetch.is_conditional = False  # A 304 for the shell says nothing about the data.
            if split_route(request.url)[1]:
                return (await self._renderer.shell_at(request.url)).as_response(request.url)
        if self._site.scope.revisits(request.url):
            return None
        reply = await self._cache.get_or_claim(request.url, fetch)
        return reply.as_response(request.url) if reply else None

    async def process_response(self, request: Request, response: Response) -> Response:
        fetch = Fetch.of(request)
        if not fetch.visit:
            return response
        is_wanted = self._renderer.wants(fetch.visit, request.url)
        is_of_use = is_wanted or fetch.visit.kind != Kind.PAGE
        if is_of_use and "download_latency" in request.meta and not isinstance(response, BodyFileResponse):
            self._cache.share(request.url, Reply.of(response))
        self._cache.release(request.url)
        return await self._renderer.rendered(fetch.visit, fetch, response) if is_wanted else response

    def process_exception(self, request: Request, exception: Exception) -> None:
        if Fetch.of(request).visit:
            self._cache.release(request.url)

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
        from mirrorbot.render.renderer import Renderer

        self._renderer = Renderer(self.crawler, self._site, self._cache, self._chromium, timeout)
