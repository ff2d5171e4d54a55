"""The first Ctrl-C stops cleanly and at once; the second exits. Scrapy alone would wait for every download."""

import asyncio
import logging
import os
import signal
import threading
from collections.abc import Callable
from types import FrameType

logger = logging.getLogger("mirrorbot")

SIGNALS = (signal.SIGINT, signal.SIGTERM)


def on_interrupt(stop: Callable[[], None]) -> None:
    """Call `stop` as well as Scrapy's handler. A program that handles signals itself is left alone."""
    scrapys = signal.getsignal(signal.SIGINT)
    is_ours_to_take = getattr(scrapys, "__module__", "") in ("scrapy.crawler", __name__)
    if not (callable(scrapys) and is_ours_to_take and threading.current_thread() is threading.main_thread()):
        return
    loop = asyncio.get_running_loop()

    def first(number: int, frame: FrameType | None) -> None:
        loop.call_soon_threadsafe(logger.info, "Stopping, to leave a usable copy. Press Ctrl-C again to exit at once.")
        loop.call_soon_threadsafe(stop)
        scrapys(number, frame)
        _handle_with(_exit)

    _handle_with(first)


def _exit(number: int, frame: FrameType | None) -> None:
    os.write(2, b"\nInterrupted. Run the job again to continue.\n")
    os._exit(128 + number)


def _handle_with(handler: Callable[[int, FrameType | None], None]) -> None:
    for number in SIGNALS:
        signal.signal(number, handler)
