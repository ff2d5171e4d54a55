"""Scrapy's download handler for a mirror: it paces, streams to disk, and cuts off what is not wanted."""

import asyncio
import os
from functools import partial
from time import monotonic

from aiohttp import ClientResponse
from scrapy import Request
from scrapy.core.downloader.handlers.base import BaseDownloadHandler
from scrapy.crawler import Crawler
from scrapy.http import Response
from yarl import URL

from mirrorbot.net.body import Body
from mirrorbot.net.clients import PRIVATE_ADDRESS, Clients
from mirrorbot.net.codings import ACCEPTED
from mirrorbot.net.failures import failure_for, proxy_refusal
from mirrorbot.net.fetch import Failed, Fetch, Refused
from mirrorbot.net.network import Network
from mirrorbot.net.pacing import Host, busy_time
from mirrorbot.net.partial import PartialFile
from mirrorbot.net.replies import headers_of, retry_after, without_login
from mirrorbot.policy import bounds
from mirrorbot.policy.urls import authority_of, host_of, origin_of

BREATHER = 0.1  # seconds for which a strained host is left alone, if it names no time itself
STRAINED = (429, 503)


class MirrorDownloadHandler(BaseDownloadHandler):
    lazy = True

    def __init__(self, crawler: Crawler) -> None:
        super().__init__(crawler)
        self._network = Network.of(crawler)
        self._clients = Clients(self._network)

    async def download_request(self, request: Request) -> Response:
        url = without_login(request.url.partition("#")[0])
        if not self._network.guard.allows(host_of(url), None):
            raise Refused(PRIVATE_ADDRESS)
        host = self._network.pacing.host(authority_of(url))
        transfer, probe = partial(self._transfer, request, host), partial(self._probe, request)
        return await self._network.in_turn(host, Fetch.of(request), transfer, probe)

    async def close(self) -> None:
        await self._clients.close()

    async def _transfer(self, request: Request, host: Host) -> Response:
        fetch = Fetch.of(request)
        earlier = PartialFile(fetch.partial) if fetch.partial and os.access(fetch.partial, os.F_OK) else None
        rest = earlier.range_headers() if earlier else {}
        try:
            async with await self._ask(request, host, rest) as reply:
                if reply.status != 206 and not (rest and reply.status == 416):
                    return await Body(request, reply, self._network).receive(None)
                if earlier and earlier.is_continued_by(reply.headers):
                    return await Body(request, reply, self._network).receive(earlier)
                if not (earlier and rest):
                    return await self._unasked_range(request, reply)
        except Exception as error:
            failure = failure_for(error, is_proxied=bool(request.meta.get("proxy")))
            if fetch.partial and isinstance(error, Failed | Refused) and not getattr(error, "transient", False):
                PartialFile(fetch.partial).discard()
            if failure is None:
                raise
            raise failure from None
        earlier.discard()
        return await self._transfer(request, host)

    async def _ask(self, request: Request, host: Host, extra_headers: dict[str, str]) -> ClientResponse:
        """Send the request, and learn from how the host takes it."""
        fetch, started, busy = Fetch.of(request), monotonic(), busy_time()
        # A URL that is always slow or unavailable says no more about its host the second time.
        is_news = not fetch.retries
        try:
            reply = await self._send(request, extra_headers)
        except Exception as error:
            host.outage.silences += 1
            if isinstance(error, TimeoutError) and is_news:
                host.refused(started)
            raise
        host.outage.end()
        request.meta["download_latency"] = monotonic() - started
        if reply.status not in STRAINED:
            host.throttle.has_cured |= reply.ok and fetch.retries + fetch.slowdowns > 0
            host.answered(started, busy)
            return reply
        asked = retry_after(headers_of(reply.raw_headers))
        if is_news or reply.status == 429 or host.throttle.has_cured:
            # A server that names its own pause needs no long gaps besides.
            host.refused(started, is_rate_limit=reply.status == 429 and asked is None)
            host.pause(BREATHER)
        if asked and asked <= bounds.MAX_RETRY_AFTER:
            host.pause(asked)
        return reply

    async def _probe(self, model: Request) -> None:
        """Raises `Failed` unless the host of `model` gives any reply at all."""
        proxy, headers = model.meta.get("proxy"), {"User-Agent": model.headers.get(b"User-Agent")}
        request = Request(f"{origin_of(model.url)}/robots.txt", headers=headers, meta={"proxy": proxy})
        try:
            (await self._send(request, {})).close()
        except Exception as error:
            raise failure_for(error, is_proxied=bool(proxy)) or error from None

    async def _unasked_range(self, request: Request, reply: ClientResponse) -> Response:
        """Some media servers answer 206 to everything. That will do if the range is the whole file."""
        length = reply.content_length or 0
        if b"Range" not in request.headers and reply.headers.get("Content-Range") != f"bytes 0-{length - 1}/{length}":
            raise Failed("the server sent only a part of the file", transient=True)
        return await Body(request, reply, self._network).receive(None)

    async def _send(self, request: Request, extra_headers: dict[str, str]) -> ClientResponse:
        headers = dict(request.headers.to_tuple_list())
        if b"Accept-Encoding" not in request.headers:
            headers["Accept-Encoding"] = ACCEPTED
        proxy, signer = request.meta.get("proxy"), Fetch.of(request).signer
        # The read timeout alone would let a server drip its headers for ever.
        async with asyncio.timeout(3 * self._network.job.network.timeout):
            reply = await self._clients.through(proxy).request(
                request.method,
                _as_written(request.url),
                headers=headers | extra_headers,
                data=request.body or None,
                allow_redirects=False,
                middlewares=(signer,) if signer else None,
            )
        if proxy and _is_from_proxy(reply):
            reply.close()
            raise proxy_refusal(reply.status)
        return reply


def _is_from_proxy(reply: ClientResponse) -> bool:
    """Whether the proxy has turned our credentials down. Tinyproxy says that with the status meant for sites."""
    return reply.status == 407 or (reply.status == 401 and reply.headers.get("Server", "").startswith("tinyproxy"))


def _as_written(url: str) -> URL:
    url = url.partition("#")[0]
    if url.find("?") != len(url) - 1:
        return URL(url, encoded=True)
    # yarl drops the mark of an empty query, which some servers tell apart.
    return URL(url[:-1], encoded=True).with_path("/" + url.split("/", 3)[3], encoded=True)
