"""Giving a fetched file its name and its place in the mirror."""

import os

from scrapy.http import BodyFileResponse, Response

from mirrorbot.crawl.hooks import Hooks
from mirrorbot.job import Job
from mirrorbot.policy.urls import authority_of, folder_of
from mirrorbot.store.extensions import missing_extension
from mirrorbot.store.memory import Pass
from mirrorbot.store.mirror import Mirror
from mirrorbot.store.naming import Naming, Resource, safe_path
from mirrorbot.store.records import SavedFile, State
from mirrorbot.store.staging import digest_of, set_modified, write_staged


class Saver:
    def __init__(self, job: Job, mirror: Mirror, current: Pass, hooks: Hooks) -> None:
        self._job = job
        self._mirror = mirror
        self._catalog = mirror.catalog
        self._pass = current
        self._file_path = hooks.file_path

    def state_of(self, file: SavedFile, known: SavedFile | None) -> State:
        """What saving `file` would be, given what the catalog has under its id."""
        if known is None or not self._is_intact(known):
            return State.NEW
        return State.UNCHANGED if (known.digest, known.syntax) == (file.digest, file.syntax) else State.CHANGED

    def wanted_path(self, url: str, file: SavedFile) -> str:
        resource = Resource(url, file.mime, file.syntax, self._catalog.variant(file.id))
        options = self._job.files
        default = Naming(options.index_name, options.dynamic_extension, self._root_hosts()).default_path(resource)
        if self._file_path and (chosen := self._file_path(resource, default) or default) != default:
            chosen = safe_path(str(chosen))
            return chosen + missing_extension(chosen, file.mime, file.syntax)
        return default

    def twin_of(self, url: str, file: SavedFile, wanted: str) -> int | None:
        """The id of the same page under another URL of the same folder, such as /docs/ for /docs/index.html."""
        other = self._catalog.files.get(self._mirror.names.owner_of(wanted) or 0)
        if other is None or (other.path, other.digest) != (wanted, file.digest) or self._catalog.redirect(other.id):
            return None
        return other.id if _folder(self._catalog.url(other.id)) == _folder(url) else None

    def save(self, url: str, file: SavedFile, known: SavedFile | None, wanted: str, response: Response) -> None:
        """Record `file`, and stage it unless it is a document, which the localizer writes."""
        if known and not missing_extension(known.path, file.mime, file.syntax):
            file.path, file.disk_size, file.disk_digest = known.path, known.disk_size, known.disk_digest
        elif known and known.path == wanted:
            file.path = known.path
        else:
            file.path = self._mirror.names.reserve(wanted, file.id, url + self._catalog.variant(file.id))
            if known and known.path != file.path:
                self._mirror.delete(known)
        if file.syntax is None:
            staged = self._mirror.staging.new_path(file.id)
            if isinstance(response, BodyFileResponse):
                os.replace(response.body_file, staged)
                set_modified(staged, file.modified)
            else:
                write_staged(staged, response.body, file.modified)
            self._mirror.staging.land_later(staged, file.path)
            file.disk_size, file.disk_digest = file.size, file.digest
            if known:
                self._catalog.drop(file.id, "original", "links")
        self._catalog.files.put(file)

    def _is_intact(self, known: SavedFile) -> bool:
        if known.disk_size is None:
            return True
        is_thorough = self._job.update.state == "fresh"
        return self._mirror.holds(known) and (
            not is_thorough or digest_of(self._mirror.root / known.path) == known.disk_digest
        )

    def _root_hosts(self) -> frozenset[str]:
        if self._job.files.layout != "site":
            return frozenset()
        urls = [self._job.start[0]]
        urls += (destination for source, destination in self._pass.start_redirects if source in urls)
        hosts = set(map(authority_of, urls))
        if self._job.scope.merge_www:
            hosts = {prefix + host.removeprefix("www.") for host in hosts for prefix in ("", "www.")}
        return frozenset(hosts)


def _folder(url: str) -> str:
    return folder_of(url.partition("?")[0]).partition(":")[2]
