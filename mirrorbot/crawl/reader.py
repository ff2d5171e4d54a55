"""Reading a document's links, each with its kind or with the reason that it is not to be followed."""

import re
from collections.abc import Iterator
from hashlib import sha256

from mirrorbot import __version__
from mirrorbot.crawl import documents
from mirrorbot.crawl.documents import Reading, Source
from mirrorbot.crawl.hooks import Hooks, Link, page_response
from mirrorbot.crawl.numbering import Numbering
from mirrorbot.crawl.worker import Worker
from mirrorbot.job import Job
from mirrorbot.links import Kind, Scan, Syntax, join, scan
from mirrorbot.policy.sampling import NOT_A_TEXT_LINK, Sampler
from mirrorbot.policy.scope import Scope
from mirrorbot.store.catalog import Catalog
from mirrorbot.store.records import LINK_BITS, Bar, SavedFile

_SETTING = re.compile(rb"importmap|<(?i:base)\s")


class Reader:
    def __init__(
        self, job: Job, catalog: Catalog, scope: Scope, numbering: Numbering, worker: Worker, hooks: Hooks
    ) -> None:
        self._catalog = catalog
        self._scope = scope
        self._numbering = numbering
        self._worker = worker
        self._hooks = hooks
        session = job.session
        self.is_logged_in = any((session.forms, session.auth, session.cookie_file, job.network.headers, hooks.login))
        self._avoids_actions = session.avoid_actions and self.is_logged_in
        self._sampler = Sampler(job.sample, job.start) if job.sample else None
        self._with_texts = bool(self._avoids_actions or self._sampler or hooks.should_follow)
        self._has_hooks = bool(hooks.should_follow or hooks.extra_links)
        terms = (__version__, job.scope, job.sample, self._avoids_actions, self._has_hooks)
        self.manner = sha256(repr(terms).encode()).hexdigest()[:8]

    def would_read_alike(self, id: int) -> bool:
        """Whether the stored links of a document are what a new reading would give."""
        return not self._has_hooks and self._catalog.links_reading(id) == self.manner

    async def read(self, url: str, file: SavedFile, body: bytes) -> Reading:
        assert file.syntax
        page = self._setting(file.page_url) if file.page_url else Scan()
        source = Source(url, file.syntax, file.content_type, file.page_url, page.import_map, page.base)
        return await self._worker.run(len(body), documents.read, body, source, self._with_texts)

    def links(self, url: str, file: SavedFile, body: bytes, reading: Reading) -> list[int]:
        """One packed link for each URL of the reading, then those that a subclass adds."""
        urls, codes = reading.urls, list(reading.kinds)
        for number, bar in self._bars(url, body, reading):
            codes[number] = bar
        if self._hooks.extra_links and file.is_page:
            written = self._hooks.extra_links(page_response(url, file.content_type, body)) or ()
            extra = [joined.partition("#")[0] for reference in written if (joined := join(url, reference))]
            urls, codes = urls + extra, codes + [Kind.PAGE] * len(extra)
        return [id << LINK_BITS | code for id, code in zip(self._numbering.ids_on(url, urls), codes, strict=True)]

    def _bars(self, page: str, body: bytes, reading: Reading) -> Iterator[tuple[int, Bar]]:
        pages = [url for url, kind in zip(reading.urls, reading.kinds, strict=True) if not kind]
        if endless := self._scope.endless_links(page, pages, body):
            yield from ((number, Bar.ENDLESS) for number, url in enumerate(reading.urls) if url in endless)
        if self._with_texts:
            for number, (url, kind) in enumerate(zip(reading.urls, reading.kinds, strict=True)):
                link = Link(url, kind != Kind.PAGE, reading.texts[number], page)
                if kind != Kind.MENTION and (bar := self.bar(link, reading.labels[number])):
                    yield number, bar

    def bar(self, link: Link, label: str = "") -> Bar | None:
        if self._avoids_actions and not link.is_requisite:
            from mirrorbot.policy.actions import action_of

            if action_of(link.url, label):
                return Bar.ACTION
        if self._hooks.should_follow and not self._hooks.should_follow(link):
            return Bar.HOOK
        if self._sampler and not link.is_requisite and (skip := self._sampler.skips(link.url, link.text)):
            return Bar.NO_TEXT if skip is NOT_A_TEXT_LINK else Bar.UNSAMPLED
        return None

    def _setting(self, page_url: str) -> Scan:
        """The scan of a script's page, if that has an import map or a base."""
        page = self._catalog.files.get(self._catalog.find(page_url) or 0)
        if page and page.syntax and _SETTING.search(body := self._catalog.original(page.id)):
            return scan(body, page_url, Syntax(page.syntax), page.content_type)
        return Scan()
