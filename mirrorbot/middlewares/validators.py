"""Asking only for what has changed."""

from email.utils import formatdate

from scrapy import Request
from scrapy.http import Response

from mirrorbot.middlewares.base import MirrorMiddleware
from mirrorbot.net.fetch import Fetch


class ValidatorsMiddleware(MirrorMiddleware):
    def process_request(self, request: Request) -> Response | None:
        fetch = Fetch.of(request)
        if not (fetch.known and fetch.is_conditional):
            return None
        if fetch.changed_by is not None and fetch.changed_by < fetch.known.checked:
            return Response(request.url, status=304)
        if fetch.known.etag:
            request.headers[b"If-None-Match"] = fetch.known.etag
        if fetch.known.modified is not None:
            request.headers[b"If-Modified-Since"] = formatdate(fetch.known.modified, usegmt=True)
        return None
