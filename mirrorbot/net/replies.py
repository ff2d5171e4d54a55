"""Reading what a response's headers say."""

import re
import time
from collections.abc import Iterable
from email.utils import mktime_tz, parsedate_tz
from string import punctuation
from urllib.parse import quote

from scrapy.http import BodyFileResponse, Headers, HtmlResponse, Response

from mirrorbot.links.urls import join
from mirrorbot.policy.challenge import challenge_of

REDIRECTS = frozenset({301, 302, 303, 307, 308})
TRANSIENT = frozenset({408, 425, 429, 500, 502, 503, 504, 520, 521, 522, 523, 524})
_REFRESH_AT_ONCE = re.compile(rb"""(?i)\s*0+(?:\.\d*)?\s*[;,]\s*(?:url\s*=\s*)?["']?([^"']+)""")


def headers_of(pairs: Iterable[tuple[bytes, bytes]]) -> Headers:
    """What `Headers(pairs)` gives, whose time grows with the square of their number."""
    spellings: dict[bytes, bytes] = {}
    headers = Headers()
    for name, value in pairs:
        dict.setdefault(headers, spellings.setdefault(name.lower(), name), []).append(value)
    return headers


def header(headers: Headers, name: bytes) -> str:
    """A header's value, or ""."""
    value = headers.get(name)
    return value.decode(errors="replace") if value else ""


def redirect_target(response: Response) -> str | None:
    """Where a redirect leads, with its fragment. None for other responses, and for other schemes than http(s)."""
    if response.status in REDIRECTS:
        location = response.headers.get(b"Location")
        return None if location is None else _located(response, location)
    is_page = response.status == 200 and isinstance(response, HtmlResponse)
    if is_page and (refresh := _REFRESH_AT_ONCE.match(response.headers.get(b"Refresh") or b"")):
        target = _located(response, refresh[1].strip())
        return target if target and target.partition("#")[0] != response.url else None
    return None


def without_login(url: str) -> str:
    """The URL with no user name or password, behind which its host would be hidden from the guard."""
    return re.sub(r"^(https?://)[^/?#]*@", r"\1", url) if "@" in url else url


def challenge_in(response: Response) -> str | None:
    """The name of the bot challenge that this response is, if it is one."""
    if isinstance(response, BodyFileResponse):
        return None
    pairs = dict.items(response.headers)
    headers = {name.decode("latin-1").lower(): values[-1].decode("latin-1") for name, values in pairs if values}
    return challenge_of(response.status, headers, response.body)


def is_attachment(headers: Headers) -> bool:
    """Whether a browser would save the reply and not show it."""
    return header(headers, b"Content-Disposition").lower().startswith("attachment")


def last_modified(headers: Headers) -> float | None:
    return _moment(header(headers, b"Last-Modified"))


def retry_after(headers: Headers) -> float | None:
    """The seconds that the server asks us to wait."""
    value = header(headers, b"Retry-After").strip()
    if value.isdecimal():
        return float(value)
    until = _moment(value)
    # The server's own clock is the one to compare with.
    return None if until is None else max(0, until - (_moment(header(headers, b"Date")) or time.time()))


def _located(response: Response, location: bytes) -> str | None:
    target = join(response.url, quote(location, safe=punctuation))
    return target and without_login(target)


def _moment(text: str) -> float | None:
    try:
        parts = parsedate_tz(text)
        return None if parts is None else mktime_tz(parts)
    except (ValueError, OverflowError):
        return None
