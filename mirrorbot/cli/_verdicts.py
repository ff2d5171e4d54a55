"""Put into words what a catalog knows of one URL."""

from collections.abc import Iterator
from pathlib import Path

from mirrorbot.cli._lookup import Lookup
from mirrorbot.links.kinds import Kind
from mirrorbot.policy.urls import authority_of
from mirrorbot.store.catalog import Catalog
from mirrorbot.store.mirror import CATALOG, Mirror
from mirrorbot.store.records import SAVED, State, Visit
from mirrorbot.wording import size_text

_VERDICTS = {
    State.QUEUED: "still in the queue",
    State.NEW: "saved",
    State.CHANGED: "saved, changed since the run before",
    State.UNCHANGED: "saved, unchanged since the run before",
    State.REDIRECTED: "redirected",
    State.REFUSED: "skipped, never requested",
    State.SKIPPED: "skipped",
    State.BROKEN: "a broken link on the site",
    State.FAILED: "failed; the next run tries it again",
    State.MISSED: "a name in a script that led nowhere",
}
_MOST_FETCHES = 10


def explain(folder: Path, typed: str) -> list[str]:
    """`folder` is a mirror, or a batch of them."""
    roots = [] if (folder / CATALOG).is_file() else sorted(file.parents[1] for file in folder.glob(f"*/{CATALOG}"))
    found: list[str] = []
    unmet: list[str] = []
    for root in roots or [folder]:
        with Mirror.reading(root) as mirror:
            lookup = Lookup(mirror, typed)
            ids = lookup.ids()
            for url_id in ids[:_MOST_FETCHES]:
                found += ["", *_known(mirror, url_id)]
            if len(ids) > _MOST_FETCHES:
                found += ["", f"and {len(ids) - _MOST_FETCHES:,} more fetches of this URL"]
            if not ids and (not unmet or next(lookup.folders_above(), None)):
                unmet = list(_never_met(mirror.catalog, lookup))
    return found[1:] or unmet


def _known(mirror: Mirror, url_id: int) -> Iterator[str]:
    catalog = mirror.catalog
    visit = catalog.visits.get(url_id)
    yield catalog.url(url_id)
    if visit:
        yield from _verdict(catalog, visit)
    else:
        yield _row("verdict", "not followed")
        yield _row("reason", _unvisited(catalog, url_id))
    for redirect in catalog.redirects_from(url_id):
        yield _row("same as" if redirect.is_twin else "redirect", catalog.url(redirect.target))
        if (target := catalog.visits.get(redirect.target)) and target.state != State.REDIRECTED:
            yield from _verdict(catalog, target)
    if destination := catalog.destination(url_id):
        file = destination[0]
        latest = catalog.visits.get(file.id)
        facts = [size_text(file.size), file.mime]
        facts += [] if latest and latest.state in SAVED else ["kept from an earlier run"]
        facts += [] if (mirror.root / file.path).is_file() else ["missing from the disk"]
        yield _row("file", f"{mirror.root / file.path} ({', '.join(filter(None, facts))})")
    if visit:
        yield from _way(catalog, visit)


def _verdict(catalog: Catalog, visit: Visit) -> Iterator[str]:
    if (redirect := catalog.redirect(visit.id)) and redirect.is_twin and visit.state == State.REDIRECTED:
        yield _row("verdict", visit.detail)
        return
    has_status = visit.status and str(visit.status) not in visit.detail and visit.state not in SAVED
    yield _row("verdict", _VERDICTS[visit.state] + (f" (HTTP {visit.status})" if has_status else ""))
    if visit.state == State.QUEUED:
        yield _row("reason", f"{_unfinished(catalog)}; run the job again to continue")
    elif visit.key or visit.detail:
        yield _row("reason", _reason(visit))


def _reason(visit: Visit) -> str:
    return visit.detail if visit.key in visit.detail else f"{visit.key}: {visit.detail}"


def _unvisited(catalog: Catalog, url_id: int) -> str:
    if gone := catalog.gone.get(url_id):
        return gone.reason + ("; its file was deleted (update.prune)" if gone.is_pruned else "")
    if catalog.files.get(url_id) or catalog.redirect(url_id):
        return "an earlier run met it, but the latest has found no link to it"
    return "it is only mentioned, or linked from a page whose links were not followed"


def _way(catalog: Catalog, visit: Visit) -> Iterator[str]:
    way = catalog.way_to(visit)
    for before, step in zip([None, *way], way, strict=False):
        if before is None:
            how = "start" if step.is_start else "sitemap"
        elif before.state == State.REDIRECTED:
            how = "redirect"
        else:
            how = "click" if step.kind == Kind.PAGE else "loads"
        yield _row("" if before else "path", f"{how:<9}{catalog.url(step.id)}")
    yield _row("depth", str(visit.depth))


def _never_met(catalog: Catalog, lookup: Lookup) -> Iterator[str]:
    yield lookup.readings[0]
    yield _row("verdict", "never met")
    yield _row("reason", "no page that was read links to it")
    starts = catalog.profile().start
    if starts and not catalog.visits.select("host = ? LIMIT 1", authority_of(lookup.readings[0])):
        yield _row("note", f"no link led to its host; this is a copy of {starts[0]}")
    if catalog.visits.select("state = ? LIMIT 1", State.QUEUED):
        yield _row("note", f"{_unfinished(catalog)}, so some pages are unread")
    above = next(filter(None, map(catalog.visits.get, lookup.folders_above())), None)
    if above and above.state not in (*SAVED, State.QUEUED, State.REDIRECTED):
        yield _row("note", f"its folder {catalog.url(above.id)} was not copied: {_reason(above)}")
    elif limits := catalog.db.execute("SELECT DISTINCT key FROM visit WHERE key GLOB 'limits.*'").fetchall():
        yield _row("note", f"it may lie beyond the links that {' and '.join(key for (key,) in limits)} left out")
    for url in lookup.similar():
        yield _row("similar", url)
    yield _row("to copy", "add it to start; scope.sitemaps also finds pages that nothing links to")


def _unfinished(catalog: Catalog) -> str:
    cause = catalog.current_pass().stopped_by
    return f"the run was stopped by {cause}" if cause else "the run has not finished"


def _row(label: str, text: str) -> str:
    return f"  {label + ':' if label else '':<10}{text}"
