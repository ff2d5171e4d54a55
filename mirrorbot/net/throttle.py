"""How hard one host may be asked, learned from its replies. Pure arithmetic: the caller tells the time."""

FIRST_CONNECTIONS = 6
MOST_CONNECTIONS = 16
FEWEST_FOR_SLOWNESS = 2  # a host that is slow without refusing keeps this many
SHORTEST_WINDOW = 8  # replies that are judged together
CAUTIOUS_STEP = 0.5  # seconds between two steps up, once the host has shown strain
JITTER = 0.03  # seconds of latency that mean nothing
FIRST_GAP = 0.05
# The longest gaps, by how sure it is that the rate is to blame. Some URLs are unavailable however gently one asks.
GAP_FOR_FAILURES = 0.1
GAP_FOR_OVERLOAD = 1.0  # once a retry has succeeded
GAP_FOR_RATE_LIMIT = 3.0
SHORT_GAP = 0.2


class Throttle:
    def __init__(self, fixed_connections: int | None) -> None:
        self.connections = fixed_connections or FIRST_CONNECTIONS
        self.gap = 0.0  # least time between two requests, once fewer connections cannot help
        self._is_fixed = fixed_connections is not None
        self._has_strained = self._was_slow = False
        self._changed_at = self._backed_off_at = float("-inf")
        self._quickest = self._usual = float("inf")
        self.has_cured = False  # whether a retry has succeeded
        self._since_refusal = 0
        self._window: list[tuple[float, float]] = []

    @property
    def is_overloaded(self) -> bool:
        """Whether the host keeps refusing requests that succeed later, as a rate limit does."""
        return self.has_cured and self.gap >= SHORT_GAP

    def answered(self, started: float, now: float, *, stalled: float, had_queue: bool) -> None:
        """Note a reply's headers, which we may have been up to `stalled` seconds too busy to see.

        More connections are only tried while requests wait for one.
        """
        self._since_refusal += 1
        self.gap = self.gap * (0.8 if self.gap > 1 else 0.95) if self.gap > FIRST_GAP / 10 else 0.0
        if self._is_fixed or started < self._backed_off_at:
            return
        # The server's own time lies between these. It is only called slow if its least is far above an earlier most.
        most = now - started
        least = most - stalled
        self._quickest = min(self._quickest, most)
        if had_queue and not self._has_strained and least < 1.5 * self._quickest + JITTER:
            self._grow(now)
        self._window.append((least, most))
        if len(self._window) >= max(self.connections, SHORTEST_WINDOW):
            # An overloaded server delays nearly every reply; a few heavy pages or a hiccup delay only some.
            least, most = (sorted(times)[len(times) // 4] for times in zip(*self._window, strict=True))
            self._window.clear()
            self._judge(least, most, now, had_queue)

    def refused(self, started: float, now: float, *, is_rate_limit: bool) -> None:
        """Note a 429, a 503 or a time-out. Requests that were already under way tell nothing new."""
        if started < self._backed_off_at:
            return
        if self._is_fixed or self.connections == 1:
            self._widen(
                GAP_FOR_RATE_LIMIT if is_rate_limit else GAP_FOR_OVERLOAD if self.has_cured else GAP_FOR_FAILURES
            )
        self._since_refusal = 0
        self._back_off(self.connections if self._is_fixed else max(1, self.connections // 2), now)

    def _widen(self, longest: float) -> None:
        """Refusals that are far between may come at any rate. The longer the gap, the denser they must be."""
        factor, most_between = (2, 5) if self.gap < SHORT_GAP else (1.4, 2)
        if self._since_refusal <= most_between:
            self.gap = max(self.gap, min(max(self.gap * factor, FIRST_GAP), longest))

    def _judge(self, least: float, most: float, now: float, had_queue: bool) -> None:
        # Slowness that outlasts backing off comes from the pages, not from our load.
        self._usual = most if self.connections <= FEWEST_FOR_SLOWNESS else min(self._usual, most)
        is_slow = least > 2 * self._usual + JITTER
        may_step = not self._has_strained or now - self._changed_at >= CAUTIOUS_STEP
        if is_slow and self._was_slow:
            self._back_off(max(FEWEST_FOR_SLOWNESS, self.connections * 3 // 4), now)
        elif had_queue and may_step and not self.gap and least < 1.5 * self._usual + JITTER:
            self._grow(now)
        self._was_slow = is_slow

    def _grow(self, now: float) -> None:
        self.connections = min(self.connections + 1, MOST_CONNECTIONS)
        self._changed_at = now

    def _back_off(self, connections: int, now: float) -> None:
        self.connections = connections
        self._has_strained = True
        self._changed_at = self._backed_off_at = now
        self._window.clear()
