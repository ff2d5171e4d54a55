"""What becomes of each reply.

All that one reply changes in the catalog is written with no `await` in between, so a commit never holds half of it.
"""

from collections.abc import Callable
from time import time

from scrapy.http import Response

from mirrorbot.crawl.arrival import Arrival
from mirrorbot.crawl.budget import Budget
from mirrorbot.crawl.documents import Reading
from mirrorbot.crawl.frontier import Frontier
from mirrorbot.crawl.judge import Judge
from mirrorbot.crawl.localizer import Localizer
from mirrorbot.crawl.numbering import Numbering
from mirrorbot.crawl.reader import Reader
from mirrorbot.crawl.redirects import Redirects
from mirrorbot.crawl.saver import Saver
from mirrorbot.crawl.stand_ins import StandIns
from mirrorbot.crawl.twins import TWIN, Twins
from mirrorbot.crawl.verdicts import GONE, Verdict, verdict_on_reply, verdict_on_stray_page
from mirrorbot.links import Kind
from mirrorbot.net.fetch import Fetch, Stopped
from mirrorbot.net.replies import redirect_target
from mirrorbot.policy.refusal import Refusal
from mirrorbot.store.catalog import Catalog, Redirect
from mirrorbot.store.records import SavedFile, State, Visit


class Recorder:
    def __init__(
        self,
        catalog: Catalog,
        numbering: Numbering,
        frontier: Frontier,
        reader: Reader,
        judge: Judge,
        saver: Saver,
        localizer: Localizer,
        budget: Budget,
        stop: Callable[[str], None],
    ) -> None:
        self._catalog = catalog
        self._frontier = frontier
        self._reader = reader
        self._judge = judge
        self._saver = saver
        self._localizer = localizer
        self._budget = budget
        self._stop = stop
        self._redirects = Redirects(catalog, numbering, frontier, reader)
        self._twins = Twins(saver.mirror)
        self._stand_ins = StandIns(saver.mirror)

    async def record(self, visit: Visit, fetch: Fetch, response: Response) -> SavedFile | None:
        """Returns the URL's file if it is now up to date."""
        visit.status = response.status
        if response.status == 304 and fetch.known and fetch.is_conditional:
            return await self._confirm(visit, fetch, fetch.known)
        if target := redirect_target(response):
            self._redirects.record(visit, fetch.url, target)
        elif verdict := verdict_on_reply(response, fetch):
            await self.record_verdict(visit, fetch, verdict)
        else:
            return await self._take_in(Arrival(visit, fetch, response))
        return None

    async def record_verdict(self, visit: Visit, fetch: Fetch, verdict: Verdict) -> None:
        """Record why there is no content. After a failure, the links of an earlier pass are followed."""
        state, reason = verdict
        if visit.kind == Kind.GUESS and state != State.SKIPPED and (fetch.known is None or visit.status in GONE):
            state, reason = State.MISSED, Refusal("", reason.detail)
        if state == State.FAILED and (known := self._catalog.files.get(visit.id)):
            await self._refresh_links(visit, fetch.url, known)
        self._frontier.settle(visit, state, reason, walk=state == State.FAILED)

    async def _take_in(self, new: Arrival) -> SavedFile | None:
        visit, fetch, file = new.visit, new.fetch, new.file
        if verdict := self._verdict_on(new):
            await self.record_verdict(visit, fetch, verdict)
            return None
        if file.is_script:
            file.page_url = (fetch.known and fetch.known.page_url) or self._page_that_loads(visit)
        if file.syntax:
            new.reading, new.links = await self._read(fetch.url, file, new.body)
        wanted = self._saver.namer.wanted_path(fetch.url, file)
        known = self._catalog.file_of(visit.id) if fetch.known else None
        known = known or self._twins.forerunner(fetch.url, file, new.links, wanted)
        if known and (flaw := self._flaw_of(new, known)):
            await self.record_verdict(visit, fetch, (State.FAILED, flaw))
            return None
        return self._place(new, known, wanted)

    def _verdict_on(self, new: Arrival) -> Verdict | None:
        visit, fetch, file = new.visit, new.fetch, new.file
        if file.is_page and (outside := self._frontier.refusal_as_page(visit, fetch.url)):
            return State.SKIPPED, outside
        return verdict_on_stray_page(file, visit, fetch) or self._judge.download(visit, fetch, file, new.body)

    def _flaw_of(self, new: Arrival, known: SavedFile) -> Refusal | None:
        has_end = new.fetch.is_size_declared or (not known.is_page and b"Transfer-Encoding" in new.response.headers)
        return self._stand_ins.flaw_of(new.file, new.body, known, new.visit, has_end=has_end)

    def _place(self, new: Arrival, known: SavedFile | None, wanted: str) -> SavedFile | None:
        """Leave the content out, let it share the file of a twin, or save it."""
        visit, fetch, file = new.visit, new.fetch, new.file
        if unwanted := self._judge.save(visit, fetch, file, new.body):
            self._catalog.drop(visit.id, "redirect")
            self._catalog.put_links(visit.id, new.links, reading="")  # They may not be those of a file saved earlier.
            self._frontier.settle(visit, *unwanted, walk=True)
            return None
        if known and known.id != visit.id and self._twins.is_spoken_for(known):
            if self._twins.are_alike(fetch.url, file, new.links, known):
                self._share(visit, known)
                return None
            known = None
        self._save(new, known, wanted)
        return file

    def _save(self, new: Arrival, known: SavedFile | None, wanted: str) -> None:
        file, id = new.file, new.visit.id
        state = self._saver.state_of(file, known)
        if state != State.UNCHANGED:
            self._spend(file.size)
        self._catalog.drop(id, "redirect")
        known = known and self._twins.take(known, id)
        if known and state == State.UNCHANGED:
            self._saver.keep(file, known)
        else:
            self._saver.save(file, known, wanted, new.response)
        if new.reading:
            self._catalog.put_links(id, new.links, self._reader.manner)
            if state != State.UNCHANGED or self._saver.is_fresh:
                self._catalog.put_original(id, new.reading.packed_body)
                self._localizer.expect(id, new.reading.packed_scan)
        self._frontier.settle(new.visit, state, new.fetch.remark, walk=new.reading is not None)

    async def _confirm(self, visit: Visit, fetch: Fetch, confirmed: SavedFile) -> SavedFile | None:
        """Take in a 304."""
        file = self._catalog.file_of(visit.id)
        if file is None or file.digest != confirmed.digest:
            self._redirects.ask_again(visit)  # A twin has changed the file that the two shared.
            return None
        if verdict := self._judge.download(visit, fetch, file):
            self._frontier.settle(visit, *verdict)
            return None
        if file.id != visit.id and self._twins.is_spoken_for(file):
            self._share(visit, file)
            return None
        self._catalog.drop(visit.id, "redirect")
        file = self._twins.take(file, visit.id)
        with self._twins.confirming(file):
            await self._refresh_links(visit, fetch.url, file)
        if fetch.changed_by is None or fetch.changed_by >= file.checked:
            file.checked = time()
        self._catalog.files.put(file)
        unwanted = self._judge.save(visit, fetch, file)
        self._frontier.settle(visit, *unwanted or (State.UNCHANGED, None), walk=file.syntax is not None)
        return None if unwanted else file

    def _share(self, visit: Visit, file: SavedFile) -> None:
        self._catalog.put_redirect(visit.id, Redirect(file.id, "", is_twin=True))
        self._frontier.settle(visit, State.REDIRECTED, TWIN, walk=True)

    def _page_that_loads(self, script: Visit) -> str | None:
        if script.kind == Kind.PAGE:
            return None
        pages = [step for step in self._catalog.way_to(script) if step.kind in (Kind.PAGE, Kind.FRAME)]
        return self._catalog.url(pages[-1].id if pages else script.id)

    async def _read(self, url: str, file: SavedFile, body: bytes | None) -> tuple[Reading, list[int]]:
        body = self._catalog.original(file.id) if body is None else body
        reading = await self._reader.read(url, file, body)
        file.digest, file.needs_server, file.script_shell = reading.digest, reading.needs_server, reading.script_shell
        return reading, self._reader.links(url, file, body, reading)

    async def _refresh_links(self, visit: Visit, url: str, file: SavedFile) -> None:
        is_newly_loaded = file.is_script and file.page_url is None and visit.kind != Kind.PAGE
        if is_newly_loaded:
            file.page_url = self._page_that_loads(visit)
        if file.syntax and (is_newly_loaded or not self._reader.would_read_alike(file.id)):
            _, links = await self._read(url, file, None)
            self._catalog.put_links(file.id, links, self._reader.manner)

    def _spend(self, size: int) -> None:
        if limit := self._budget.exceeded_by(size):
            self._stop(limit)
            raise Stopped
        self._budget.spend(size)
