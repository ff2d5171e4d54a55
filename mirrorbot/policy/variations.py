"""Traps in which a page links to its own address with ever more queries, and only its content gives that away."""

import re
from collections import Counter
from collections.abc import Collection

from mirrorbot.policy.refusal import Refusal
from mirrorbot.policy.traps import KEY
from mirrorbot.policy.urls import origin_of

SAME_PAGE = Refusal(KEY, "every query gives the same page again")
FILTERS = Refusal(KEY, "it only varies a page that asks robots not to follow it")

_MOST_ALIKE = 200
_MOST_REMEMBERED = 10_000
_HEAD_SIZE = 16_384
_HREF = re.compile(rb"""href=["']?[^\s"'>]*""")
_META = re.compile(rb"(?i)<meta\s[^<>]*")
_ROBOTS = re.compile(rb"""(?i)name=["']?robots\b""")
_NOFOLLOW = re.compile(rb"(?i)\b(?:nofollow|none)\b")


class Variations:
    def __init__(self) -> None:
        self._alike: Counter[int] = Counter()
        # A private or staging site says nofollow on every page, and means nothing by it.
        self._selective: set[str] = set()

    def among(self, url: str, links: Collection[str], body: bytes) -> dict[str, Refusal]:
        """Those of a page's links that lead further into a trap."""
        if not links:
            return {}
        origin = origin_of(url)
        if origin not in self._selective and not _says_nofollow(body):
            self._selective.add(origin)
        address, mark, _ = url.partition("?")
        if not mark or not (variants := {link for link in links if link.startswith(address + mark)}):
            return {}
        own = _parameters(url)
        siblings = {link for link in variants if _parameters(link).keys() == own.keys()}
        if siblings and self._times_seen(address, [link for link in links if link not in siblings], body) > _MOST_ALIKE:
            return dict.fromkeys(siblings, SAME_PAGE)
        if len(own) > 1 and origin in self._selective and _says_nofollow(body):
            return {link: FILTERS for link in variants if _is_filter(own, _parameters(link))}
        return {}

    def _times_seen(self, address: str, other_links: list[str], body: bytes) -> int:
        if len(self._alike) > _MOST_REMEMBERED:
            self._alike = Counter(dict(self._alike.most_common(_MOST_REMEMBERED // 10)))
        page = hash((address, *other_links, _HREF.sub(b"", body)))
        self._alike[page] += 1
        return self._alike[page]


def _says_nofollow(body: bytes) -> bool:
    return any(_ROBOTS.search(tag) and _NOFOLLOW.search(tag) for tag in _META.findall(body, 0, _HEAD_SIZE))


def _parameters(url: str) -> dict[str, str]:
    return dict(pair.partition("=")[::2] for pair in url.partition("?")[2].split("&"))


def _is_filter(own: dict[str, str], linked: dict[str, str]) -> bool:
    """Three or more parameters, unless they only turn the page."""
    changed = [value for name, value in linked.items() if own.get(name) != value]
    turns_page = linked.keys() == own.keys() and len(changed) == 1 and changed[0].isdigit()
    return len(linked) > 2 and bool(changed) and not turns_page
