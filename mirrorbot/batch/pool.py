"""Running sites side by side, a bounded number at a time."""

import asyncio
from collections import deque
from collections.abc import Callable, Iterable
from contextlib import suppress
from urllib.parse import quote

from msgspec.structs import replace

from mirrorbot.batch.crawlers import SiteCrawlers
from mirrorbot.batch.results import SiteResult
from mirrorbot.console.logs import scrubbed
from mirrorbot.console.progress import Counts
from mirrorbot.engine.site_run import SiteRun
from mirrorbot.errors import MirrorError
from mirrorbot.job import Job
from mirrorbot.job.batch import BatchSite
from mirrorbot.net.network import Network
from mirrorbot.net.pacing import Pacing
from mirrorbot.outcome import Outcome, Status
from mirrorbot.policy.addresses import AddressGuard
from mirrorbot.policy.urls import authority_of

FILES_FOR_A_SITE = 200  # its connections, its catalog and its large downloads


class Pool:
    def __init__(self, job: Job, crawlers: SiteCrawlers, pacing: Pacing, guard: AddressGuard | None) -> None:
        """`job` is what every site runs. `guard`, if given, replaces each site's own."""
        self._job = job
        self._crawlers = crawlers
        self._pacing = pacing
        self._guard = guard
        self._waiting: deque[BatchSite] = deque()
        self._running: set[SiteRun] = set()
        self._stopped_by = ""
        self._ended = Counts(0, 0, 0, 0)
        self._sites = 0

    async def run(self, sites: list[BatchSite], note: Callable[[SiteResult], None]) -> None:
        self._sites = len(sites)
        self._waiting.extend(_hosts_in_turn(sites))
        width = min(self._job.network.parallel_sites, len(sites))
        _allow_open_files(FILES_FOR_A_SITE * (width + 1))
        await asyncio.gather(*(self._take_sites(note) for _ in range(width)))

    def stop(self, cause: str) -> None:
        self._stopped_by = cause
        for site_run in self._running:
            site_run.stop(cause)

    def counts(self) -> Counts:
        ended = self._sites - len(self._waiting) - len(self._running)
        total = _sum([self._ended, *(site_run.counts() for site_run in self._running)])
        return total._replace(doing=f"{ended:,} of {self._sites:,} sites")

    async def _take_sites(self, note: Callable[[SiteResult], None]) -> None:
        while self._waiting and not self._stopped_by:
            note(await self._copy(self._waiting.popleft()))
            await asyncio.sleep(0)

    async def _copy(self, site: BatchSite) -> SiteResult:
        network = Network(self._job_for(site), self._pacing)
        network.guard = self._guard or network.guard
        try:
            crawler, site_run = self._crawlers.create(network, f"{site.id}/")
        except MirrorError as error:
            return SiteResult.of(site, Outcome(Status.FAILED, str(error), str(network.job.output.absolute())))
        except UnicodeEncodeError:
            return SiteResult.of(site, Outcome(Status.FAILED, "Its id cannot name a folder here: use a UTF-8 locale."))
        self._running.add(site_run)
        outcome = await self._crawlers.run(crawler, site_run)
        self._running.remove(site_run)
        self._ended = _sum([self._ended, site_run.counts()._replace(queued=0)])
        outcome.headline = scrubbed(outcome.headline)
        is_cut_off = bool(self._stopped_by) and not site_run.site.current_pass.is_finished
        return SiteResult.of(site, outcome, is_cut_off=is_cut_off)

    def _job_for(self, site: BatchSite) -> Job:
        job = self._job
        files = replace(job.files, base_url=job.files.base_url and f"{job.files.base_url}{quote(site.id)}/")
        return replace(job, start=(site.url,), batch=None, output=job.output / site.id, files=files)


def _hosts_in_turn(sites: list[BatchSite]) -> Iterable[BatchSite]:
    """Sites of one host share its connections, so that running them together would leave the pool waiting."""
    by_host: dict[str, list[BatchSite]] = {}
    for site in sites:
        by_host.setdefault(authority_of(site.url), []).append(site)
    turns = {site: turn for group in by_host.values() for turn, site in enumerate(group)}
    return sorted(sites, key=turns.__getitem__)


def _sum(counts: list[Counts]) -> Counts:
    saved, queued, failed, received = (sum(column) for column in zip(*(each[:4] for each in counts), strict=True))
    return Counts(saved, queued, failed, received)


def _allow_open_files(wanted: int) -> None:
    with suppress(ImportError, ValueError, OSError):
        import resource

        soft, hard = resource.getrlimit(resource.RLIMIT_NOFILE)
        if 0 < soft < wanted:
            resource.setrlimit(resource.RLIMIT_NOFILE, (min(wanted, hard) if hard > 0 else wanted, hard))
