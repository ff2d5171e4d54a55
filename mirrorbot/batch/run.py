"""The run of a batch: its list, its sites, and the overview and archive that cover them."""

import asyncio
import logging
import shutil
from pathlib import Path
from time import monotonic
from typing import TYPE_CHECKING
from urllib.parse import quote

from msgspec.structs import replace
from scrapy.exceptions import IgnoreRequest

from mirrorbot.batch.crawlers import SiteCrawlers
from mirrorbot.batch.ledger import Ledger
from mirrorbot.batch.overview import write_overview
from mirrorbot.batch.pool import Pool
from mirrorbot.batch.results import SiteResult, summarize
from mirrorbot.batch.site_list import sites_in_reply, unreachable
from mirrorbot.console.progress import Counts
from mirrorbot.crawl.summary import INTERRUPTION
from mirrorbot.crawl.worker import Worker
from mirrorbot.engine.closing import before_closing
from mirrorbot.engine.wiring import wire_transport
from mirrorbot.errors import JobError, MirrorError
from mirrorbot.job import Job
from mirrorbot.job.batch import MAX_BATCH_BYTES, BatchSite, parse_batch, read_batch_file
from mirrorbot.net.fetch import Fetch
from mirrorbot.net.network import Network
from mirrorbot.outcome import Outcome, Status
from mirrorbot.store.database import STORAGE_ERRORS, explain
from mirrorbot.store.mirror import CATALOG, Mirror
from mirrorbot.store.names import BATCH_LEDGER, STATE_FOLDER
from mirrorbot.wording import counted

if TYPE_CHECKING:
    from mirrorbot.spiders import MirrorSpider

logger = logging.getLogger("mirrorbot")


class BatchRun:
    def __init__(self, spider: "MirrorSpider", job: Job, worker: Worker) -> None:
        """With `spider._sites` it runs a dispatch's part, beside others, and leaves the whole to the dispatch."""
        self._spider = spider
        self._job = job
        self._worker = worker
        self._began = monotonic()
        self._is_part = bool(spider._sites)
        self._list_url = job.batch if job.batch and "://" in job.batch else None
        self._network = Network(replace(job, start=(self._list_url,) if self._list_url else ()))
        self._network.attach(spider.crawler)
        self._ledger: Ledger | None = None
        self._pool: Pool | None = None
        self._copying: asyncio.Task[None] | None = None
        self._error: MirrorError | None = None
        self._stopped_by = ""
        self._results: dict[str, SiteResult] = {}
        self._downloaded: dict[str, SiteResult] = {}  # for later steps alone: how each site's download had ended
        spider._hooks()  # Refuses a hook of the wrong form once, not for every site.
        wire_transport(spider.settings, job)

    @property
    def results(self) -> list[SiteResult]:
        return list(self._results.values())

    def open(self) -> None:
        before_closing(self._spider.crawler.engine, self._wind_down)

    async def begin(self) -> None:
        self._copying = asyncio.create_task(self._copy_all())
        await asyncio.shield(self._copying)

    def stop(self, cause: str) -> None:
        self._stopped_by = cause
        self._network.stop()
        if self._pool:
            self._pool.stop(cause)

    async def finish(self) -> Outcome:
        output = str(self._job.output.absolute())
        if not self._results:
            status = Status.BAD_JOB if isinstance(self._error, JobError) else Status.FAILED
            outcome = Outcome(status, str(self._error or "Stopped before any site began."), output)
        else:
            outcome = summarize(self.results, monotonic() - self._began, output)
            if self._stopped_by not in ("", INTERRUPTION) and not any(result.status for result in self.results):
                outcome.status = Status.DONE  # A limit was reached.
            if self._error:
                outcome.status, outcome.headline = Status.FAILED, str(self._error)
            if not self._is_part:
                await asyncio.to_thread(self._write_outputs, outcome)
        if self._ledger:
            self._ledger.close()
            if self._job.update.state == "memory":
                for folder in ("", *self._results):
                    shutil.rmtree(self._job.output / folder / STATE_FOLDER, ignore_errors=True)
        return outcome

    def counts(self) -> Counts:
        return self._pool.counts() if self._pool else Counts(0, 0, 0, 0)

    async def _wind_down(self, cause: str, is_error: bool) -> None:
        """The sites end first, while the pipelines still take their items."""
        if is_error:
            self._error = MirrorError(f"The spider was closed: {cause}.")
        self.stop(cause)
        if self._copying:
            await asyncio.wait([self._copying])

    async def _copy_all(self) -> None:
        try:
            sites = await self._sites_to_copy()
            crawlers = SiteCrawlers(self._spider, self._job, self._worker)
            # A list from a public server is no more trusted with the private network than that server's pages are.
            guard = self._network.guard if self._list_url else None
            self._pool = Pool(self._job_of_sites(), crawlers, self._network.pacing, guard)
            if not self._stopped_by:
                await self._pool.run(sites, self._note)
        except MirrorError as error:
            self._error = error
        except STORAGE_ERRORS as error:
            self._error = explain(error, self._job.output)

    async def _sites_to_copy(self) -> list[BatchSite]:
        job, output = self._job, self._job.output
        if self._is_part:
            sites = parse_batch(self._spider._sites.encode(), "the dispatched sites")
            self._results = {site.id: SiteResult(site.id, site.url) for site in sites}
            return sites
        listed = await self._read_list(job.batch) if job.batch else []
        if (output / CATALOG).exists():
            raise MirrorError(f"{output} holds the copy of one site, and this job is a batch. Choose another output.")
        if job.update.state == "memory" and output.is_dir() and any(output.iterdir()):
            raise MirrorError(f"update.state: memory needs an empty output, and {output} is not empty.")
        if "download" not in job.steps and not (output / BATCH_LEDGER).is_file():
            raise MirrorError(f"{output} holds no batch: there is no {BATCH_LEDGER} in it.")
        self._ledger = ledger = Ledger(output / BATCH_LEDGER)
        listed = listed or [BatchSite(result.id, result.url) for result in ledger.results.values()]
        if "download" not in job.steps:
            return self._sites_with_copies(listed, ledger)
        sites = ledger.open_round(listed, job, self._spider.name)
        self._results = ledger.results
        if len(sites) < len(listed):
            logger.info("Continuing the last run, which finished %s.", counted(len(listed) - len(sites), "site"))
        return sites

    def _sites_with_copies(self, listed: list[BatchSite], ledger: Ledger) -> list[BatchSite]:
        """Later steps leave the ledger alone, so that a dead site stays failed and a stopped round can continue."""
        self._downloaded = {site.id: ledger.results.get(site.id, SiteResult(site.id, site.url)) for site in listed}
        self._results = {
            result.id: SiteResult(result.id, result.url)
            for result in self._downloaded.values()
            if (result.files or result.status is None) and self._has_catalog(result)
        }
        if not self._results:
            raise MirrorError(f"No site of the batch in {self._job.output} has a copy yet. Run the download step.")
        return [site for site in listed if site.id in self._results]

    def _has_catalog(self, result: SiteResult) -> bool:
        return (self._job.output / result.id / CATALOG).is_file()

    async def _read_list(self, place: str) -> list[BatchSite]:
        if not self._list_url:
            return read_batch_file(Path(place))
        request = Fetch(keep_at_most=MAX_BATCH_BYTES + 1).request(place)
        try:
            response = await self._spider.crawler.engine.download_async(request)
        except IgnoreRequest as error:
            raise unreachable(place, str(error) or "the run was stopped") from None
        return sites_in_reply(place, response.status, response.body)

    def _job_of_sites(self) -> Job:
        job = self._job
        if self._is_part or "archive" not in job.steps:
            return job
        # The batch's archive takes its manifests from the sites' catalogs, so those must last until then.
        update = replace(job.update, state="keep") if job.update.state == "memory" else job.update
        return replace(job, steps=tuple(step for step in job.steps if step != "archive"), update=update)

    def _note(self, result: SiteResult) -> None:
        self._results[result.id] = result
        try:
            if self._ledger and not self._downloaded:
                self._ledger.note(result)
        except OSError as error:
            self._error = explain(error, self._job.output)
            self.stop(INTERRUPTION)
        if result.status is not None:
            logger.info("%s: %s. %s", result.id, counted(result.files, "file"), result.headline)

    def _base_url(self, site_id: str) -> str | None:
        """The job's, or else the one that this site remembers from an earlier run."""
        with Mirror.reading(self._job.output / site_id) as mirror:
            remembered = mirror.catalog.profile().base_url
        return self._job.files.base_url or (remembered and remembered.removesuffix(f"{quote(site_id)}/"))

    def _write_outputs(self, outcome: Outcome) -> None:
        job = self._job
        troubled = {id: result for id, result in self._downloaded.items() if result.status != Status.DONE}
        results = list((self._downloaded | self._results | troubled).values())
        try:
            overview = write_overview(job.output, results, job.files.index_name)
            if "archive" in job.steps and outcome.files and self._stopped_by != INTERRUPTION and not self._error:
                from mirrorbot.outputs.archive import write_archive

                copied = [result.id for result in results if self._has_catalog(result)]
                outcome.archive = str(write_archive(job.output, self._base_url(copied[0]), copied))
                outcome.lines.append(f"Archive: {outcome.archive}")
        except (MirrorError, *STORAGE_ERRORS) as error:
            outcome.status = Status.FAILED
            outcome.headline = str(error if isinstance(error, MirrorError) else explain(error, job.output))
        else:
            outcome.headline += f" Open {overview}"
