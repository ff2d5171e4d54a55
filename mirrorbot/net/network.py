"""What the handler, the middlewares and the scheduler of one site's crawl share."""

import asyncio
from collections.abc import Awaitable, Callable
from time import monotonic
from typing import Any, Self, TypeVar
from weakref import WeakKeyDictionary

from scrapy.crawler import Crawler

from mirrorbot.job import Job
from mirrorbot.net.fetch import Stopped
from mirrorbot.net.pacing import Host, Pacing
from mirrorbot.policy.addresses import AddressGuard

Result = TypeVar("Result")

_networks: WeakKeyDictionary[Crawler, Any] = WeakKeyDictionary()


class Network:
    def __init__(self, job: Job, pacing: Pacing | None = None) -> None:
        self.job = job
        self.pacing = pacing or Pacing(job.network.connections, job.network.bandwidth)
        self.guard = AddressGuard(job)
        self.example_server: str | None = None
        self.received = 0  # bytes
        self.is_stopped = False
        self._ready_at = 0.0
        self._under_way: set[asyncio.Task[Any]] = set()

    def attach(self, crawler: Crawler) -> None:
        _networks[crawler] = self

    @classmethod
    def of(cls, crawler: Crawler) -> Self:
        network: Self = _networks[crawler]
        return network

    async def in_turn(self, host: Host, not_before: float, transfer: Callable[[], Awaitable[Result]]) -> Result:
        """Run `transfer` once politeness allows. Raises `Stopped` as soon as the run stops."""
        task = asyncio.current_task()
        if self.is_stopped or task is None:
            raise Stopped
        self._under_way.add(task)
        try:
            if (wait := not_before - monotonic()) > 0:
                await asyncio.sleep(wait)
            await host.acquire()
            try:
                await self._keep_distance(host)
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

    async def _keep_distance(self, host: Host) -> None:
        while (wait := max(host.ready_at, self._ready_at) - (now := monotonic())) > 0:  # noqa: ASYNC110
            await asyncio.sleep(wait)
        host.ready_at = now + max(host.crawl_delay, host.throttle.gap)
        self._ready_at = now + self.job.network.delay
