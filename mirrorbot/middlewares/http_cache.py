"""Living with Scrapy's HTTP cache."""

from typing import Self

from scrapy import Request
from scrapy.crawler import Crawler
from scrapy.exceptions import NotConfigured
from scrapy.http import BodyFileResponse, Response

# With these, the cache would answer in the page's place for ever.
_PASSING = frozenset({304, 401, 429, 500, 502, 503, 504})


class CacheGuardMiddleware:
    """Keeps out of the cache what is no page, and bodies on disk, which it cannot store."""

    @classmethod
    def from_crawler(cls, crawler: Crawler) -> Self:
        if not crawler.settings.getbool("HTTPCACHE_ENABLED"):
            raise NotConfigured
        return cls()

    def process_response(self, request: Request, response: Response) -> Response:
        is_revalidation = response.status == 304 and "cached_response" in request.meta
        if isinstance(response, BodyFileResponse) or (response.status in _PASSING and not is_revalidation):
            request.meta["dont_cache"] = True
        return response
