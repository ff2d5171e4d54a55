"""A subclass's hooks as the crawl calls them: lenient about what they return, and plain about their faults."""

import inspect
import logging
from collections.abc import Callable, Collection, Iterator
from contextlib import contextmanager
from typing import TYPE_CHECKING, Any

from scrapy.exceptions import CloseSpider, IgnoreRequest
from scrapy.http import HtmlResponse

from mirrorbot.crawl.hooks import Hooks, Link
from mirrorbot.errors import JobError, MirrorError
from mirrorbot.job import Job
from mirrorbot.spiders.document import Document
from mirrorbot.store.naming import Resource

if TYPE_CHECKING:
    from mirrorbot.spiders import MirrorSpider

logger = logging.getLogger("mirrorbot")

CRAWL_HOOKS = ("should_follow", "extra_links", "transform", "file_path", "login")


class Overrides:
    def __init__(self, spider: "MirrorSpider") -> None:
        self._spider = spider
        self._has_shown_fault = False

    def hooks(self, names: Collection[str]) -> Hooks:
        for name in names:
            self._check_form(name)
        return Hooks(**{name: getattr(self, name) for name in names})

    def configure(self, job: Job) -> Job:
        self._check_form("configure")
        with self._guarding("configure"):
            configured = self._spider.configure(job)
        if not isinstance(configured, Job):
            raise JobError(f'{self._name("configure")} must return a job, such as job.changed({{"limits.depth": 2}})')
        return configured

    async def login(self) -> None:
        with self._guarding("login", passing=(IgnoreRequest, CloseSpider)):  # The session words those.
            if inspect.isawaitable(logging_in := self._spider.login()):
                await logging_in

    def should_follow(self, link: Link) -> bool:
        with self._guarding("should_follow", link.url):
            return bool(self._spider.should_follow(link))

    def extra_links(self, response: HtmlResponse) -> list[str]:
        with self._guarding("extra_links", response.url):
            found = self._spider.extra_links(response) or ()
            return [url for link in ([found] if isinstance(found, str) else found) if (url := _url_of(link))]

    def transform(self, response: HtmlResponse) -> bytes:
        content_type = (response.headers.get(b"Content-Type") or b"").decode("latin-1")
        document = Document(response.url, content_type, response.body)
        with self._guarding("transform", response.url):
            match self._spider.transform(document):
                case str(text):
                    document.text = text
                case bytes(body):
                    document.body = body
                case Document() as edited:
                    document = edited
                case other if other is not None:
                    raise TypeError(f"expected text, bytes, the document or None, not {type(other).__name__}")
            return document.body

    def file_path(self, resource: Resource, default: str) -> str:
        with self._guarding("file_path", resource.url):
            return str(self._spider.file_path(resource, default) or default)

    def _check_form(self, name: str) -> None:
        hook: Callable[..., Any] = getattr(self._spider, name)
        if name == "login":
            if inspect.isgeneratorfunction(hook) or inspect.isasyncgenfunction(hook):
                raise JobError(f"{self._name(name)} cannot yield; send each request with `await Request(...)`")
        elif inspect.iscoroutinefunction(hook) or inspect.isasyncgenfunction(hook):
            raise JobError(f"{self._name(name)} cannot be async; only login and parse_page can")

    @contextmanager
    def _guarding(self, name: str, url: str = "", passing: tuple[type[Exception], ...] = ()) -> Iterator[None]:
        """A fault ends the run, since going on without the hook could fetch or publish what it is there to prevent."""
        try:
            yield
        except Exception as error:
            if isinstance(error, (MirrorError, *passing)):
                raise
            message = f"{self._name(name)} failed{f' on {url}' if url else ''}: {type(error).__name__}: {error}"
            if not self._has_shown_fault:
                self._has_shown_fault = True
                logger.error("%s raised an error.", self._name(name), exc_info=error)
            raise MirrorError(message) from None

    def _name(self, hook: str) -> str:
        return f"{type(self._spider).__name__}.{hook}"


def _url_of(link: Any) -> str | None:
    """`link` is a URL, a request, a link, or a selector that found an element or an attribute."""
    if link is None or isinstance(link, str):
        return link
    url: str | None = link.url if hasattr(link, "url") else link.attrib.get("href") or link.get()
    return url
