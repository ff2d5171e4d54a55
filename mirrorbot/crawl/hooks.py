"""What a subclass of the spider may change, and what it is shown."""

from collections.abc import Awaitable, Callable, Iterable
from dataclasses import dataclass

from scrapy.http import HtmlResponse

from mirrorbot.store.naming import Resource


@dataclass(frozen=True)
class Link:
    url: str
    is_requisite: bool = False  # something that the page loads, such as an image or a style sheet
    text: str = ""
    page: str | None = None  # where it was found; None in a sitemap


@dataclass(frozen=True)
class Hooks:
    """Each is None unless a subclass overrides it, so that a plain crawl pays for none."""

    should_follow: Callable[[Link], bool] | None = None
    extra_links: Callable[[HtmlResponse], Iterable[str]] | None = None
    transform: Callable[[HtmlResponse], bytes] | None = None
    file_path: Callable[[Resource, str], str] | None = None
    login: Callable[[], Awaitable[None]] | None = None


def page_response(url: str, content_type: str, body: bytes) -> HtmlResponse:
    return HtmlResponse(url, headers={"Content-Type": content_type}, body=body)
