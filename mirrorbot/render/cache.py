"""Replies that the browser's tabs and the crawl share, so that each file is fetched once."""

import asyncio
from collections import OrderedDict
from collections.abc import Callable, Hashable
from contextlib import suppress
from typing import NamedTuple

from mirrorbot.net.fetch import Failed
from mirrorbot.net.replies import REDIRECTS
from mirrorbot.policy.bounds import MIB
from mirrorbot.render.messages import Reply

CAPACITY = 64 * MIB
LASTING = (200, 404, 410)
OVERHEAD = 2048  # bytes, for a reply's key and headers


class _Claim(NamedTuple):
    session: int
    ended: asyncio.Event


class ReplyCache:
    """Drops what was used longest ago. Whoever is fetching a reply claims its key, and the others wait."""

    def __init__(self, longest_wait: float, session: Callable[[], int], capacity: int = CAPACITY) -> None:
        """`session` counts the logins. What was fetched before the latest is of no use."""
        self._session = session
        self._filled_in = session()
        self._longest_wait = longest_wait
        self._capacity = capacity
        self._size = 0
        self._replies: OrderedDict[Hashable, Reply] = OrderedDict()
        self.failures: dict[str, Failed] = {}  # of third parties' scripts and styles, for which each page would wait
        self._claims: dict[Hashable, _Claim] = {}

    async def get_or_claim(self, key: Hashable) -> Reply | None:
        """After None, the caller fetches the reply, and calls `release` however that ends."""
        # Another middleware may swallow a request of the crawl, whose claim then never ends.
        with suppress(TimeoutError):
            async with asyncio.timeout(self._longest_wait):
                while claim := self._claims.get(key):
                    await claim.ended.wait()
        if self._filled_in != self._session():
            self._forget()
        if reply := self._replies.get(key):
            self._replies.move_to_end(key)
        else:
            self._claims.setdefault(key, _Claim(self._filled_in, asyncio.Event()))
        return reply

    def release(self, key: Hashable) -> None:
        if claim := self._claims.pop(key, None):
            claim.ended.set()

    def share(self, key: Hashable, reply: Reply, *, with_redirects: bool = False) -> None:
        """Keep a reply that is likely to hold for the run. A page's redirect may only be a detour for a cookie."""
        if reply.status not in LASTING and not (with_redirects and reply.status in REDIRECTS):
            return
        if (claim := self._claims.get(key)) and claim.session != self._session():
            return
        self._drop(key)
        if _weight(reply) <= self._capacity // 2:
            # A cookie is set once. Setting it again could undo a newer value.
            self._replies[key] = reply.without_cookies()
            self._size += _weight(reply)
        while self._size > self._capacity:
            self._drop(next(iter(self._replies)))

    def _forget(self) -> None:
        self._replies.clear()
        self._size, self._filled_in = 0, self._session()

    def _drop(self, key: Hashable) -> None:
        if reply := self._replies.pop(key, None):
            self._size -= _weight(reply)


def _weight(reply: Reply) -> int:
    return len(reply.body) + OVERHEAD
