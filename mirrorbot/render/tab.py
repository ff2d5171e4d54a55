"""One page in a browser profile of its own: loaded, left to settle, and turned into markup."""

import asyncio
from collections.abc import AsyncIterator, Sequence
from contextlib import asynccontextmanager, suppress
from functools import cache
from pkgutil import get_data
from time import monotonic
from typing import Any, NamedTuple

from playwright.async_api import Browser, Error, Page

from mirrorbot.policy import bounds
from mirrorbot.render.browser import CLOSING_TIME
from mirrorbot.render.gateway import Gateway
from mirrorbot.render.messages import Reply
from mirrorbot.render.routes import ROUTE_PARAMETER
from mirrorbot.render.traffic import MOST_RELOADS, Gap, Traffic

SCRIPTS = ("watch.js", "settle.js", "styles.js", "snapshot.js")
MOST_ROUNDS = 300
OPENING_TIME = 60.0  # seconds; no script of the site runs yet, so only a stuck browser takes this long


class Unrenderable(Exception):
    """The message says what the page did, as in "hung the browser"."""


class Snapshot(NamedTuple):
    body: bytes
    content_type: str
    gaps: Sequence[Gap]
    is_blank: bool
    is_locked_out: bool


class Tab:
    def __init__(self, page: Page, traffic: Traffic, time_limit: float) -> None:
        self._page = page
        self._traffic = traffic
        self._time_limit = time_limit

    async def load(self, url: str) -> None:
        await self._page.goto(url, wait_until="commit", timeout=OPENING_TIME * 1000)
        await self._settle()

    async def follow_route(self, url: str) -> bool:
        """Click the link to `url`, and tell whether the page's own scripts showed a route for it."""
        before = self._page.url.partition("#")[0]
        self._traffic.gateway.begin_view()
        if not await self._call("click", url):
            return False
        await self._settle()
        has_moved = self._page.url.partition("#")[0] != before and not self._traffic.forwards_to
        return has_moved and url not in self._traffic.not_found and not await self._call("saysNotFound")

    async def snapshot(self) -> Snapshot:
        if not self._page.url.startswith("http"):
            raise Unrenderable("left for a blank page")
        self._traffic.is_closed = True
        options = {"forwardsTo": self._traffic.forwards_to, "routeParameter": ROUTE_PARAMETER}
        match await self._call("snapshot", options | {"longest": bounds.MAX_DOCUMENT_SIZE}):
            case [str(markup), bool(is_xml), bool(is_blank)]:
                mime = "application/xhtml+xml" if is_xml else "text/html"
                return Snapshot(
                    markup.encode(errors="replace"),
                    f"{mime}; charset=utf-8",
                    self._traffic.gaps,
                    is_blank and not self._traffic.forwards_to,
                    self._traffic.is_locked_out,
                )
        raise Unrenderable(f"grew past the limit of {bounds.MAX_DOCUMENT_SIZE >> 20} MiB")

    async def _settle(self) -> None:
        """Until the page has nothing left to do, or has had its time."""
        traffic, deadline = self._traffic, monotonic() + self._time_limit
        for _ in range(MOST_ROUNDS):
            requests = traffic.requests
            deadline += await traffic.wait()
            was_idle = traffic.is_idle
            is_finished = await self._call("advance") and was_idle and traffic.requests == requests
            if is_finished or monotonic() > deadline:
                break
        await traffic.give_up()
        await self._call("finish")

    async def _call(self, function: str, argument: object = None) -> Any:
        for _ in range(MOST_RELOADS + 2):
            try:
                async with asyncio.timeout(self._time_limit):
                    return await self._page.evaluate(f"argument => __mirrorbot.{function}(argument)", argument)
            except Error as error:
                if "context was destroyed" not in error.message:
                    raise
                await self._traffic.wait()
        raise Unrenderable("kept loading itself")


@asynccontextmanager
async def open_tab(
    browser: Browser, gateway: Gateway, url: str, shell: Reply, user_agent: str, time_limit: float
) -> AsyncIterator[Tab]:
    """A tab that has loaded `shell` as the page at `url`. Raises `Unrenderable`, from the `with` block too."""
    context = traffic = None
    try:
        async with asyncio.timeout(OPENING_TIME):
            context = await browser.new_context(
                user_agent=user_agent,
                viewport={"width": 1280, "height": 900},
                service_workers="block",
                accept_downloads=False,
            )
            await context.add_init_script(_page_script())
            page = await context.new_page()
            traffic = Traffic(await context.new_cdp_session(page), gateway, url, shell)
            await traffic.start()
        tab = Tab(page, traffic, time_limit)
        await tab.load(url)
        yield tab
    except TimeoutError:
        raise Unrenderable("hung the browser") from None
    except Error as error:
        has_crashed = "crashed" in error.message or not browser.is_connected()
        raise Unrenderable("crashed the browser" if has_crashed else "could not be rendered") from error
    finally:
        if traffic:
            traffic.stop()
        if context:
            with suppress(Error, TimeoutError):
                await asyncio.wait_for(context.close(), CLOSING_TIME)


@cache
def _page_script() -> str:
    """The scripts share one scope, and the page sees only their entry points."""
    parts = "\n".join((get_data(__package__, f"scripts/{name}") or b"").decode() for name in SCRIPTS)
    exposed = "{ value: Object.freeze({ advance, finish, click, saysNotFound, markup, snapshot }) }"
    return f'(() => {{ "use strict";\n{parts}\nObject.defineProperty(window, "__mirrorbot", {exposed}); }})();'
