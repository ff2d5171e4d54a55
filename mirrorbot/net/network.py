"""What the handler, the middlewares and the scheduler of one site's crawl share."""

import asyncio
from collections.abc import Awaitable, Callable
from time import monotonic
from typing import Any, Self, TypeVar
from weakref import WeakKeyDictionary

from scrapy.crawler import Crawler

from mirrorbot.job import Job
from mirrorbot.net.fetch import Fetch, Outdated, Stopped
from mirrorbot.net.outage import SUSPICIOUS
from mirrorbot.net.pacing import Host, Pacing, wait_before
from mirrorbot.policy.addresses import AddressGuard

Result = TypeVar("Result")

LONGEST_DRAIN = 3.0  # seconds for which a login waits for the replies to the old session

_networks: WeakKeyDictionary[Crawler, Any] = WeakKeyDictionary()


class Network:
    def __init__(self, job: Job, pacing: Pacing | None = None) -> None:
        self.job = job
        self.pacing = pacing or Pacing(job.network.connections, job.network.bandwidth)
        self.guard = AddressGuard(job)
        self.example_server: str | None = None
        self.received = 0  # bytes
        self.is_stopped = False
        self.secrets: set[str] = set()  # the passwords and tokens of the forms sent so far
        self.session_number = 0  # logins begun
        self._ready_at = 0.0
        self._under_way: set[asyncio.Task[Any]] = set()

    def attach(self, crawler: Crawler) -> None:
        _networks[crawler] = self

    @classmethod
    def of(cls, crawler: Crawler) -> Self:
        network: Self = _networks[crawler]
        return network

    async def in_turn(
        self, host: Host, fetch: Fetch, transfer: Callable[[], Awaitable[Result]], probe: Callable[[], Awaitable[None]]
    ) -> Result:
        """Run `transfer` once politeness allows. Raises `Stopped` as soon as the run stops."""
        task = asyncio.current_task()
        if self.is_stopped or task is None:
            raise Stopped
        self._under_way.add(task)
        try:
            if (wait := fetch.not_before - monotonic()) > 0:
                await asyncio.sleep(wait)
            await host.acquire()
            try:
                if host.outage.silences >= SUSPICIOUS:
                    await host.outage.check(probe, self._waits_between_probes(host))
                await self._keep_distance(host, fetch)
                return await transfer()
            finally:
                host.release()
        except asyncio.CancelledError:
            if not self.is_stopped:
                raise
            task.uncancel()
            raise Stopped from None
        finally:
            self._under_way.discard(task)

    def stop(self) -> None:
        """Cut off every download. Large ones continue in the next run."""
        self.is_stopped = True
        while self._under_way:
            self._under_way.pop().cancel()

    async def begin_session(self) -> None:
        """Outdate the crawl's requests, and let those under way end: their replies may renew a form's token."""
        self.session_number += 1
        if self._under_way:
            await asyncio.wait(self._under_way, timeout=LONGEST_DRAIN)

    def is_outdated(self, fetch: Fetch) -> bool:
        return fetch.session_number not in (None, self.session_number)

    def _waits_between_probes(self, host: Host) -> list[float]:
        least = max(self.job.network.delay, host.crawl_delay)
        return [max(least, wait_before(retry)) for retry in range(self.job.network.retries)]

    async def _keep_distance(self, host: Host, fetch: Fetch) -> None:
        while (wait := max(host.ready_at, self._ready_at) - (now := monotonic())) > 0:  # noqa: ASYNC110
            await asyncio.sleep(wait)
        if self.is_outdated(fetch):
            raise Outdated
        host.ready_at = now + max(host.crawl_delay, host.throttle.gap, self.job.network.delay)
        self._ready_at = now + self.job.network.delay
