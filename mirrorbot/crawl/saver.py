"""Giving a fetched file its place in the mirror."""

import os
from time import time

from scrapy.http import BodyFileResponse, Response

from mirrorbot.crawl.hooks import Hooks
from mirrorbot.crawl.namer import Namer
from mirrorbot.job import Job
from mirrorbot.store.extensions import missing_extension
from mirrorbot.store.memory import Pass
from mirrorbot.store.mirror import Mirror
from mirrorbot.store.records import SavedFile, State
from mirrorbot.store.staging import flush, set_modified, write_staged


class Saver:
    def __init__(self, job: Job, mirror: Mirror, current: Pass, hooks: Hooks) -> None:
        self.mirror = mirror
        self.namer = Namer(job, mirror, current, hooks)
        self.is_fresh = job.update.state == "fresh"
        self._catalog = mirror.catalog

    def state_of(self, file: SavedFile, known: SavedFile | None) -> State:
        """What saving `file` in place of `known` would be."""
        if known is None or not self.mirror.has(known, thorough=self.is_fresh):
            return State.NEW
        return State.UNCHANGED if (known.digest, known.syntax) == (file.digest, file.syntax) else State.CHANGED

    def keep(self, file: SavedFile, known: SavedFile) -> None:
        """Record the new validators of a file whose content is as it was."""
        file.path, file.disk_size, file.disk_digest = known.path, known.disk_size, known.disk_digest
        file.written_for = known.written_for
        self._catalog.files.put(file)

    def save(self, file: SavedFile, known: SavedFile | None, wanted: str, response: Response) -> None:
        """Record `file`, and stage it unless it is a document, which the localizer writes."""
        if known and known.path != wanted and missing_extension(known.path, file.mime, file.syntax):
            known = self._set_aside(known, wanted)
        if known:
            if not self.mirror.has(known, thorough=self.is_fresh):
                self.mirror.rescue(known)
            file.path, file.disk_size, file.disk_digest = known.path, known.disk_size, known.disk_digest
        else:
            file.path = self.namer.reserve(wanted, file.id)
        if file.syntax is None:
            staged = self._stage(file, response)
            if known:
                flush(staged)  # Or a power cut could lose both versions. A document has its original.
                self._catalog.drop(file.id, "original", "links")
        self._catalog.files.put(file)

    def _stage(self, file: SavedFile, response: Response) -> str:
        staged = self.mirror.staging.new_path(file.id)
        if isinstance(response, BodyFileResponse):
            os.replace(response.body_file, staged)
            set_modified(staged, file.modified)
        else:
            write_staged(staged, response.body, file.modified)
        self.mirror.staging.land_later(staged, file.path)
        file.disk_size, file.disk_digest, file.checked = file.size, file.digest, time()
        return staged

    def _set_aside(self, known: SavedFile, wanted: str) -> SavedFile | None:
        """Keep the file of a URL whose new type needs another name, as a variant that nothing links to.

        Returns the file that was set aside earlier at `wanted`, if the type has changed back.
        """
        id, url, variant = known.id, self._catalog.url(known.id), self._catalog.variant(known.id)
        self.mirror.hand_over(known, self._catalog.intern(url, f"{variant}was {known.path}"))
        former = self._catalog.files.get(self._catalog.find(url, f"{variant}was {wanted}") or 0)
        return former and self.mirror.hand_over(former, id)
