"""A request that a test site received, and the reply that it gives."""

import hashlib
import itertools
import re
from collections.abc import Iterable
from dataclasses import dataclass, field, replace
from email.message import Message
from email.utils import formatdate, parsedate_to_datetime
from urllib.parse import parse_qsl


@dataclass
class Hit:
    """One recorded request."""

    method: str
    target: str  # path and query, exactly as sent
    headers: Message  # any letter case; a missing header is None
    body: bytes
    time: float  # time.monotonic() on arrival
    status: int | None = None  # of the reply; None until it starts, or if there was none
    sent: int = 0  # body bytes written so far
    complete: bool = False  # the whole reply was written

    @property
    def path(self):
        return self.target.partition("?")[0]

    @property
    def form(self):
        """The fields of a URL-encoded body, or else of the query."""
        return dict(parse_qsl(self.body.decode() or self.target.partition("?")[2], keep_blank_values=True))


@dataclass
class Reply:
    """What to answer. Text goes out as UTF-8.

    A body that is an iterable of bytes is streamed, chunked unless `headers` has a Content-Length. A generator is
    used up by one request, so return it from a route function.
    """

    body: str | bytes | Iterable[bytes] = b""
    type: str | None = "text/html; charset=utf-8"  # None sends no Content-Type
    status: int = 200
    headers: dict = field(default_factory=dict)  # a list value repeats the header; None removes an automatic one
    modified: float | None = None  # Last-Modified, in seconds since 1970
    delay: float = 0  # seconds before the status line
    cut_at: int | None = None  # close the connection after this many bytes of the body
    hang_up: bool = False  # close the connection with no reply at all

    def __post_init__(self):
        if isinstance(self.body, str):
            self.body = self.body.encode()


def redirect(location, status=302, headers=None):
    return Reply(status=status, headers={"Location": location, **(headers or {})})


def in_turn(*replies):
    """A route that gives each reply once, and the last from then on."""
    remaining = itertools.chain(replies, itertools.repeat(replies[-1]))
    return lambda hit: next(remaining)


def negotiate(reply, hit, validators, ranges):
    """The reply as a static file server would give it: with validators, and as a 304 or 206 where that was asked."""
    automatic = {"Content-Type": reply.type}
    if reply.modified is not None:
        automatic["Last-Modified"] = formatdate(reply.modified, usegmt=True)
    static = reply.status == 200 and isinstance(reply.body, bytes) and hit.method in ("GET", "HEAD")
    if static and validators:
        automatic["ETag"] = f'"{hashlib.sha256(reply.body).hexdigest()[:16]}"'
    if static and ranges:
        automatic["Accept-Ranges"] = "bytes"
    reply = replace(reply, headers=automatic | reply.headers)
    if static and validators and _unchanged(reply, hit):
        return replace(reply, status=304, body=b"")
    return _requested_part(reply, hit) if static and ranges else reply


def _unchanged(reply, hit):
    if "If-None-Match" in hit.headers:
        return hit.headers["If-None-Match"] == reply.headers["ETag"]
    since, modified = hit.headers["If-Modified-Since"], reply.headers.get("Last-Modified")
    return bool(since and modified) and parsedate_to_datetime(modified) <= parsedate_to_datetime(since)


def _requested_part(reply, hit):
    wanted = re.fullmatch(r"bytes=(\d+)-(\d*)", hit.headers.get("Range", ""))
    same_version = hit.headers["If-Range"] in (None, reply.headers.get("ETag"), reply.headers.get("Last-Modified"))
    if not (wanted and same_version):
        return reply
    size = len(reply.body)
    first, last = int(wanted[1]), min(int(wanted[2] or size), size - 1)
    if first > last:
        return Reply(status=416, headers={"Content-Range": f"bytes */{size}"})
    headers = reply.headers | {"Content-Range": f"bytes {first}-{last}/{size}"}
    return replace(reply, status=206, body=reply.body[first : last + 1], headers=headers)
