"""Recording every exchange with a server in a WARC file."""

import asyncio
from http.client import responses
from pathlib import Path

from scrapy import Request, signals
from scrapy.crawler import Crawler
from scrapy.exceptions import NotConfigured
from scrapy.http import BodyFileResponse, Headers, HtmlResponse, Response, TextResponse

from mirrorbot.middlewares.base import MirrorMiddleware
from mirrorbot.net.body import ERROR_PAGE
from mirrorbot.net.fetch import Fetch
from mirrorbot.policy.urls import authority_of, origin_of
from mirrorbot.store import database

# The body is recorded decoded and whole, which these would contradict.
_FRAMING = ("content-length", "transfer-encoding")
_WORTH_A_THREAD = 1 << 14


class WarcMiddleware(MirrorMiddleware):
    """A response is on disk before it goes on, so a resumed crawl leaves no gap in the record."""

    def __init__(self, crawler: Crawler) -> None:
        super().__init__(crawler)
        if not self.job.files.warc:
            raise NotConfigured
        from mirrorbot.outputs.redaction import Redaction
        from mirrorbot.outputs.warc import WarcFile

        self._redaction = Redaction(self.job, self.network.secrets)
        about = {
            "robots": "classic" if self.job.network.robots else "ignore",
            "description": "Bodies are decompressed. Credentials, cookies, form data and session ids are left out.",
        }
        self._file = WarcFile(self.job.output, about)
        crawler.signals.connect(self._file.close, signals.engine_stopped)

    async def process_response(self, request: Request, response: Response) -> Response:
        # Without a latency, another middleware made the response up.
        if "download_latency" in request.meta:
            try:
                if isinstance(response, BodyFileResponse) or len(response.body) > _WORTH_A_THREAD:
                    await asyncio.to_thread(self._record, request, response)
                else:
                    self._record(request, response)
            except OSError as error:
                raise database.explain(error, self.job.output) from error
        return response

    def _record(self, request: Request, response: Response) -> None:
        from mirrorbot.outputs.warc import Exchange

        redaction = self._redaction
        origin = origin_of(request.url)
        target = redaction.text(request.url.partition("#")[0].removeprefix(origin))
        received = [pair for pair in _pairs(response.headers) if pair[0].lower() not in _FRAMING]
        enough = Fetch.of(request).keep_at_most if response.status < 300 else ERROR_PAGE
        exchange = Exchange(
            url=origin + target,
            request_line=f"{request.method} {target or '/'} HTTP/1.1",
            request_headers=[("Host", authority_of(origin)), *redaction.request_headers(_pairs(request.headers))],
            status_line=f"HTTP/1.1 {response.status} {responses.get(response.status, 'Unknown')}",
            response_headers=redaction.response_headers(received),
            body=self._body(request, response),
            is_truncated=not isinstance(response, BodyFileResponse) and len(response.body) >= (enough or float("inf")),
        )
        self._file.add(exchange)

    def _body(self, request: Request, response: Response) -> bytes | Path:
        if isinstance(response, BodyFileResponse):
            return Path(response.body_file)
        is_page = isinstance(response, HtmlResponse)
        if response.status >= 300 or request.method != "GET" or (is_page and not Fetch.of(request).visit):
            return self._redaction.echo(response.body)
        return (
            self._redaction.content(response.body, request.url) if isinstance(response, TextResponse) else response.body
        )


def _pairs(headers: Headers) -> list[tuple[str, str]]:
    return [(name.decode("latin-1"), value.decode("latin-1")) for name, values in headers.items() for value in values]
