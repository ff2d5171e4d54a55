"""URLs that share one file, as /docs/ and /docs/index.html do.

One of them holds the file and the others have a twin's redirect to it. In an update the first to answer takes the
file over, so that it lasts for as long as any of them does.
"""

from collections.abc import Iterable, Iterator
from contextlib import contextmanager

from mirrorbot.crawl.namer import rank
from mirrorbot.policy.refusal import Refusal
from mirrorbot.policy.urls import folder_of, origin_of
from mirrorbot.store.catalog import Redirect
from mirrorbot.store.mirror import Mirror
from mirrorbot.store.records import LINK_BITS, SAVED, SavedFile, State

TWIN = Refusal("", "the same page as another URL")


class Twins:
    def __init__(self, mirror: Mirror) -> None:
        self._mirror = mirror
        self._catalog = mirror.catalog
        self._being_confirmed: set[int] = set()

    def forerunner(self, url: str, file: SavedFile, links: Iterable[int], wanted: str) -> SavedFile | None:
        """The file at `wanted`, if it is the same page as `file` or its URL has moved to this one."""
        owner = self._mirror.names.owner_of(wanted)
        other = self._catalog.files.get(owner) if owner else None
        if other is None or other.path != wanted:
            return None
        if self.are_alike(url, file, links, other):
            return other
        has_moved = _schemeless(self._catalog.url(other.id)) == _schemeless(url) or any(
            redirect.target == file.id for redirect in self._catalog.redirects_from(other.id)
        )
        return other if has_moved and not self.is_spoken_for(other) else None

    def are_alike(self, url: str, file: SavedFile, links: Iterable[int], other: SavedFile) -> bool:
        other_url = self._catalog.url(other.id)
        if file.digest != other.digest or _folder(url) != _folder(other_url):
            return False
        if origin_of(url) != origin_of(other_url):
            return True
        # The same bytes can lead to different places, as href="?page=2" does.
        ours, theirs = ({link >> LINK_BITS for link in each} for each in (links, self._catalog.links(other.id)))
        return ours ^ theirs <= {file.id, other.id}

    def is_spoken_for(self, file: SavedFile) -> bool:
        """Whether the URL that holds `file` has vouched for its content in this pass."""
        visit = self._catalog.visits.get(file.id)
        return file.id in self._being_confirmed or (visit is not None and visit.state in SAVED)

    @contextmanager
    def confirming(self, file: SavedFile) -> Iterator[None]:
        """Keep `file` with its holder while that waits for something."""
        self._being_confirmed.add(file.id)
        try:
            yield
        finally:
            self._being_confirmed.remove(file.id)

    def take(self, file: SavedFile, id: int) -> SavedFile:
        """Make `id` the holder of `file`."""
        if file.id == id:
            return file
        visit, redirect = self._catalog.visits.get(file.id), self._catalog.redirect(file.id)
        if not (redirect and visit and visit.state == State.REDIRECTED):
            self._catalog.put_redirect(file.id, Redirect(id, "", is_twin=True))
        self._mirror.names.reopen(file.path, file.path)  # in case the two have parted
        return self._mirror.hand_over(file, id)

    def settle_holders(self) -> None:
        """At the end of a pass, leave each shared file with the same URL, whichever answered first."""
        catalog, starts = self._catalog, self._catalog.profile().start
        for twin in catalog.visits.each(
            "id IN (SELECT id FROM redirect WHERE is_twin) AND state = ?", State.REDIRECTED
        ):
            if not ((file := catalog.file_of(twin.id)) and (holder := catalog.visits.get(file.id))):
                continue
            is_better = rank(catalog, twin.id, file.path, starts) < rank(catalog, file.id, file.path, starts)
            is_of_one_origin = origin_of(catalog.url(twin.id)) == origin_of(catalog.url(file.id))
            if is_better and is_of_one_origin and holder.state in SAVED:
                catalog.drop(twin.id, "redirect")
                catalog.put_redirect(file.id, Redirect(twin.id, "", is_twin=True))
                self._mirror.hand_over(file, twin.id)
                twin.state, twin.key, twin.detail = holder.state, holder.key, holder.detail
                holder.state, (holder.key, holder.detail) = State.REDIRECTED, TWIN
                if holder.depth < twin.depth:
                    twin.depth, twin.parent = holder.depth, holder.parent
                catalog.visits.put(twin)
                catalog.visits.put(holder)


def _schemeless(url: str) -> str:
    return url.partition(":")[2]


def _folder(url: str) -> str:
    return _schemeless(folder_of(url.partition("?")[0]))
