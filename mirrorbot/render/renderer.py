"""Turning the crawl's replies into rendered pages."""

import asyncio
import logging
import re
from collections.abc import Awaitable, Callable, Coroutine, Iterable, Sequence
from hashlib import sha256
from http.cookiejar import Cookie
from typing import Any, NamedTuple, TypeVar

from playwright.async_api import Browser
from scrapy.crawler import Crawler
from scrapy.http import HtmlResponse, Response

from mirrorbot.crawl.site import SiteCrawl
from mirrorbot.job.patterns import UrlPatterns
from mirrorbot.links import Kind, decode
from mirrorbot.net.fetch import Failed, Fetch, Refused, Stopped
from mirrorbot.net.replies import challenge_in, header, is_attachment
from mirrorbot.policy.refusal import Refusal
from mirrorbot.policy.urls import origin_of
from mirrorbot.render.browser import Chromium
from mirrorbot.render.cache import ReplyCache
from mirrorbot.render.gateway import Gateway
from mirrorbot.render.messages import Reply
from mirrorbot.render.routes import split_route
from mirrorbot.render.tab import Snapshot, Unrenderable, open_tab
from mirrorbot.store.records import SavedFile, Visit

logger = logging.getLogger(__name__)

Result = TypeVar("Result")

MOST_CLICKS = 8
MOST_USELESS_LOGINS = 2
NO_SUCH_FILE = (403, 404)  # Storage buckets give the first.
STOP_CHECK = 0.1  # seconds

_SCRIPTING = re.compile(r"""<(?:\w+:)?script[\s>/]|[\s"'/]on[a-z]+\s*=""", re.IGNORECASE)


class Way(NamedTuple):
    """How to reach a page: load `shell` at `url`, then click the links to `clicks`."""

    url: str
    shell: Reply
    clicks: Sequence[str] = ()


class Session(NamedTuple):
    """What the browser shares of the crawl's session."""

    jar: Iterable[Cookie]
    renew_for: Callable[[Fetch], Awaitable[object]] | None


class Renderer:
    def __init__(
        self, crawler: Crawler, site: SiteCrawl, cache: ReplyCache, chromium: Chromium, timeout: float, session: Session
    ) -> None:
        self._session = session
        self._cache = cache
        self._crawler = crawler
        self._site = site
        self._patterns = UrlPatterns(site.job.render)
        self._chromium = chromium
        self._timeout = timeout
        self._locked_out: set[int] = set()  # the ids of pages
        self._useless_logins = 0

    def wants(self, visit: Visit, url: str) -> bool:
        return visit.kind in (Kind.PAGE, Kind.FRAME) and self._patterns.matches(split_route(url)[0])

    async def shell_at(self, url: str) -> Reply:
        """What the server has for a page of the crawl, whichever of its hash routes `url` names."""
        url, _ = split_route(url)
        if reply := await self._cache.get_or_claim(url):
            return reply
        try:
            request = Fetch().request(url)
            request.meta["dont_redirect"] = True
            reply = Reply.of(await self._crawler.engine.download_async(request))
            self._cache.share(url, reply)
        finally:
            self._cache.release(url)
        return reply

    async def rendered(self, visit: Visit, fetch: Fetch, response: Response) -> Response:
        """The page as its scripts build it, or else `response`."""
        if not self.wants(visit, response.url):
            return response
        if response.status in NO_SUCH_FILE and not challenge_in(response):
            way = await self._way_by_clicks(visit, response.url)
        else:
            way = Way(response.url, Reply.of(response)) if _is_scripted(response) else None
        if way is None:
            return response
        earlier = fetch.known if fetch.known and fetch.known.is_page else None
        try:
            snapshot = await self._unless_stopped(self._render(visit, way))
        except Unrenderable as problem:
            logger.debug("Rendering %s: %s", response.url, problem.__cause__ or problem)
            if earlier:
                raise Failed(f"it {problem}, so the earlier copy stays", key="render") from None
            fetch.remark = Refusal("render", f"it {problem}, so its plain HTML was saved")
            return response
        if snapshot is None:
            return response
        if snapshot.is_locked_out:
            await self._log_in_again(visit, fetch)
        if not self._site.network.is_outdated(fetch):
            fetch.remark = _remark_on(snapshot, earlier)
        # With no validators, the next run asks for the whole page.
        headers = {"Content-Type": snapshot.content_type}
        return HtmlResponse(response.url, headers=headers, body=snapshot.body, request=response.request)

    async def _log_in_again(self, visit: Visit, fetch: Fetch) -> None:
        """Once for a page, and no more once that has proved useless: some data is closed to every session."""
        # With no session number, the page is the result of a login that is still under way.
        if not self._session.renew_for or fetch.session_number is None:
            return
        if visit.id in self._locked_out:
            self._useless_logins += 1
        elif self._useless_logins < MOST_USELESS_LOGINS:
            self._locked_out.add(visit.id)
            await self._session.renew_for(fetch)

    async def _way_by_clicks(self, visit: Visit, url: str) -> Way | None:
        """A static host answers 404 for an application's routes, which only its own links can reach."""
        catalog, clicks = self._site.mirror.catalog, [url]
        for step in reversed(catalog.way_to(visit)[-1 - MOST_CLICKS : -1]):
            step_url = self._site.numbering.spelling(step.id) or catalog.url(step.id)
            if origin_of(step_url) != origin_of(url) or not self.wants(step, step_url):
                return None
            try:
                shell = await self.shell_at(step_url)
            except Refused:
                return None
            if shell.status not in NO_SUCH_FILE:
                return Way(step_url, shell, clicks) if _is_scripted(shell.as_response(step_url)) else None
            clicks.insert(0, step_url)
        return None

    async def _render(self, visit: Visit, way: Way) -> Snapshot | None:
        """None if the clicks do not lead to a route of the application."""
        async with self._chromium.tabs:
            browser = await self._chromium.running()
            try:
                return await self._render_in(browser, visit, way)
            except Unrenderable:
                if not await self._chromium.has_died(browser):
                    raise
            # The browser may have died of another tab's page.
            return await self._render_in(await self._chromium.running(), visit, way)

    async def _render_in(self, browser: Browser, visit: Visit, way: Way) -> Snapshot | None:
        url = "".join(split_route(way.url))
        gateway = Gateway(self._crawler, self._site, self._cache, visit, way.url, self._session.jar)
        user_agent = self._crawler.settings["USER_AGENT"]
        async with open_tab(browser, gateway, url, way.shell, user_agent, self._timeout) as tab:
            for target in way.clicks:
                if not await tab.follow_route(target):
                    return None
            return await tab.snapshot()

    async def _unless_stopped(self, work: Coroutine[Any, Any, Result]) -> Result:
        task = asyncio.create_task(work)
        try:
            while not (task.done() or self._site.network.is_stopped):
                await asyncio.wait([task], timeout=STOP_CHECK)
        finally:
            task.cancel()
            await asyncio.gather(task, return_exceptions=True)
        # A page that was finished during the stop has had its requests cut off.
        if self._site.network.is_stopped:
            raise Stopped
        return task.result()


def _is_scripted(response: Response) -> bool:
    if response.status != 200 or not isinstance(response, HtmlResponse) or is_attachment(response.headers):
        return False
    text = decode(response.body, header(response.headers, b"Content-Type"), response.url)
    return bool(_SCRIPTING.search(text)) and not challenge_in(response)


def _remark_on(snapshot: Snapshot, earlier: SavedFile | None) -> Refusal | None:
    """A flawed page is better than none. Raises `Failed` if it would replace one that may be whole."""
    own = [gap.url for gap in snapshot.gaps if gap.is_own]
    if snapshot.gaps:
        flaw = f"its scripts did not get {min(own or [gap.url for gap in snapshot.gaps])}"
    elif snapshot.is_blank:
        flaw = "its scripts left it empty"
    else:
        return None
    if earlier and sha256(snapshot.body).digest() != earlier.digest and (own or len(snapshot.body) < earlier.size):
        raise Failed(f"{flaw}, so the earlier copy stays", key="render")
    return Refusal("render", flaw)
