"""The one object that travels in `Request.meta`, and the ways in which a download ends badly."""

from dataclasses import dataclass
from typing import Protocol

from aiohttp import ClientMiddlewareType
from scrapy import Request
from scrapy.exceptions import IgnoreRequest
from scrapy.http import Headers

from mirrorbot.policy.refusal import Refusal
from mirrorbot.store.records import SavedFile, Visit

META_KEY = "mirrorbot"


class Inspector(Protocol):
    """Watches a successful response arrive, and raises `Refused` to cut it off."""

    def begin(self, headers: Headers, size: int | None) -> None: ...

    def advance(self, received: int) -> None: ...


@dataclass(slots=True, repr=False)
class Fetch:
    visit: Visit | None = None  # None for robots.txt, sitemaps, forms and a subclass's own requests
    url: str = ""  # the visit's URL as the catalog has it
    known: SavedFile | None = None  # what an earlier run saved
    is_conditional: bool = False  # whether `known` may stand in for an unchanged body
    changed_by: float | None = None  # the latest that it can have changed, by a trusted sitemap
    partial: str | None = None  # where a large body goes; without it the body stays in memory
    inspectors: tuple[Inspector, ...] = ()
    keep_at_most: int | None = None  # the rest of the body is not read
    obey_robots: bool = True
    retries: int = 0
    slowdowns: int = 0  # times that the server said "too many requests"
    redirects: int = 0
    not_before: float = 0  # by time.monotonic
    session_number: int | None = None  # of the login that it was sent under, if it is to be repeated after the next
    jar_cookies: bytes = b""  # the end of its Cookie header, which each try writes anew
    signer: ClientMiddlewareType | None = None  # adds the credentials of an HTTP login
    was_challenged: bool = False  # it has been answered 401, and repeated with those
    digest: bytes | None = None  # SHA-256 of a body that went to disk
    is_size_declared: bool = True
    remark: Refusal | None = None  # to report with the saved file

    @staticmethod
    def of(request: Request) -> "Fetch":
        fetch: Fetch | None = request.meta.get(META_KEY)
        if fetch is None:
            fetch = request.meta[META_KEY] = Fetch()
        return fetch

    def request(self, url: str, referer: str | None = None) -> Request:
        """A request for `url` exactly as it is spelled."""
        headers = {"Referer": referer} if referer else None
        return Request(url, headers=headers, meta={META_KEY: self, "verbatim_url": True}, dont_filter=True)


class Refused(IgnoreRequest):
    """The job does not want this URL."""

    def __init__(self, refusal: Refusal) -> None:
        super().__init__(refusal.detail)
        self.refusal = refusal


class Failed(IgnoreRequest):
    """The URL could not be fetched. The reason is fit to show, and holds no secret."""

    def __init__(self, reason: str, *, transient: bool = False, key: str = "") -> None:
        super().__init__(reason)
        self.reason = reason
        self.transient = transient
        self.key = key  # a job key that may help


class NoSuchHost(Failed):
    """The name does not exist, which is a broken link and no fault of the network."""


class Outdated(IgnoreRequest):
    """A new login began while the request waited for its turn, so its cookies are of no use."""


class Stopped(IgnoreRequest):
    """The run is stopping, so the URL stays queued."""
