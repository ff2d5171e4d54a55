"""Real Chromium, kept from every address but loopback."""

import contextlib
from pathlib import Path
from urllib.parse import urlsplit

from tests.support.machine import program

FLAGS = [
    "--disable-gpu",
    "--disable-quic",
    "--no-first-run",
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-sync",
    "--no-proxy-server",
    "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE localhost, EXCLUDE 127.0.0.*, EXCLUDE ::1",
]


@contextlib.contextmanager
def launch():
    """A Playwright browser. Tests take the `chromium` or `browser` fixture instead."""
    from playwright.sync_api import sync_playwright

    path = program("chromium")
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=path, args=FLAGS)


class Browser:
    """Opens pages, and records what they ask for. Keyword options are those of Playwright's new_context."""

    def __init__(self, chromium, **options):
        self.context = chromium.new_context(**options)
        self.context.set_default_timeout(20_000)
        self.requests = []  # every URL asked for
        self.failed = []  # those that did not load
        self.errors = []  # uncaught script errors
        self.context.on("request", lambda request: self.requests.append(request.url))
        self.context.on("requestfailed", self._note_failure)
        self.context.on("weberror", lambda event: self.errors.append(event.error.message))

    def _note_failure(self, request):
        if request.failure != "net::ERR_ABORTED":  # as when the page is left while it still loads
            self.failed.append(request.url)

    def open(self, place):
        """A Playwright page that has loaded a URL, or a Path through file://."""
        tab = self.context.new_page()
        tab.goto(place.as_uri() if isinstance(place, Path) else place)
        return tab

    @property
    def online_requests(self):
        """Requests that needed a network, even a loopback one."""
        return [url for url in self.requests if urlsplit(url).scheme not in ("file", "data", "blob", "about")]

    def close(self):
        self.context.close()


def broken_images(tab):
    """The addresses of images, in any frame of the page, that show nothing."""
    script = (
        "[...document.images].filter(image => !image.naturalWidth).map(image => image.currentSrc || image.outerHTML)"
    )
    return [address for frame in tab.frames for address in frame.evaluate(script)]


def style(tab, selector, name):
    """The computed value of a CSS property."""
    return tab.eval_on_selector(selector, "(node, name) => getComputedStyle(node).getPropertyValue(name)", name)
