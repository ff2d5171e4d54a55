"""Writing documents with their links pointed at the copy: each as soon as the fate of its targets is known."""

import asyncio
from collections import defaultdict, deque
from collections.abc import Callable, Iterator, Sequence
from hashlib import blake2b
from itertools import filterfalse

from msgspec import msgpack
from msgspec.structs import replace

from mirrorbot import __version__
from mirrorbot.crawl import documents
from mirrorbot.crawl.documents import Rewrite
from mirrorbot.crawl.hooks import Hooks, page_response
from mirrorbot.crawl.numbering import Memo, Numbering
from mirrorbot.crawl.reader import Reader
from mirrorbot.crawl.worker import MOST_CALLS, Worker
from mirrorbot.job import Job
from mirrorbot.links import Style, query_for_scripts
from mirrorbot.outputs.places import is_rewritten, place_of
from mirrorbot.store.memory import Profile
from mirrorbot.store.mirror import Mirror
from mirrorbot.store.records import LINK_BITS, SavedFile, State

AS_SERVED = b"as served"
EARLY_WRITERS = 24


class _Unsettled(Exception):
    """A target is still queued."""

    def __init__(self, id: int) -> None:
        self.id = id


def _own_facts(file: SavedFile) -> int:
    return hash((file.path, file.digest, file.content_type, file.written_for))


class Localizer:
    def __init__(
        self,
        job: Job,
        mirror: Mirror,
        profile: Profile,
        numbering: Numbering,
        reader: Reader,
        worker: Worker,
        hooks: Hooks,
        fail: Callable[[Exception], None],
    ) -> None:
        self._mirror = mirror
        self._catalog = mirror.catalog
        self._profile = profile
        self._numbering = numbering
        self._reader = reader
        self._worker = worker
        self._fail = fail
        self._is_on = "localize" in job.steps
        self._transform = hooks.transform if self._is_on else None
        self._style = Style(job.files.remove_scripts, profile.layout == "site", profile.base_url)
        self._manner = repr((__version__, self._style, profile.ignore_params, bool(self._transform)))
        self._places = Memo(self._find_place)
        self._waiting_for: defaultdict[int, list[int]] = defaultdict(list)
        self._ready: deque[int] = deque()
        self._writers: set[asyncio.Task[None]] = set()
        self._is_final = False
        self._written_early: dict[int, int] = {}  # by id, a hash of the document's own facts at the time
        self._catalog.db.execute("CREATE TEMP TABLE scan (id INTEGER PRIMARY KEY, packed BLOB NOT NULL)")

    def expect(self, id: int, packed_scan: bytes) -> None:
        """Note a new or changed document."""
        self._catalog.db.execute("REPLACE INTO scan VALUES (?, ?)", (id, packed_scan))
        if not self._transform:
            self._ready.append(id)

    def settled(self, id: int) -> None:
        self._ready += self._waiting_for.pop(id, ())
        while len(self._writers) < min(len(self._ready), EARLY_WRITERS):
            self._writers.add(writer := asyncio.create_task(self._write_all(self._ready_files())))
            writer.add_done_callback(self._writers.discard)

    async def pause(self) -> None:
        self._ready.clear()
        await asyncio.gather(*self._writers)

    async def finish(self) -> None:
        """Write each document that is not as it should be, now that nothing more is coming."""
        await self.pause()
        self._is_final = True
        self._profile = self._catalog.profile()
        every = self._catalog.files.each("syntax IS NOT NULL" + ("" if self._is_on else " AND written_for IS NULL"))
        files = self._in_doubt(every)
        # More writers than the worker takes, so that this process does its share.
        await asyncio.gather(*(self._write_all(files) for _ in range(MOST_CALLS + 1)))

    def _in_doubt(self, files: Iterator[SavedFile]) -> Iterator[SavedFile]:
        """Pass over what this run has written for places that turned out to be the final ones."""
        early, self._places = self._places, Memo(self._find_place)
        trusted = {} if early.has_forgotten else self._written_early
        moved = {link for link, place in early.items() if self._places[link] != place} if trusted else set()
        del early
        for file in files:
            if trusted.get(file.id) != _own_facts(file) or (
                moved and not moved.isdisjoint(self._catalog.links(file.id))
            ):
                yield file

    def _ready_files(self) -> Iterator[SavedFile]:
        while self._ready:
            if (file := self._catalog.files.get(self._ready.popleft())) and file.syntax:
                yield file

    async def _write_all(self, files: Iterator[SavedFile]) -> None:
        try:
            for file in files:
                try:
                    await self._bring_up_to_date(file)
                except _Unsettled as target:
                    self._waiting_for[target.id].append(file.id)
        except Exception as error:
            self._fail(error)

    async def _bring_up_to_date(self, file: SavedFile) -> None:
        rewrites = self._is_on and is_rewritten(file, self._profile)
        targets = self._targets(self._catalog.links(file.id)) if rewrites else []
        terms = msgpack.encode((self._manner, file.path, file.content_type, file.page_url, targets))
        written_for = blake2b(file.digest + (terms if rewrites else AS_SERVED), digest_size=12).digest()
        is_there = self._mirror.holds(file)
        if self._is_final and not is_there:
            self._mirror.rescue(file)
        if is_there and written_for == file.written_for and not (self._transform and file.is_page):
            return
        packed_body, rewrite = self._catalog.packed_original(file.id), None
        if rewrites:
            packed_body, packed_scan, targets = await self._scanned(file, packed_body, targets)
            rewrite = Rewrite(packed_scan, place_of(file, self._profile), targets, self._style)
        staged = self._mirror.staging.new_path(file.id)
        on_disk = file.disk_digest if is_there and file.written_for else None
        size, digest = await self._worker.run(
            file.size, documents.write, packed_body, rewrite, staged, file.modified, on_disk
        )
        self._catalog.mark_written(file.id, size, digest, written_for)
        if digest != on_disk:
            self._mirror.staging.land_later(staged, file.path)
        if not (self._is_final or self._places.has_forgotten or file.is_script):
            self._written_early[file.id] = _own_facts(replace(file, written_for=written_for))
        await asyncio.sleep(0)

    async def _scanned(
        self, file: SavedFile, packed_body: bytes, targets: list[str | None]
    ) -> tuple[bytes, bytes, list[str | None]]:
        """The body to rewrite, its scan and the places of that scan's URLs."""
        transform = self._transform if file.is_page else None
        row = self._catalog.db.execute("SELECT packed FROM scan WHERE id = ?", (file.id,)).fetchone()
        if row and not transform and not file.is_script:
            return packed_body, row[0], targets
        url, body = self._catalog.url(file.id), self._catalog.original(file.id)
        if transform:
            body = transform(page_response(url, file.content_type, body))
        reading = await self._reader.read(url, file, body)
        links = [id << LINK_BITS for id in self._numbering.ids_on(url, reading.urls)]
        return reading.packed_body, reading.packed_scan, self._targets(links)

    def _targets(self, links: Sequence[int]) -> list[str | None]:
        # The newest URL tends to be fetched last, so waiting for it first saves looking again and again.
        for link in sorted(filterfalse(self._places.__contains__, links), reverse=True):
            self._places[link]
        return list(map(self._places.__getitem__, links))

    def _find_place(self, link: int) -> str | None:
        id = link >> LINK_BITS
        if not self._is_final:
            for step in (id, *(redirect.target for redirect in self._catalog.redirects_from(id))):
                if self._catalog.visits.count("id = ? AND state = ?", step, State.QUEUED):
                    raise _Unsettled(step)
        if destination := self._catalog.destination(id):
            file, fragment = destination
            query = ""
            if file.is_page and "?" in (url := self._catalog.url(file.id)):
                query = query_for_scripts(url, self._catalog.original(file.id))
            return place_of(file, self._profile) + query + fragment
        if self._style.site:
            from mirrorbot.outputs.old_urls import place_of_stub

            return place_of_stub(self._catalog, self._profile, id)
        return None
