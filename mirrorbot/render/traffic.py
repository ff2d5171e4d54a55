"""Intercepting every request of a tab.

This speaks the DevTools protocol. Playwright's own routing lets redirects pass unseen and switches CORS off, which
would let one site's script read another's replies with the crawl's login.
"""

import asyncio
from contextlib import suppress
from time import monotonic
from typing import Any, NamedTuple

from playwright.async_api import CDPSession, Error
from scrapy.exceptions import IgnoreRequest
from scrapy.http import Headers

from mirrorbot.net.fetch import Failed, NoSuchHost
from mirrorbot.net.replies import TRANSIENT, redirect_target
from mirrorbot.render.gateway import Gateway
from mirrorbot.render.messages import CODE, Call, Reply
from mirrorbot.render.permits import is_needed
from mirrorbot.session.pages import is_login_url

MOST_REQUESTS = 5000
MOST_RELOADS = 2
SHORT_WAIT = 2.0  # seconds
STAY = Reply(204, Headers({"Content-Type": "text/plain"}), b"")  # ends a navigation, and leaves the page as it is


class Gap(NamedTuple):
    """Data or code that a page asked for and did not get, though another try might."""

    url: str
    is_own: bool  # from the page's own site


class Traffic:
    def __init__(self, session: CDPSession, gateway: Gateway, url: str, shell: Reply) -> None:
        self.requests = 0
        self.gaps: list[Gap] = []
        self.not_found: set[str] = set()
        self.forwards_to: str | None = None  # where the page tried to go
        self.is_locked_out = False  # whether the site refused its data to the crawl's login
        self.is_closed = False  # while True, nothing is sent
        self._session = session
        self.gateway = gateway
        self._url = url.partition("#")[0]
        self._shell = shell
        self._main_frame = ""
        self._loads = 0
        self._held_until = 0.0  # how long politeness may hold back the requests so far
        self._pending: dict[asyncio.Task[None], Call] = {}
        self._fault: Exception | None = None

    async def start(self) -> None:
        self._main_frame = (await self._session.send("Page.getFrameTree"))["frameTree"]["frame"]["id"]
        for cookie in self.gateway.cookies.initial():
            with suppress(Error):  # One that the browser finds malformed is still sent by the crawl.
                await self._session.send("Network.setCookie", cookie)
        self.gateway.cookies.note(self._shell)
        self._session.on("Fetch.requestPaused", self._on_request)
        await self._session.send("Fetch.enable")

    def stop(self) -> None:
        self.is_closed = True
        for task in self._pending:
            task.cancel()

    @property
    def is_idle(self) -> bool:
        return not self._pending

    async def wait(self) -> float:
        """Wait for the requests that are under way. Returns the seconds of this that are not the page's doing.

        Scripts and styles take as long as the downloader lets them. Other requests may be meant never to end.
        """
        began, pending = monotonic(), dict(self._pending)
        if code := [task for task, call in pending.items() if call.purpose in CODE]:
            await asyncio.wait(code)
        excused_until = max(monotonic(), self._held_until)
        if pending:
            await asyncio.wait(pending, timeout=excused_until - monotonic() + SHORT_WAIT)
        if self._fault:
            raise self._fault
        return min(excused_until, monotonic()) - began

    async def give_up(self) -> None:
        """Give the requests that are under way a last chance."""
        pending = dict(self._pending)
        await self.wait()
        for task, call in pending.items():
            if not task.done():
                self._note_failure(call)

    def _on_request(self, event: dict[str, Any]) -> None:
        call = Call.from_event(event)
        task = asyncio.create_task(self._serve(event, call))
        self._pending[task] = call
        task.add_done_callback(self._pending.pop)

    async def _serve(self, event: dict[str, Any], call: Call) -> None:
        reply = None
        try:
            is_navigation = call.purpose == "Document" and event["frameId"] == self._main_frame
            reply = await (self._navigate(call) if is_navigation else self._fetch(call))
        except Exception as error:
            self._fault = error
        with suppress(Error):  # The page may have withdrawn the request.
            which = {"requestId": event["requestId"]}
            if reply:
                await self._session.send("Fetch.fulfillRequest", which | reply.as_fulfilment())
            else:
                await self._session.send("Fetch.failRequest", which | {"errorReason": "Failed"})

    async def _navigate(self, call: Call) -> Reply:
        if call.method != "GET":
            return STAY
        if self._loads and call.url != self._url:
            self.forwards_to = self.forwards_to or call.url
            return STAY
        self._loads += 1
        if self._loads == 1:
            return self._shell
        reply = await self._fetch(call) if self._loads <= 1 + MOST_RELOADS else None
        return reply if reply and reply.status < 400 else STAY

    async def _fetch(self, call: Call) -> Reply | None:
        if self.is_closed or self.requests >= MOST_REQUESTS or not is_needed(call):
            return None
        self.requests += 1
        self._held_until = max(self._held_until, monotonic() + self.gateway.expected_wait(call.url, len(self._pending)))
        try:
            reply = await self.gateway.answer(call)
        except IgnoreRequest as error:
            if isinstance(error, Failed) and (self.gateway.is_own(call.url) or not isinstance(error, NoSuchHost)):
                self._note_failure(call)
            return None
        if reply.status == 404:
            self.not_found.add(call.url)
        if self.gateway.is_logged_in and _asks_for_login(call, reply):
            self.is_locked_out |= call.is_data and self.gateway.is_own(call.url)
            self._note_failure(call)
        elif reply.status in TRANSIENT:
            self._note_failure(call)
        return reply

    def _note_failure(self, call: Call) -> None:
        if call.is_data or call.purpose == "Script":
            self.gaps.append(Gap(call.url.partition("?")[0], self.gateway.is_own(call.url)))


def _asks_for_login(call: Call, reply: Reply) -> bool:
    target = redirect_target(reply.as_response(call.url))
    return is_login_url(target) if target else reply.status in (401, 403)
