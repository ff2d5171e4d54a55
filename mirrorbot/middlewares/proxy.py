"""Choosing the proxy for each request."""

from urllib.request import getproxies, proxy_bypass

from scrapy import Request
from scrapy.crawler import Crawler
from scrapy.exceptions import NotConfigured

from mirrorbot.example import EXAMPLE_URL
from mirrorbot.middlewares.base import MirrorMiddleware
from mirrorbot.policy.urls import authority_of, origin_of


class ProxyMiddleware(MirrorMiddleware):
    """Sets `meta["proxy"]`, unless another middleware has."""

    def __init__(self, crawler: Crawler) -> None:
        super().__init__(crawler)
        self._from_environment = getproxies()
        self._chosen: dict[str, str | None] = {}
        if not (self.job.network.proxy or self._from_environment or self.network.example_server):
            raise NotConfigured

    def process_request(self, request: Request) -> None:
        origin = origin_of(request.url)
        if origin not in self._chosen:
            self._chosen[origin] = self._choose(f"{origin}/")
        # A redirect carries its first request's choice, which may not suit the new host.
        if request.meta.get("proxy") in self._chosen.values() or "proxy" not in request.meta:
            request.meta["proxy"] = self._chosen[origin]

    def _choose(self, root: str) -> str | None:
        if root == EXAMPLE_URL and self.network.example_server:
            return self.network.example_server
        if self.job.network.proxy:
            return self.job.network.proxy.value
        proxy = self._from_environment.get(root.partition(":")[0]) or self._from_environment.get("all")
        if not proxy or proxy_bypass(authority_of(root)):
            return None
        return proxy if "://" in proxy else f"http://{proxy}"
