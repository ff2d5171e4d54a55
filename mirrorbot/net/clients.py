"""One aiohttp session for each way out: direct, or through a proxy."""

import socket
import ssl
from pathlib import Path
from typing import Any

from aiohttp import ClientSession, ClientTimeout, DummyCookieJar, TCPConnector, ThreadedResolver
from aiohttp.abc import ResolveResult
from yarl import URL

from mirrorbot.net.fetch import Refused
from mirrorbot.net.network import Network
from mirrorbot.policy import bounds
from mirrorbot.policy.addresses import AddressGuard
from mirrorbot.policy.refusal import Refusal

PRIVATE_ADDRESS = Refusal("scope.extra_hosts", "a private address, which a public site may not lead to")
SOCKS_PORT = 1080


class Clients:
    def __init__(self, network: Network) -> None:
        self._network = network
        self._sessions: dict[str | None, ClientSession] = {}

    def through(self, proxy: str | None) -> ClientSession:
        if proxy not in self._sessions:
            self._sessions[proxy] = self._session(proxy)
        return self._sessions[proxy]

    async def close(self) -> None:
        for session in self._sessions.values():
            await session.close()

    def _session(self, proxy: str | None) -> ClientSession:
        settings = self._network.job.network
        options: dict[str, Any] = {"limit": 0, "ssl": _tls(settings.verify_tls), "ttl_dns_cache": 300}
        is_socks = bool(proxy and proxy.startswith("socks"))
        if proxy and is_socks:
            from aiohttp_socks import ProxyConnector

            # Names are resolved by the proxy, so that no lookup leaves this machine.
            address = URL(proxy).with_scheme("socks5").with_port(URL(proxy).port or SOCKS_PORT)
            connector: TCPConnector = ProxyConnector.from_url(str(address), rdns=True, **options)
        else:
            resolver = ThreadedResolver() if proxy else _GuardedResolver(self._network.guard)
            connector = TCPConnector(resolver=resolver, **options)
        return ClientSession(
            connector=connector,
            proxy=None if is_socks else proxy,
            cookie_jar=DummyCookieJar(),
            auto_decompress=False,
            timeout=ClientTimeout(sock_connect=settings.timeout, sock_read=settings.timeout),
            max_line_size=bounds.MAX_HEADER_SIZE,
            max_field_size=bounds.MAX_HEADER_SIZE,
            max_headers=bounds.MAX_HEADERS,
        )


class _GuardedResolver(ThreadedResolver):
    """Judges the very addresses that will be connected to, so a name cannot change in between."""

    def __init__(self, guard: AddressGuard) -> None:
        super().__init__()
        self._guard = guard

    async def resolve(
        self, host: str, port: int = 0, family: socket.AddressFamily = socket.AF_INET
    ) -> list[ResolveResult]:
        found = await super().resolve(host, port, family)
        if allowed := [result for result in found if self._guard.allows(host, result["host"])]:
            return allowed
        raise Refused(PRIVATE_ADDRESS)


def _tls(verify: bool | Path) -> bool | ssl.SSLContext:
    if isinstance(verify, bool):
        return verify
    context = ssl.create_default_context()
    context.load_verify_locations(verify)
    return context
