"""robots.txt, by RFC 9309, and its Crawl-delay."""

import asyncio
import logging
from collections.abc import Iterable
from time import monotonic

from protego import Protego
from scrapy import Request
from scrapy.crawler import Crawler

from mirrorbot.middlewares.base import MirrorMiddleware
from mirrorbot.net.fetch import Failed, Fetch, Refused, Stopped
from mirrorbot.policy import bounds
from mirrorbot.policy.refusal import Refusal
from mirrorbot.policy.urls import authority_of, origin_of

logger = logging.getLogger(__name__)

DISALLOWED = Refusal("network.robots", "disallowed by robots.txt")
RULES_LAST = 24 * 3600.0  # seconds
FAILURES_LAST = 60.0


class RobotsMiddleware(MirrorMiddleware):
    def __init__(self, crawler: Crawler) -> None:
        super().__init__(crawler)
        self._agent = crawler.settings["ROBOTSTXT_USER_AGENT"] or crawler.settings["USER_AGENT"]
        self._files: dict[str, asyncio.Task[Protego | Exception]] = {}
        self._expiries: dict[str, float] = {}

    async def process_request(self, request: Request) -> None:
        if not self.job.network.robots or not Fetch.of(request).obey_robots or request.meta.get("dont_obey_robotstxt"):
            return
        rules = await self._rules(origin_of(request.url))
        if isinstance(rules, Exception):
            raise rules.with_traceback(None)
        if not rules.can_fetch(request.url, self._agent):
            raise Refused(DISALLOWED)

    async def sitemaps(self, origin: str) -> Iterable[str]:
        rules = await self._rules(origin)
        return () if isinstance(rules, Exception) else rules.sitemaps

    async def _rules(self, origin: str) -> Protego | Exception:
        if self._expiries.get(origin, 0) < monotonic():
            self._expiries[origin] = float("inf")
            self._files[origin] = asyncio.create_task(self._renew(origin))
        loading = self._files[origin]
        return loading.result() if loading.done() else await asyncio.shield(loading)

    async def _renew(self, origin: str) -> Protego | Exception:
        began = monotonic()
        rules = await self._load(origin)
        # Waiting for a host that is down must not take up most of the run.
        lasts = max(FAILURES_LAST, 4 * (monotonic() - began)) if isinstance(rules, Exception) else RULES_LAST
        self._expiries[origin] = monotonic() + lasts
        return rules

    async def _load(self, origin: str) -> Protego | Exception:
        """The rules, or the error to raise for every URL of `origin`."""
        request = Fetch(obey_robots=False, keep_at_most=bounds.MAX_ROBOTS_SIZE).request(f"{origin}/robots.txt")
        try:
            response = await self.crawler.engine.download_async(request)
        except Failed as failure:
            failure.transient = False  # It has had its retries.
            return failure
        except (Refused, Stopped) as error:
            return error
        if response.status >= 500 or response.status == 429:
            return Failed(f"its robots.txt answers {response.status}, which means keep out", key=DISALLOWED.key)
        text = response.body[: bounds.MAX_ROBOTS_SIZE].decode("utf-8-sig", "replace") if response.status < 300 else ""
        rules = Protego.parse(text)
        if self.job.network.robots and (delay := rules.crawl_delay(self._agent)):
            self._slow_down(f"{origin}/", min(delay, bounds.MAX_RETRY_AFTER))
        return rules

    def _slow_down(self, root: str, delay: float) -> None:
        host = self.network.pacing.host(authority_of(root))
        host.crawl_delay = delay
        host.pause(delay)
        logger.info("The robots.txt of %s asks for %g s between requests.", authority_of(root), delay)
