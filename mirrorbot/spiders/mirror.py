"""The spider: the way in for Scrapy, and the hooks for subclasses."""

import inspect
from collections.abc import AsyncIterator, Iterable
from hashlib import sha256
from typing import Any, Self

from scrapy import Request, Spider
from scrapy.crawler import Crawler
from scrapy.http import HtmlResponse, Response
from scrapy.settings import BaseSettings
from scrapy.utils.asyncgen import as_async_generator
from scrapy.utils.spider import iterate_spider_output
from twisted.python.failure import Failure

from mirrorbot.console.logs import quieten
from mirrorbot.crawl.hooks import Hooks, Link, page_response
from mirrorbot.crawl.site import site_of
from mirrorbot.engine.site_run import SiteRun
from mirrorbot.items import FileItem
from mirrorbot.job import Job
from mirrorbot.net.fetch import Fetch
from mirrorbot.run import Run, Work
from mirrorbot.spiders.arguments import is_for_spider, job_for
from mirrorbot.spiders.document import Document
from mirrorbot.spiders.overrides import CRAWL_HOOKS, Overrides
from mirrorbot.store.naming import Resource
from mirrorbot.store.records import SavedFile, Visit


class MirrorSpider(Spider):
    name = "mirror"

    #: The job to run unless `-a job=` names one: what that takes, or a dict. Once the spider is made, the `Job` itself.
    job: Any = None
    #: Whether to yield a `FileItem` for each file. By default, only if `parse_page` yields none of its own.
    file_items: bool | None = None

    _job = ""  # Scrapyd's id for the run
    _sites = ""  # from `mirrorbot dispatch`: this node's part of a batch
    _run: Run
    _work: Work | None

    def configure(self, job: Job) -> Job:
        """Return the job to run, such as `job.changed({"limits.depth": 2})`."""
        return job

    async def login(self) -> None:
        """Log in where `session.forms` cannot. Called before the crawl, and again when the session is lost."""

    def should_follow(self, link: Link) -> bool:
        """Return False to leave out a link that the job would follow."""
        return True

    def extra_links(self, response: HtmlResponse) -> Iterable[str] | None:
        """More URLs to crawl from this page."""
        return None

    def parse_page(self, response: HtmlResponse) -> Any:
        """Yield items or requests, as a callback does. Unchanged pages come here too, rebuilt from the catalog."""

    def transform(self, document: Document) -> Document | str | bytes | None:
        """Edit a page before it is localized: in place, or by returning its new text or bytes."""
        return None

    def file_path(self, resource: Resource, default: str) -> str | None:
        """Choose a file's path in the output. It is then made safe and unique."""
        return default

    @classmethod
    def update_settings(cls, settings: BaseSettings) -> None:
        super().update_settings(settings)
        quieten(settings)

    @classmethod
    def from_crawler(cls, crawler: Crawler, *args: Any, **kwargs: Any) -> Self:
        arguments = {name: kwargs.pop(name) for name in list(kwargs) if not is_for_spider(name, cls, MirrorSpider)}
        spider = super().from_crawler(crawler, *args, **kwargs)
        configure = Overrides(spider).configure if spider._overrides("configure") else None
        spider._run = Run(spider, lambda: job_for(spider.job, arguments, spider.start_urls, configure))
        spider.job, spider._work = spider._run.job, spider._run.work
        if spider.file_items is None:
            spider.file_items = not spider._overrides("parse_page")
        return spider

    async def start(self) -> AsyncIterator[Any]:
        if self._work:
            await self._work.begin()
        return
        yield

    def _with_callbacks(self, request: Request) -> Request:
        request.callback, request.errback = self._on_response, self._on_failure
        request.meta["handle_httpstatus_all"] = True
        return request

    async def _on_response(self, response: Response) -> Any:
        assert response.request
        fetch = Fetch.of(response.request)
        file = await site_of(self.crawler).record(fetch, response)
        has_results = self.file_items or self._overrides("parse_page")
        return self._results(response, file, fetch.visit) if file and has_results else None

    async def _on_failure(self, failure: Failure) -> None:
        assert failure.value
        await site_of(self.crawler).record(Fetch.of(failure.request), failure.value)  # type: ignore[attr-defined]

    async def _on_own_response(self, response: Response, page: Visit | None) -> Any:
        """Save the reply to a subclass's request that has no callback, and that a link could not express."""
        site, request = site_of(self.crawler), response.request
        assert request
        variant = "" if request.method == "GET" else f"{request.method} {sha256(request.body).hexdigest()[:16]}"
        file = await site.record_result(response, variant, page)
        return file and self._results(response, file, site.frontier.visit(file.id))

    async def _results(self, response: Response, file: SavedFile, visit: Visit | None) -> AsyncIterator[Any]:
        assert visit and isinstance(self._work, SiteRun)
        catalog = self._work.site.mirror.catalog
        if self.file_items:
            path, state = self._work.folder + file.path, visit.state.name.lower()
            yield FileItem(catalog.url(file.id), path, state, file.mime, file.size, file.digest.hex(), visit.depth)
        if file.is_page and self._overrides("parse_page"):
            if not isinstance(response, HtmlResponse) or response.status == 304:
                page = page_response(response.url, file.content_type, catalog.original(file.id))
                response = page.replace(request=response.request)
            results = self.parse_page(response)
            results = await results if inspect.isawaitable(results) else results
            async for result in as_async_generator(iterate_spider_output(results)):
                yield result

    def _hooks(self) -> Hooks:
        return Overrides(self).hooks(list(filter(self._overrides, CRAWL_HOOKS)))

    def _overrides(self, hook: str) -> bool:
        return getattr(type(self), hook) is not getattr(MirrorSpider, hook)
