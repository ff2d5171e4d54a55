"""What becomes of each reply.

All that one reply changes in the catalog is written with no `await` in between, so a commit never holds half of it.
"""

from collections.abc import Callable
from hashlib import sha256
from os.path import getsize
from time import time

from scrapy.http import BodyFileResponse, Response

from mirrorbot.crawl.budget import Budget
from mirrorbot.crawl.documents import Reading
from mirrorbot.crawl.frontier import BARRED, Frontier
from mirrorbot.crawl.hooks import Link
from mirrorbot.crawl.judge import Judge
from mirrorbot.crawl.localizer import Localizer
from mirrorbot.crawl.numbering import Numbering
from mirrorbot.crawl.reader import Reader
from mirrorbot.crawl.saver import Saver
from mirrorbot.crawl.verdicts import GONE, Verdict, verdict_on_reply, verdict_on_stand_in
from mirrorbot.links import Kind, syntax_of
from mirrorbot.net.fetch import Fetch, Stopped
from mirrorbot.net.replies import header, last_modified, redirect_target
from mirrorbot.policy import bounds
from mirrorbot.policy.refusal import Refusal
from mirrorbot.store.catalog import Catalog, Redirect
from mirrorbot.store.records import Bar, SavedFile, State, Visit, mime_of

TOO_MANY_REDIRECTS = Refusal("", f"it redirects more than {bounds.MAX_REDIRECTS} times")
CIRCLE = Refusal("", "it redirects in a circle")
TWIN = Refusal("", "the same page as another URL")
ROUNDS = 2  # Sites set a cookie on a detour and then send the visitor back.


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
        self._numbering = numbering
        self._frontier = frontier
        self._reader = reader
        self._judge = judge
        self._saver = saver
        self._localizer = localizer
        self._budget = budget
        self._stop = stop
        self._rounds: dict[int, int] = {}

    async def record(self, visit: Visit, fetch: Fetch, response: Response) -> SavedFile | None:
        """Returns the URL's file if it is now up to date."""
        visit.status = response.status
        if response.status == 304 and fetch.known and fetch.is_conditional:
            return await self._confirm(visit, fetch, fetch.known)
        if target := redirect_target(response):
            self._redirect(visit, fetch, target)
        elif verdict := verdict_on_reply(response, fetch):
            await self.record_verdict(visit, fetch, verdict)
        else:
            return await self._take_in(visit, fetch, response)
        return None

    async def record_verdict(self, visit: Visit, fetch: Fetch, verdict: Verdict) -> None:
        """Record why there is no content. After a failure, the links of an earlier pass are followed."""
        state, reason = verdict
        if visit.kind == Kind.GUESS and state != State.SKIPPED and (fetch.known is None or visit.status in GONE):
            state, reason = State.MISSED, Refusal("", reason.detail)
        if state == State.FAILED and fetch.known and fetch.known.id == visit.id:
            await self._refresh_links(visit, fetch.url, fetch.known)
        self._frontier.settle(visit, state, reason, walk=state == State.FAILED)

    async def _take_in(self, visit: Visit, fetch: Fetch, response: Response) -> SavedFile | None:
        file, body = self._describe(visit, fetch, response)
        verdict = verdict_on_stand_in(file, visit.kind, fetch) or self._judge.download(visit, fetch, file, body)
        if verdict:
            await self.record_verdict(visit, fetch, verdict)
            return None
        reading, links = await self._read(fetch.url, file, body) if file.syntax else (None, [])
        known = fetch.known if fetch.known and fetch.known.id == visit.id else None
        wanted = self._saver.wanted_path(fetch.url, file)
        unwanted = self._judge.save(visit, fetch, file, body)
        state = self._saver.state_of(file, known)
        if not (known or unwanted) and (twin := self._saver.twin_of(fetch.url, file, wanted)):
            self._catalog.put_redirect(visit.id, Redirect(twin, "", is_twin=True))
            self._frontier.settle(visit, State.REDIRECTED, TWIN, walk=True)
            return None
        if not unwanted and state != State.UNCHANGED:
            self._spend(file.size)
        self._catalog.drop(visit.id, "redirect")
        if unwanted:
            self._catalog.put_links(visit.id, links, reading="")  # They may not be those of a file saved earlier.
            self._frontier.settle(visit, *unwanted, walk=True)
            return None
        if known and state == State.UNCHANGED:
            file.path, file.disk_size, file.disk_digest = known.path, known.disk_size, known.disk_digest
            file.written_for = known.written_for
            self._catalog.files.put(file)
        else:
            self._saver.save(fetch.url, file, known, wanted, response)
        if reading:
            self._catalog.put_links(visit.id, links, self._reader.manner)
            if state != State.UNCHANGED:
                self._catalog.put_original(visit.id, reading.packed_body)
                self._localizer.expect(visit.id, reading.packed_scan)
        self._frontier.settle(visit, state, fetch.remark, walk=reading is not None)
        return file

    async def _confirm(self, visit: Visit, fetch: Fetch, file: SavedFile) -> SavedFile | None:
        if file.id != visit.id:
            self._frontier.settle(visit, State.REDIRECTED, TWIN, walk=True)
            return None
        if verdict := self._judge.download(visit, fetch, file):
            self._frontier.settle(visit, *verdict)
            return None
        await self._refresh_links(visit, fetch.url, file)
        self._catalog.drop(visit.id, "redirect")
        if fetch.changed_by is None or fetch.changed_by >= file.checked:
            file.checked = time()
        self._catalog.files.put(file)
        unwanted = self._judge.save(visit, fetch, file)
        self._frontier.settle(visit, *unwanted or (State.UNCHANGED, None), walk=file.syntax is not None)
        return None if unwanted else file

    def _redirect(self, visit: Visit, fetch: Fetch, target: str) -> None:
        if visit.redirects >= bounds.MAX_REDIRECTS:
            self._frontier.settle(visit, State.FAILED, TOO_MANY_REDIRECTS)
            return
        url, mark, fragment = target.partition("#")
        (id,) = self._numbering.ids_on(self._catalog.variant(visit.id), [url])
        onward = [id, *(redirect.target for redirect in self._redirects_of_this_pass(id))]
        if visit.id in onward:
            self._go_round(visit, id)
            return
        bar = None if visit.is_start else self._reader.bar(Link(url, visit.kind != Kind.PAGE, url, fetch.url))
        if bar in (Bar.ACTION, Bar.HOOK):
            self._frontier.settle(visit, State.SKIPPED, BARRED[bar])
            return
        self._catalog.put_redirect(visit.id, Redirect(id, mark + fragment))
        self._frontier.settle(visit, State.REDIRECTED, walk=True)

    def _go_round(self, visit: Visit, id: int) -> None:
        """`visit` redirects to `id`, which has led to it."""
        rounds = self._rounds[id] = self._rounds.get(id, 0) + 1
        if rounds > ROUNDS:
            self._frontier.settle(visit, State.FAILED if self._catalog.files.get(id) else State.BROKEN, CIRCLE)
            return
        self._catalog.put_redirect(visit.id, Redirect(id, ""))
        self._frontier.settle(visit, State.REDIRECTED)
        self._catalog.drop(id, "redirect")
        self._frontier.requeue(self._frontier.visit(id) or visit)

    def _redirects_of_this_pass(self, id: int) -> list[Redirect]:
        found = []
        for redirect in self._catalog.redirects_from(id):
            if (visit := self._frontier.visit(id)) is None or visit.state != State.REDIRECTED:
                break
            found.append(redirect)
            id = redirect.target
        return found

    def _describe(self, visit: Visit, fetch: Fetch, response: Response) -> tuple[SavedFile, bytes | None]:
        """The facts of a reply, as a file that has no name yet, and its body unless that is on disk."""
        headers, content_type = response.headers, header(response.headers, b"Content-Type")
        if isinstance(response, BodyFileResponse):
            body, syntax, size, digest = None, None, getsize(response.body_file), fetch.digest or b""
        else:
            body, size = response.body, len(response.body)
            syntax = syntax_of(mime_of(content_type), fetch.url, body)
            digest = b"" if syntax else sha256(body).digest()
        etag, modified = header(headers, b"ETag") or None, last_modified(headers)
        file = SavedFile(visit.id, "", content_type, syntax, size, digest, etag, modified, time())
        if file.is_script:
            file.page_url = (fetch.known and fetch.known.page_url) or self._page_that_loads(visit)
        return file, body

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
