"""Keep a crawl of a public site away from the private network that it runs in."""

from __future__ import annotations

from functools import lru_cache
from ipaddress import IPv4Address, IPv6Address, IPv6Network, ip_address
from typing import TYPE_CHECKING

from mirrorbot.job.patterns import TextPatterns
from mirrorbot.policy.urls import host_of, without_port

if TYPE_CHECKING:
    from mirrorbot.job import Job

# Mapped, translated, compatible and NAT64 addresses end in the IPv4 address that they reach.
_ENDING_IN_IPV4 = tuple(map(IPv6Network, ("::ffff:0:0/96", "::ffff:0:0:0/96", "::/96", "64:ff9b::/96")))
_LOCAL_IPV6 = tuple(map(IPv6Network, ("64:ff9b:1::/48", "fec0::/10")))


@lru_cache(maxsize=1024)
def is_private(address: str) -> bool:
    """Whether this is an IP address that is not one public host's. A name is not an address."""
    ip = _parsed(address)
    if isinstance(ip, IPv6Address):
        if any(ip in network for network in _LOCAL_IPV6):
            return True
        ends_in_ipv4 = any(ip in network for network in _ENDING_IN_IPV4)
        ip = IPv4Address(ip.packed[-4:]) if ends_in_ipv4 else ip.sixtofour or ip
    return ip is not None and (not ip.is_global or ip.is_multicast)


class AddressGuard:
    """A crawl that starts on a public address reaches only those private ones whose hosts the job names."""

    def __init__(self, job: Job) -> None:
        self._starts = {_plain(host_of(url)) for url in job.start}
        pages = [form.page for form in job.session.forms if form.page]
        self._named = {_plain(host_of(url)) for url in (*job.scope.extra_prefixes, *pages)}
        self._named |= {_plain(without_port(auth.host)) for auth in job.session.auth}
        # A pattern that takes any name at all, such as "*", names no host.
        hosts = [pattern for pattern in job.scope.extra_hosts if not TextPatterns((pattern,)).matches("any.invalid")]
        self._extra_hosts = TextPatterns(
            tuple(host if host.startswith("re:") else without_port(host) for host in hosts)
        )
        self._starts_private = any(map(_is_plainly_private, self._starts))
        self._public_starts: set[str] = set()

    def allows(self, host: str, address: str | None) -> bool:
        """Judge a connection to `host`, which resolved to `address`. Behind a proxy the address is None."""
        host = _plain(host)
        private = _is_plainly_private(host) if address is None else is_private(address)
        if host in self._starts:
            if private and host in self._public_starts:
                return False  # DNS rebinding: the site has pointed its own name into our network.
            if private:
                self._starts_private = True
            elif address is not None:
                self._public_starts.add(host)
            return True
        return not private or self._starts_private or host in self._named or self._extra_hosts.matches(host)


def _parsed(address: str) -> IPv4Address | IPv6Address | None:
    try:
        return ip_address(address)
    except ValueError:
        return None


def _is_plainly_private(host: str) -> bool:
    return host == "localhost" or host.endswith(".localhost") or is_private(host)


def _plain(host: str) -> str:
    return host.lower().strip("[]").removesuffix(".")
