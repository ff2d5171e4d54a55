"""Waiting for a turn: at a host, between requests, and for bandwidth."""

import asyncio
from collections import deque
from functools import lru_cache
from time import monotonic, thread_time

from mirrorbot.net.outage import Outage
from mirrorbot.net.throttle import Throttle

FIRST_WAIT = 0.4
LONGEST_WAIT = 30.0


def wait_before(retry: int) -> float:
    """Seconds before a retry, counted from 0."""
    return min(FIRST_WAIT * (1 << min(retry, 16)), LONGEST_WAIT)


def busy_time() -> float:
    """The processor time of this thread, to within 2 ms. Reading it is a system call, and dear on virtual machines."""
    return _thread_time_at(int(monotonic() * 500))


@lru_cache(maxsize=1)
def _thread_time_at(tick: int) -> float:
    return thread_time()


class Host:
    def __init__(self, fixed_connections: int | None) -> None:
        self.throttle = Throttle(fixed_connections)
        self.outage = Outage()
        self.crawl_delay = 0.0
        self.ready_at = 0.0
        self._active = 0
        self._waiting: deque[asyncio.Future[None]] = deque()

    async def acquire(self) -> None:
        if self._active < self.throttle.connections and not self._waiting:
            self._active += 1
            return
        turn = asyncio.get_running_loop().create_future()
        self._waiting.append(turn)
        try:
            await turn
        except asyncio.CancelledError:
            if not turn.cancelled():
                self.release()
            raise

    def release(self) -> None:
        self._active -= 1
        while self._waiting and self._active < self.throttle.connections:
            turn = self._waiting.popleft()
            if not turn.cancelled():
                self._active += 1
                turn.set_result(None)

    def answered(self, started: float, busy_time_then: float) -> None:
        stalled = busy_time() - busy_time_then
        self.throttle.answered(started, monotonic(), stalled=stalled, had_queue=bool(self._waiting))

    def refused(self, started: float, *, is_rate_limit: bool = False) -> None:
        self.throttle.refused(started, monotonic(), is_rate_limit=is_rate_limit)

    def pause(self, seconds: float) -> None:
        self.ready_at = max(self.ready_at, monotonic() + seconds)


class Bandwidth:
    """A budget of bytes a second. Whoever overdraws it waits, and reads nothing meanwhile."""

    BURST = 0.1  # seconds of unused budget that may be saved up

    def __init__(self, rate: int) -> None:
        self._rate = rate
        self._paid_until = 0.0
        self.chunk_size = max(1, min(1 << 16, rate // 50))

    async def spend(self, size: int) -> float:
        """Returns the seconds waited."""
        now = monotonic()
        self._paid_until = max(self._paid_until, now - self.BURST) + size / self._rate
        wait = max(0.0, self._paid_until - now)
        await asyncio.sleep(wait)
        return wait


class Pacing:
    """What all the sites of one job share."""

    def __init__(self, fixed_connections: int | None, bandwidth: int | None) -> None:
        self.bandwidth = Bandwidth(bandwidth) if bandwidth else None
        self._fixed_connections = fixed_connections
        self._hosts: dict[str, Host] = {}

    def host(self, authority: str) -> Host:
        if authority not in self._hosts:
            self._hosts[authority] = Host(self._fixed_connections)
        return self._hosts[authority]
