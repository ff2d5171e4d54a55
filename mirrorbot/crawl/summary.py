"""Telling the user how a run went, and what to do about it."""

from collections.abc import Iterator
from shlex import quote

from mirrorbot.errors import MirrorError
from mirrorbot.job import Job
from mirrorbot.outcome import Outcome, Status
from mirrorbot.store.catalog import Catalog
from mirrorbot.store.memory import Pass
from mirrorbot.store.names import ENTRY_PAGE, OUTPUTS_FOLDER
from mirrorbot.store.records import LEFT_OUT, SAVED, State, Visit
from mirrorbot.store.tally import Reason, Tally
from mirrorbot.wording import counted, duration_text, size_text

INTERRUPTION = "interruption"
MOST_REASONS = 5
LONGEST_EXAMPLE = 120


def failed_starts(catalog: Catalog) -> tuple[list[Visit], int]:
    """Where each start that gave nothing came to its end, and the number of starts."""
    starts = catalog.profile().start
    ends = []
    for url in starts:
        id = catalog.find(url) or 0
        way = map(catalog.visits.get, [id, *(redirect.target for redirect in catalog.redirects_from(id))])
        end = next((visit for visit in way if visit and visit.state != State.REDIRECTED), None)
        if end and end.state > State.REDIRECTED and end.key not in ("rules.save", "limits.urls"):
            ends.append(end)
    return ends, len(starts)


def summarize(job: Job, catalog: Catalog, current: Pass, seconds: float, error: MirrorError | None) -> Outcome:
    tally = Tally.of(catalog)
    lines = [f"The copy has {counted(tally.files, 'file')} ({size_text(tally.size)}), after {duration_text(seconds)}."]
    if "download" in job.steps:
        lines += _changes(tally, current, job)
        lines += _group("Skipped", LEFT_OUT, tally, catalog)
        lines += _group("Broken links", (State.BROKEN,), tally, catalog)
        lines += _group("Failed", (State.FAILED,), tally, catalog)
        lines += _group("Saved with a remark", SAVED, tally, catalog)
    lines += _advice(job, catalog, tally)
    lines.append(f"Report: {job.output / OUTPUTS_FOLDER / 'report.html'}")
    if "index" in job.steps and tally.files and current.stopped_by != INTERRUPTION:
        lines.append(f"Search: {job.output / OUTPUTS_FOLDER / 'search.html'}")
    status, headline = (Status.FAILED, str(error)) if error else _ending(job, catalog, tally, current)
    if tally.files and status != Status.FAILED:
        is_for_hosting = catalog.profile().layout == "site"
        headline += f" Preview it with: {_serve_command(job)}" if is_for_hosting else f" Open {job.output / ENTRY_PAGE}"
    return Outcome(status, headline, str(job.output.absolute()), lines, tally.files, tally.size)


def _ending(job: Job, catalog: Catalog, tally: Tally, current: Pass) -> tuple[Status, str]:
    if current.stopped_by == INTERRUPTION:
        usable = f" What is there opens from {job.output / ENTRY_PAGE}" if tally.files else ""
        return Status.FAILED, f"Interrupted. Run the job again to continue.{usable}"
    if "download" not in job.steps:
        return Status.DONE, "Done."
    ends, starts = failed_starts(catalog)
    if ends:
        see = f" See {ends[0].key}." if ends[0].key else " Check the address, or try again later."
        problem = f"The start page {catalog.url(ends[0].id)} was not copied: {ends[0].detail}.{see}"
        return Status.FAILED if len(ends) == starts else Status.SOME_FAILED, problem
    if failed := tally.states[State.FAILED]:
        return Status.SOME_FAILED, f"{counted(failed, 'URL')} failed. Run the job again to retry."
    if tally.queued:
        left = counted(tally.queued, "URL")
        return Status.DONE, f"Stopped at {current.stopped_by} with {left} to go. Run the job again to continue."
    return Status.DONE, "Done."


def _changes(tally: Tally, current: Pass, job: Job) -> Iterator[str]:
    if current.number > 1:
        new, changed, unchanged = (tally.states[state] for state in SAVED)
        fate = "" if not tally.gone else " (deleted)" if job.update.prune else " (kept: see update.prune)"
        yield f"Changes: {new:,} new, {changed:,} changed, {unchanged:,} unchanged, {tally.gone:,} gone{fate}."


def _group(title: str, states: tuple[State, ...], tally: Tally, catalog: Catalog) -> Iterator[str]:
    reasons = [reason for reason in tally.reasons if reason.state in states]
    if reasons:
        yield f"{title}:"
        yield from (_reason_line(reason, catalog) for reason in reasons[:MOST_REASONS])
    if rest := sum(reason.urls for reason in reasons[MOST_REASONS:]):
        yield f"{rest:>8,}  for other reasons"


def _reason_line(reason: Reason, catalog: Catalog) -> str:
    url = catalog.url(reason.example)
    example = url if len(url) <= LONGEST_EXAMPLE else f"{url[:LONGEST_EXAMPLE]}..."
    key = f" ({reason.key})" if reason.key else ""
    return f"{reason.urls:>8,}  {reason.detail}{key}: {example}{' and others' if reason.urls > 1 else ''}"


def _advice(job: Job, catalog: Catalog, tally: Tally) -> Iterator[str]:
    if not job.render and (shells := catalog.files.count("script_shell")):
        yield f"{counted(shells, 'page')} may be empty until scripts run. To copy what they build, set render: true."
    elif "download" in job.steps and tally.pages == 1 and not tally.reasons and not tally.queued:
        yield "The start page links to no other page."
    if catalog.profile().layout == "offline" and catalog.files.count("needs_server"):
        yield f"Some pages use features that browsers refuse on files. To see them whole, run: {_serve_command(job)}"


def _serve_command(job: Job) -> str:
    return f"mirrorbot serve {quote(str(job.output))}"
