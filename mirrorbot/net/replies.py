"""Reading what a response's headers say."""

import time
from email.utils import mktime_tz, parsedate_tz
from string import punctuation
from urllib.parse import quote

from scrapy.http import BodyFileResponse, Headers, Response

from mirrorbot.links.urls import join
from mirrorbot.policy.challenge import challenge_of

REDIRECTS = frozenset({301, 302, 303, 307, 308})


def header(headers: Headers, name: bytes) -> str:
    """A header's value, or ""."""
    value = headers.get(name)
    return value.decode(errors="replace") if value else ""


def redirect_target(response: Response) -> str | None:
    """Where a redirect leads, with its fragment. None for other responses, and for other schemes than http(s)."""
    location = response.headers.get(b"Location") if response.status in REDIRECTS else None
    return None if location is None else join(response.url, quote(location, safe=punctuation))


def challenge_in(response: Response) -> str | None:
    """The name of the bot challenge that this response is, if it is one."""
    if isinstance(response, BodyFileResponse):
        return None
    headers = {name.lower(): value for name, value in response.headers.to_tuple_list()}
    return challenge_of(response.status, headers, response.body)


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


def _moment(text: str) -> float | None:
    try:
        parts = parsedate_tz(text)
        return None if parts is None else mktime_tz(parts)
    except (ValueError, OverflowError):
        return None
