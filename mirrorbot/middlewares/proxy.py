"""Choosing the proxy for each request."""

from contextlib import suppress
from ipaddress import ip_address, ip_network
from urllib.request import getproxies, proxy_bypass

from scrapy import Request
from scrapy.crawler import Crawler
from scrapy.exceptions import NotConfigured

from mirrorbot.errors import MirrorError
from mirrorbot.example import EXAMPLE_URL
from mirrorbot.job.addresses import parse_proxy
from mirrorbot.middlewares.base import MirrorMiddleware
from mirrorbot.policy.urls import authority_of, host_of, origin_of


class ProxyMiddleware(MirrorMiddleware):
    """Sets `meta["proxy"]`, unless another middleware has."""

    def __init__(self, crawler: Crawler) -> None:
        super().__init__(crawler)
        self._from_environment = getproxies()
        self._chosen: dict[str, str | None] = {}
        self._own: set[str | None] = set()
        has_variable = self._from_environment.keys() & {"http", "https", "all"}
        if not (self.job.network.proxy or has_variable or self.network.example_server):
            raise NotConfigured

    def process_request(self, request: Request) -> None:
        origin = origin_of(request.url)
        if origin not in self._chosen:
            self._chosen[origin] = self._choose(f"{origin}/")
            self._own.add(self._chosen[origin])
        # A redirect carries its first request's choice, which may not suit the new host.
        if "proxy" not in request.meta or request.meta["proxy"] in self._own:
            request.meta["proxy"] = self._chosen[origin]

    def _choose(self, root: str) -> str | None:
        if root == EXAMPLE_URL and self.network.example_server:
            return self.network.example_server
        if self.job.network.proxy:
            return self.job.network.proxy.value
        scheme = next(filter(self._from_environment.get, (root.partition(":")[0], "all")), None)
        if not scheme or self._is_exempt(root):
            return None
        try:
            return parse_proxy(self._from_environment[scheme])
        except ValueError as error:
            raise MirrorError(f"The environment variable {scheme}_proxy is not a proxy: {error}.") from None

    def _is_exempt(self, root: str) -> bool:
        """Python's reading of no_proxy lacks IPv6 addresses and ranges such as 10.0.0.0/8."""
        for entry in self._from_environment.get("no", "").split(","):
            with suppress(ValueError):
                if ip_address(host_of(root)) in ip_network(entry.strip(" []"), strict=False):
                    return True
        return bool(proxy_bypass(authority_of(root)))
