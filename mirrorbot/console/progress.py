"""A live line on a terminal, and a plain one now and then elsewhere."""

import asyncio
import logging
import sys
from collections import deque
from collections.abc import Callable
from time import monotonic
from typing import NamedTuple

from mirrorbot.wording import duration_text, size_text

logger = logging.getLogger("mirrorbot")

FIRST_DRAWN = 0.4  # seconds; a shorter run is spared the import of rich
REDRAWN = 0.2
FIRST_LOGGED = 5.0
LEAST_OFTEN_LOGGED = 60.0


class Counts(NamedTuple):
    saved: int
    queued: int
    failed: int
    received: int  # bytes
    doing: str = ""


class Progress:
    def __init__(self, counts: Callable[[], Counts]) -> None:
        self._counts = counts
        self._began = monotonic()
        self._recent = deque([(self._began, 0)], maxlen=15)
        self._task: asyncio.Task[None] | None = None

    def start(self) -> None:
        self._task = asyncio.create_task(self._draw() if sys.stderr.isatty() else self._log())

    async def stop(self) -> None:
        if self._task:
            self._task.cancel()
            await asyncio.wait([self._task])

    def _line(self) -> str:
        now, counts = monotonic(), self._counts()
        then, received_then = self._recent[0]
        self._recent.append((now, counts.received))
        rate = size_text((counts.received - received_then) / (now - then))
        return (
            f"{counts.saved:,} saved, {counts.queued:,} queued, {counts.failed:,} failed, "
            f"{size_text(counts.received)} at {rate}/s, {duration_text(now - self._began)}"
        ) + (f", {counts.doing}" if counts.doing else "")

    async def _log(self) -> None:
        wait = FIRST_LOGGED
        while True:
            await asyncio.sleep(wait)
            logger.info("%s", self._line())
            wait = min(wait * 2, LEAST_OFTEN_LOGGED)

    async def _draw(self) -> None:
        await asyncio.sleep(FIRST_DRAWN)
        from rich.console import Console
        from rich.live import Live
        from rich.spinner import Spinner
        from rich.text import Text

        terminal, spinner = sys.stderr, Spinner("dots", style="green")
        handlers = [handler for handler in logging.root.handlers if isinstance(handler, logging.StreamHandler)]
        handlers = [handler for handler in handlers if handler.stream is terminal]
        console = Console(file=terminal)
        with Live(spinner, console=console, auto_refresh=False, transient=True, redirect_stdout=False) as live:
            console.show_cursor()  # A kill would leave it hidden.
            try:
                # Live has put a stand-in for stderr that prints above the display.
                for handler in handlers:
                    handler.setStream(sys.stderr)
                while True:
                    spinner.update(text=Text(self._line()))
                    live.refresh()
                    await asyncio.sleep(REDRAWN)
            finally:
                for handler in handlers:
                    handler.setStream(terminal)
