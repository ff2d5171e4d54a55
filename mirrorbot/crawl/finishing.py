"""The steps that follow the download, in their order."""

import asyncio
from time import monotonic

from msgspec.structs import replace

from mirrorbot.crawl.namer import Namer
from mirrorbot.crawl.passes import close_pass
from mirrorbot.crawl.pruning import note_what_is_gone
from mirrorbot.crawl.site import SiteCrawl
from mirrorbot.crawl.stand_ins import StandIns
from mirrorbot.crawl.summary import INTERRUPTION, failed_starts, summarize
from mirrorbot.crawl.twins import Twins
from mirrorbot.outcome import Outcome
from mirrorbot.outputs.entry import write_entry_pages
from mirrorbot.outputs.report import write_report
from mirrorbot.store.names import OUTPUTS_FOLDER
from mirrorbot.store.records import State

WORTH_A_THREAD = 1000  # URLs. In a batch, a thread trades the interpreter lock with the other sites at every query.


async def finish(site: SiteCrawl) -> Outcome:
    """Raises what has stopped the crawl, if that leaves nothing to do."""
    job, mirror, current = site.job, site.mirror, site.current_pass
    downloads = "download" in job.steps
    has_more = site.queue.length or current.sample_pages or not site.is_open
    if downloads and has_more:
        site.stop(INTERRUPTION)
    await site.localizer.pause()
    site.commit_or_raise()
    is_whole = downloads and not has_more and not site.error
    if downloads:
        _settle_download(site, is_whole=is_whole)
    if downloads or "localize" in job.steps:
        await site.localizer.finish()
        mirror.catalog.remember(replace(mirror.catalog.profile(), is_localized="localize" in job.steps))
    site.end_commits()
    is_quick = not {"index", "archive"} & set(job.steps) and mirror.catalog.visits.count() < WORTH_A_THREAD
    outcome = _write_outputs(site) if is_quick else await asyncio.to_thread(_write_outputs, site)
    if is_whole and current.stopped_by != INTERRUPTION:
        close_pass(mirror, job, current)
    site.commit_or_raise()
    return outcome


def _settle_download(site: SiteCrawl, *, is_whole: bool) -> None:
    """Decide what could not be decided a reply at a time."""
    mirror, catalog, current = site.mirror, site.mirror.catalog, site.current_pass
    namer = Namer(site.job, mirror, current, site.hooks)
    catalog.remember(replace(catalog.profile(), root_hosts=tuple(sorted(namer.root_hosts()))))
    StandIns(mirror).undo_bad_redirects()
    if not site.error and not failed_starts(catalog)[0]:
        has_flaws = current.is_cut_short or catalog.visits.count("state = ?", State.FAILED)
        note_what_is_gone(mirror, is_flawless=is_whole and not has_flaws, prune=site.job.update.prune)
    if is_whole:
        Twins(mirror).settle_holders()
        mirror.commit()  # A kill finds a staged file by its holder.
        namer.settle_names()


def _write_outputs(site: SiteCrawl) -> Outcome:
    job, mirror, current = site.job, site.mirror, site.current_pass
    write_entry_pages(mirror)
    # Pruned pages must not live on in the search page of an earlier run.
    has_stale_index = job.update.prune and (mirror.root / OUTPUTS_FOLDER / "search.html").exists()
    if ("index" in job.steps or has_stale_index) and current.stopped_by != INTERRUPTION:
        from mirrorbot.outputs.search import build_index

        build_index(mirror)
    outcome = summarize(job, mirror.catalog, current, monotonic() - site.began, site.error)
    write_report(mirror, outcome)
    mirror.commit()
    if "archive" in job.steps and current.stopped_by != INTERRUPTION and outcome.files and not site.error:
        from mirrorbot.outputs.archive import write_archive

        outcome.archive = str(write_archive(mirror.root, mirror.catalog.profile().base_url, mirror=mirror))
        outcome.lines.append(f"Archive: {outcome.archive}")
    return outcome
