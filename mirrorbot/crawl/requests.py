"""The request for a queued URL."""

from scrapy import Request

from mirrorbot.crawl.budget import Budget
from mirrorbot.crawl.numbering import Numbering
from mirrorbot.crawl.sitemaps import Sitemaps
from mirrorbot.job import Job
from mirrorbot.net.fetch import Fetch
from mirrorbot.store.mirror import Mirror
from mirrorbot.store.records import Visit


class Requests:
    def __init__(self, job: Job, mirror: Mirror, numbering: Numbering, budget: Budget, sitemaps: Sitemaps) -> None:
        self._job = job
        self._mirror = mirror
        self._catalog = mirror.catalog
        self._numbering = numbering
        self._sitemaps = sitemaps
        self._inspectors = (budget,) if job.limits.size else ()
        # A WARC that begins with a pass of 304s would hold nothing.
        starts_warc = job.files.warc and not mirror.catalog.profile().has_warc
        self._trusts_files = job.update.state != "fresh" and not starts_warc

    def for_visit(self, visit: Visit) -> Request:
        url = self._catalog.url(visit.id)
        fetch = Fetch(visit, url, partial=f"{self._mirror.partials}/{visit.id}", inspectors=self._inspectors)
        fetch.known = self._catalog.file_of(visit.id)
        if fetch.known and self._trusts_files:
            fetch.is_conditional = self._mirror.has(fetch.known)
            fetch.changed_by = self._sitemaps.changed_by(visit.id)
        return fetch.request(self._numbering.spelling(visit.id) or url, self._referer(visit))

    def _referer(self, visit: Visit) -> str | None:
        page = [visit, *self._catalog.hops_before(visit)][-1].parent
        return self._catalog.url(page) if page else self._job.network.referer
