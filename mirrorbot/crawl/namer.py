"""The path that each file asks for, and the last word on it when a pass ends."""

from msgspec.structs import replace

from mirrorbot.crawl.hooks import Hooks
from mirrorbot.job import Job
from mirrorbot.policy.urls import authority_of
from mirrorbot.store.catalog import Catalog
from mirrorbot.store.extensions import missing_extension
from mirrorbot.store.memory import Pass
from mirrorbot.store.mirror import Mirror
from mirrorbot.store.naming import Naming, Resource, safe_path
from mirrorbot.store.records import SavedFile


class Namer:
    def __init__(self, job: Job, mirror: Mirror, current: Pass, hooks: Hooks) -> None:
        self._job = job
        self._mirror = mirror
        self._catalog = mirror.catalog
        self._pass = current
        self._file_path = hooks.file_path

    def wanted_path(self, url: str, file: SavedFile) -> str:
        resource = self._resource(url, file)
        default = self._naming().default_path(resource)
        if self._file_path and (chosen := self._file_path(resource, default) or default) != default:
            chosen = safe_path(str(chosen))
            return chosen + missing_extension(chosen, file.mime, file.syntax)
        return default

    def reserve(self, wanted: str, id: int) -> str:
        return self._mirror.names.reserve(wanted, id, self._catalog.url(id) + self._catalog.variant(id))

    def root_hosts(self) -> frozenset[str]:
        if self._job.files.layout != "site":
            return frozenset()
        urls = [self._job.start[0]]
        urls += (destination for source, destination in self._pass.start_redirects if source in urls)
        hosts = set(map(authority_of, urls))
        if self._job.scope.merge_www:
            hosts = {prefix + host.removeprefix("www.") for host in hosts for prefix in ("", "www.")}
        return frozenset(hosts)

    def settle_names(self) -> None:
        """Give the files of a whole pass the names that they would have had with any other order of replies."""
        self._follow_the_job()
        wishes = self._mirror.names.release_contested()
        files = [file for id in wishes if (file := self._catalog.files.get(id))]
        lifted = {file.id: self._mirror.lift(file) for file in files}
        starts = self._catalog.profile().start
        # Folders go first, since one renamed file is less odd than a renamed folder.
        files.sort(key=lambda f: (-wishes[f.id].count("/"), rank(self._catalog, f.id, wishes[f.id], starts)))
        for file in files:
            file.path = self.reserve(wishes[file.id], file.id)
            self._catalog.files.put(file)
            if staged := lifted[file.id]:
                self._mirror.staging.land_later(staged, file.path)
        self._mirror.commit()

    def _follow_the_job(self) -> None:
        """Ask for new names for the pages that a changed `index_name` or `dynamic_extension` concerns."""
        profile, naming = self._catalog.profile(), self._naming()
        named_by = (naming.index_name, naming.dynamic_extension)
        if profile.named_by and profile.named_by != named_by:
            earlier = Naming(*profile.named_by, naming.root_hosts)
            for file in self._catalog.files.each("syntax IS NOT NULL"):
                resource = self._resource(self._catalog.url(file.id), file)
                if earlier.default_path(resource) != naming.default_path(resource):
                    self._mirror.names.reopen(file.path, self.wanted_path(resource.url, file))
        self._catalog.remember(replace(profile, named_by=named_by))

    def _resource(self, url: str, file: SavedFile) -> Resource:
        return Resource(url, file.mime, file.syntax, self._catalog.variant(file.id))

    def _naming(self) -> Naming:
        return Naming(self._job.files.index_name, self._job.files.dynamic_extension, self.root_hosts())


def rank(catalog: Catalog, id: int, path: str, starts: tuple[str, ...]) -> tuple[bool, bool, str, str]:
    """Of two URLs that want `path`, the lower has it: a start, then one that spells the name, then lower case."""
    url = catalog.url(id)
    return url not in starts, not url.endswith(("/", path.rpartition("/")[2])), url.swapcase(), catalog.variant(id)
