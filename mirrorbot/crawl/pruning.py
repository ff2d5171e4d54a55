"""Finding the copied files that the site no longer has, and deleting them if the job says so."""

from collections.abc import Iterator

from mirrorbot.crawl.verdicts import GONE
from mirrorbot.store.catalog import Catalog
from mirrorbot.store.mirror import Mirror
from mirrorbot.store.records import LINK_BITS, SAVED, Gone, SavedFile, State

# Verdicts that say nothing of the site or of what the job wants to keep.
_HELD_BACK = f"""
    key LIKE 'limits.%' OR key LIKE 'sample.%' OR key LIKE 'network.%' OR key LIKE 'session.%'
    OR (key = '' AND state IN ({State.REFUSED:d}, {State.SKIPPED:d}))
    OR (state = {State.BROKEN:d} AND status NOT IN {GONE})
"""
_FOR_GOOD = (301, 308)


def note_what_is_gone(mirror: Mirror, *, is_flawless: bool, prune: bool) -> None:
    """`is_flawless` says that the pass is whole and has no failure, so what it did not meet is not linked."""
    catalog = mirror.catalog
    catalog.db.execute("DELETE FROM gone WHERE NOT is_pruned OR id IN (SELECT id FROM file)")
    for file, reason in _gone(catalog, is_flawless):
        catalog.gone.put(Gone(file.id, file.path, reason, prune))
        if prune:
            mirror.delete(file)
    if prune:
        catalog.db.execute(f"DELETE FROM redirect WHERE (SELECT status FROM visit WHERE id = redirect.id) IN {GONE}")


def _gone(catalog: Catalog, is_flawless: bool) -> Iterator[tuple[SavedFile, str]]:
    out_of_sight = None
    for file in catalog.files.each(
        "NOT EXISTS (SELECT 1 FROM visit WHERE id = file.id AND state IN (?, ?, ?))", *SAVED
    ):
        if out_of_sight is None:
            out_of_sight = _out_of_sight(catalog) if is_flawless else set()
        visit = catalog.visits.get(file.id)
        if visit and visit.status in GONE:
            yield file, visit.detail
        elif not is_flawless or file.id in out_of_sight:
            continue
        elif visit is None:
            yield file, "nothing links to it any more"
        else:
            yield file, "it has moved" if visit.state == State.REDIRECTED else visit.detail


def _out_of_sight(catalog: Catalog) -> set[int]:
    """The URLs that the pass was kept from, and all that an earlier pass reached through them."""
    unwalked = [visit.id for visit in catalog.visits.each(_HELD_BACK)]
    for visit in catalog.visits.each("state = ? AND id IN (SELECT id FROM file)", State.REDIRECTED):
        destination = catalog.destination(visit.id)
        if visit.status not in _FOR_GOOD or not destination or destination[0].id == visit.id:
            unwalked.append(visit.id)
    found = set(unwalked)
    while unwalked:
        id = unwalked.pop()
        onward = {link >> LINK_BITS for link in catalog.links(id)} | {way.target for way in catalog.redirects_from(id)}
        unwalked += onward - found
        found |= onward
    return found
