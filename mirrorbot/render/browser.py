"""The one Chromium that all the crawls of a process share."""

from __future__ import annotations

import asyncio
import os
import shlex
import shutil
import sys
from contextlib import suppress
from functools import cache
from importlib.util import find_spec
from typing import TYPE_CHECKING

from mirrorbot.errors import MirrorError

if TYPE_CHECKING:
    from playwright.async_api import Browser, Playwright

PATH_SETTING = "MIRRORBOT_BROWSER"
SANDBOX_SETTING = "MIRRORBOT_BROWSER_SANDBOX"
PROGRAMS = ("chromium", "chromium-browser", "google-chrome", "google-chrome-stable", "chrome")
MOST_TABS = min(max(4, os.cpu_count() or 1), 12)  # A tab spends much of its time waiting.
CLOSING_TIME = 5.0  # seconds
ANSWER_TIME = 15.0

UNWANTED_FEATURES = (
    # Processes that each new profile would start for a window that nobody sees. They double the cost of a page.
    *("SpareRendererForSitePerProcess", "PreloadTopChromeWebUI", "InitialWebUI", "WebUIReloadButton"),
    *("WebUIOmniboxPopup", "WebUIOmniboxAimPopup", "RenderDocument"),
    # This list replaces Playwright's own, of which these matter here.
    *("HttpsUpgrades", "HttpsFirstBalancedModeAutoEnable", "AvoidCorsURLLoaderRestartOnRedirect", "PaintHolding"),
    *("AvoidUnnecessaryBeforeUnloadCheckSync", "DestroyProfileOnBrowserClose", "MediaRouter", "OptimizationHints"),
)
FLAGS = [
    # Whatever is not intercepted, such as a WebSocket, goes to a proxy whose name cannot be resolved.
    "--proxy-server=http://nowhere.invalid",
    "--proxy-bypass-list=<-loopback>",
    "--host-resolver-rules=MAP * ~NOTFOUND",
    "--webrtc-ip-handling-policy=disable_non_proxied_udp",
    "--force-webrtc-ip-handling-policy=disable_non_proxied_udp",
    "--disable-quic",
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-sync",
    "--no-pings",
    # A page's frames then share its process, and so its interception.
    "--disable-site-isolation-trials",
    "--disable-gpu",
    f"--disable-features={','.join(UNWANTED_FEATURES)}",
    "--js-flags=--max-old-space-size=1024",
]


class Chromium:
    """Starts on demand, again after a crash, and ends with its last user.

    If this process is killed, Playwright's driver sees its input end and closes the browser.
    """

    def __init__(self, program: str | None, is_sandboxed: bool) -> None:
        self.tabs = asyncio.Semaphore(MOST_TABS)
        self._program = program
        # Chromium refuses to start its sandbox as root.
        self._is_sandboxed = is_sandboxed and not (hasattr(os, "geteuid") and os.geteuid() == 0)
        self._users = 0
        self._changing = asyncio.Lock()
        self._playwright: Playwright | None = None
        self._browser: Browser | None = None

    def join(self) -> None:
        self._users += 1

    async def leave(self) -> None:
        self._users -= 1
        async with self._changing:
            if not self._users:
                await self._close()

    async def running(self) -> Browser:
        """Raises `MirrorError` if there is no browser to be had."""
        # A start that is cut short would leave processes that nobody knows of.
        return await asyncio.shield(self._running())

    async def has_died(self, browser: Browser) -> bool:
        """Whether `browser` no longer answers, in which case `running` gives a new one."""
        from playwright.async_api import Error

        try:
            async with asyncio.timeout(ANSWER_TIME):
                await (await browser.new_browser_cdp_session()).detach()
        except (Error, TimeoutError):
            if self._browser is browser:
                self._browser = None
            return True
        return False

    async def _running(self) -> Browser:
        async with self._changing:
            if not (self._browser and self._browser.is_connected()):
                await self._close()
                self._browser = await self._start()
            return self._browser

    async def _start(self) -> Browser:
        program = self._installed_program()
        if not find_spec("playwright"):
            browser_too = "" if program else f" && {_python('playwright install chromium')}"
            command = _python("pip install playwright") + browser_too
            raise MirrorError(f"render needs Playwright, the optional extra mirrorbot[render]. Run: {command}")
        from playwright.async_api import Error, async_playwright

        try:
            self._playwright = await async_playwright().start()
        except NotImplementedError:
            raise MirrorError("render needs an event loop that can start programs. On Windows, use WSL.") from None
        try:
            return await self._playwright.chromium.launch(
                executable_path=program, args=FLAGS, chromium_sandbox=self._is_sandboxed, handle_sigint=False
            )
        except Error as error:
            raise MirrorError(self._explain(error.message, program)) from None

    def _installed_program(self) -> str | None:
        if not self._program:
            return next(filter(None, map(shutil.which, PROGRAMS)), None)
        if path := shutil.which(os.path.expanduser(self._program)):
            return path
        raise MirrorError(f"The setting {PATH_SETTING} names {self._program}, which is not a program.")

    def _explain(self, message: str, program: str | None) -> str:
        if not program and "doesn't exist" in message:
            return (
                f"render found no Chromium or Chrome on PATH or in the setting {PATH_SETTING}. "
                f"Run: {_python('playwright install chromium')}"
            )
        if self._is_sandboxed and "sandbox" in message.lower():
            return (
                "Chromium cannot start its sandbox on this system. Install your system's own Chromium or Chrome, "
                f"or, for sites that you trust, set {SANDBOX_SETTING} to false."
            )
        return f"{program or 'Chromium'} did not start: {message.splitlines()[0].partition(': ')[2]}"

    async def _close(self) -> None:
        playwright, self._playwright, self._browser = self._playwright, None, None
        if playwright:
            with suppress(TimeoutError):
                await asyncio.wait_for(playwright.stop(), CLOSING_TIME)


@cache
def shared_chromium(program: str | None, is_sandboxed: bool, loop: asyncio.AbstractEventLoop) -> Chromium:
    """The same object for the same arguments. It works only in the loop that it was made for."""
    return Chromium(program, is_sandboxed)


def _python(command: str) -> str:
    return f"{shlex.quote(sys.executable)} -m {command}"
