"""The headers of each request, and who may see them."""

from scrapy import Request
from scrapy.crawler import Crawler

from mirrorbot.links import Kind
from mirrorbot.middlewares.base import MirrorMiddleware
from mirrorbot.net.fetch import Fetch
from mirrorbot.net.replies import header
from mirrorbot.policy.urls import origin_of

ACCEPT_PAGE = b"text/html,application/xhtml+xml,application/xml;q=0.9,*/*;q=0.8"


class HeadersMiddleware(MirrorMiddleware):
    """Stands in for Scrapy's user agent, default headers and referer components."""

    def __init__(self, crawler: Crawler) -> None:
        super().__init__(crawler)
        settings = crawler.settings
        defaults = {"User-Agent": settings["USER_AGENT"]}
        if settings.getpriority("DEFAULT_REQUEST_HEADERS"):
            defaults |= settings.getdict("DEFAULT_REQUEST_HEADERS")
        self._defaults = {name.encode(): value for name, value in defaults.items() if value is not None}
        self._private = {name: secret.value.encode() for name, secret in self.job.network.headers.items()}
        origins = {origin_of(url) for url in self.job.start}
        self._trusted = origins | {origin.replace("http:", "https:", 1) for origin in origins}

    def process_request(self, request: Request) -> None:
        headers, origin = request.headers, origin_of(request.url)
        referer = header(headers, b"Referer")
        if referer and not referer.startswith(f"{origin}/") and not self._is_given(referer, request):
            if referer.startswith("https:") and origin.startswith("http:"):
                del headers[b"Referer"]
            else:
                headers[b"Referer"] = f"{origin_of(referer)}/"
        for name, value in self._private.items():
            if origin in self._trusted:
                headers[name] = value
            elif headers.get(name) == value:
                del headers[name]
        for default_name, default in self._defaults.items():
            headers.setdefault(default_name, default)
        # Some servers answer a picture's URL with a viewer page if the request prefers HTML.
        visit = Fetch.of(request).visit
        headers.setdefault(b"Accept", b"*/*" if visit and visit.kind in (Kind.REQUISITE, Kind.GUESS) else ACCEPT_PAGE)

    def _is_given(self, referer: str, request: Request) -> bool:
        visit = Fetch.of(request).visit
        return referer == self.job.network.referer and visit is not None and visit.is_start
