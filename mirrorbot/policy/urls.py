"""The parts of a URL that is already a WHATWG serialization, without user name or fragment."""

from __future__ import annotations

from functools import cache, lru_cache
from typing import TYPE_CHECKING
from urllib.parse import unquote

from mirrorbot.links.urls import folder_of as folder_of

if TYPE_CHECKING:
    from tldextract import TLDExtract


def origin_of(url: str) -> str:
    """The scheme, host and any port: "https://example.org:8443"."""
    end = url.find("/", len("https://"))
    return url if end < 0 else url[:end]


def authority_of(url: str) -> str:
    """The host, with its port unless that is the default."""
    return url.split("/", 3)[2]


def host_of(url: str) -> str:
    """The host with no port and no IPv6 brackets."""
    return without_port(authority_of(url))


def without_port(authority: str) -> str:
    if authority.startswith("["):
        return authority[1:].partition("]")[0]
    return authority.partition(":")[0]


def path_and_query(url: str) -> tuple[str, str]:
    path, _, query = url[len(origin_of(url)) :].partition("?")
    return path or "/", query


def plain_spelling(path: str) -> str:
    """One spelling for all the ways to escape a path. An escaped slash stays one, for it parts no folders."""
    if "%" not in path:
        return path
    return unquote(path.replace("%2f", "%2F").replace("%2F", "%252F"), errors="surrogateescape")


@lru_cache(maxsize=4096)
def registered_domain(host: str) -> str:
    """The name that an owner registers, as example.co.uk. An address, bare name or public suffix is its own."""
    host = host.removesuffix(".")
    if _is_address(host):
        return host
    parts = _suffix_list()(host)
    if not parts.suffix:
        # The list's default rule: an unknown top-level name, such as "internal", is a suffix.
        return ".".join(host.split(".")[-2:])
    return f"{parts.domain}.{parts.suffix}" if parts.domain else host


def is_public_suffix(host: str) -> bool:
    """Whether unrelated owners have names under this one, as under "co.uk" and "github.io"."""
    host = host.strip(".")
    return not _is_address(host) and ("." not in host or not _suffix_list()(host).domain)


def _is_address(host: str) -> bool:
    return ":" in host or host.rpartition(".")[2].isdigit()


@cache
def _suffix_list() -> TLDExtract:
    from tldextract import TLDExtract

    return TLDExtract(cache_dir=None, suffix_list_urls=(), include_psl_private_domains=True)
