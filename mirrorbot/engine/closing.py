"""Hearing that a crawl is about to close. Scrapy tells only once it has waited for every download."""

import asyncio
from collections.abc import Awaitable, Callable
from typing import Any

from scrapy.core.engine import ExecutionEngine

from mirrorbot.crawl.summary import INTERRUPTION

_SHUTDOWN = "shutdown"


def before_closing(engine: ExecutionEngine, wind_down: Callable[[str, bool], Awaitable[None]]) -> None:
    """If `engine` is closed before its work is done, await `wind_down(cause, is_error)` first."""
    close = engine.close_spider_async
    first_close = asyncio.Lock()

    async def close_in_order(*, reason: str = "cancelled", **options: Any) -> None:
        if first_close.locked() and reason != _SHUTDOWN:
            return
        # The process ends when a shutdown returns, so that has to wait for the finishing steps.
        async with first_close:
            if engine.running and not (reason == "finished" and engine.spider_is_idle()):
                await wind_down(INTERRUPTION if reason == _SHUTDOWN else reason, options.get("error", False))
            await close(reason=reason, **options)

    engine.close_spider_async = close_in_order  # type: ignore[method-assign]
