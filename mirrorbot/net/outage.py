"""Noticing that a host is down, so that its queued URLs do not each cost all their retries."""

import asyncio
from collections.abc import Awaitable, Callable
from time import monotonic

from mirrorbot.net.fetch import Failed

SUSPICIOUS = 8  # requests in a row that got no reply at all
SHORTEST_REST = 2.0  # seconds between two probes of a host that is down


class Outage:
    """A few URLs may break a healthy server, so only a probe of one that is harmless decides."""

    def __init__(self) -> None:
        self.silences = 0
        self._verdict: Failed | None = None
        self._holds_until = 0.0
        self._probing = asyncio.Lock()

    def end(self) -> None:
        self.silences, self._verdict = 0, None

    async def check(self, probe: Callable[[], Awaitable[None]], waits: list[float]) -> None:
        """Raises `Failed` while the host is down. The first verdict takes a further probe after each of `waits`."""
        async with self._probing:
            if self.silences >= SUSPICIOUS and not (self._verdict and monotonic() < self._holds_until):
                await self._investigate(probe, [] if self._verdict else waits)
        if self._verdict:
            raise Failed(self._verdict.reason, key=self._verdict.key)

    async def _investigate(self, probe: Callable[[], Awaitable[None]], waits: list[float]) -> None:
        for wait in (0, *waits):
            await asyncio.sleep(wait)
            began = monotonic()
            try:
                await probe()
            except Failed as error:
                failure = error
            else:
                self.end()
            if not self.silences:
                return
        # Probes that wait for a time-out must not take up most of the run.
        self._verdict, self._holds_until = failure, monotonic() + max(SHORTEST_REST, 4 * (monotonic() - began))
