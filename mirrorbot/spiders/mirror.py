"""The spider: the way in for Scrapy, and the hooks for subclasses."""

from collections.abc import AsyncIterator, Iterable
from typing import Any, Self

from scrapy import Request, Spider
from scrapy.crawler import Crawler
from scrapy.http import HtmlResponse, Response
from scrapy.settings import BaseSettings
from scrapy.utils.asyncgen import as_async_generator
from twisted.python.failure import Failure

from mirrorbot.console.logs import quieten
from mirrorbot.crawl.hooks import Hooks, Link, page_response
from mirrorbot.crawl.site import SiteCrawl
from mirrorbot.items import FileItem
from mirrorbot.job import Job, load_job
from mirrorbot.net.fetch import Fetch
from mirrorbot.run import Run
from mirrorbot.store.naming import Resource
from mirrorbot.store.records import SavedFile


class MirrorSpider(Spider):
    name = "mirror"
    run: Run

    def configure(self, job: Job) -> Job:
        """Return the job to run, such as `job.changed({"limits.depth": 2})`."""
        return job

    async def login(self) -> None:
        """Log in where `session.forms` cannot. Called before the crawl, and again when the session is lost."""

    def should_follow(self, link: Link) -> bool:
        """Return False to leave out a link that the job would follow."""
        return True

    def extra_links(self, response: HtmlResponse) -> Iterable[str]:
        """More URLs to crawl from this page."""
        return ()

    def parse_page(self, response: HtmlResponse) -> Iterable[Any] | AsyncIterator[Any] | None:
        """Yield items or requests. Unchanged pages come here too, rebuilt from the catalog."""
        return None

    def transform(self, document: HtmlResponse) -> bytes:
        """Return the page as it is to be localized."""
        return document.body

    def file_path(self, resource: Resource, default: str) -> str:
        """Choose a file's path in the output. It is then made safe and unique."""
        return default

    @classmethod
    def update_settings(cls, settings: BaseSettings) -> None:
        super().update_settings(settings)
        quieten(settings)

    @classmethod
    def from_crawler(cls, crawler: Crawler, *args: Any, **kwargs: Any) -> Self:
        source, target = kwargs.pop("job", None), kwargs.pop("target", None)
        overrides = {key: kwargs.pop(key) for key in list(kwargs) if not key.startswith("_")}
        spider = super().from_crawler(crawler, *args, **kwargs)
        spider.run = Run(crawler, lambda: spider.configure(load_job(source, overrides, target)), spider._hooks())
        return spider

    @property
    def site(self) -> SiteCrawl:
        assert self.run.site
        return self.run.site

    async def start(self) -> AsyncIterator[Any]:
        await self.run.begin()
        return
        yield

    def with_callbacks(self, request: Request) -> Request:
        request.callback, request.errback = self._on_response, self._on_failure
        return request

    async def _on_response(self, response: Response) -> AsyncIterator[Any]:
        assert response.request
        fetch = Fetch.of(response.request)
        file = await self.site.record(fetch, response)
        if file is None or fetch.visit is None:
            return
        state, depth = fetch.visit.state.name.lower(), fetch.visit.depth
        yield FileItem(fetch.url, file.path, state, file.mime, file.size, file.digest.hex(), depth)
        if file.is_page and self._overrides("parse_page"):
            async for result in as_async_generator(self.parse_page(self._whole_page(response, file)) or ()):
                yield result

    async def _on_failure(self, failure: Failure) -> None:
        assert failure.value
        await self.site.record(Fetch.of(failure.request), failure.value)  # type: ignore[attr-defined]

    def _whole_page(self, response: Response, file: SavedFile) -> HtmlResponse:
        if isinstance(response, HtmlResponse) and response.status != 304:
            return response
        page = page_response(response.url, file.content_type, self.site.mirror.catalog.original(file.id))
        return page.replace(request=response.request)

    def _hooks(self) -> Hooks:
        names = ("should_follow", "extra_links", "transform", "file_path", "login")
        return Hooks(**{name: getattr(self, name) for name in names if self._overrides(name)})

    def _overrides(self, hook: str) -> bool:
        return getattr(type(self), hook) is not getattr(MirrorSpider, hook)
