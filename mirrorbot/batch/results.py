"""How each site of a batch ended, and the outcome of them all."""

import re
from collections import Counter
from collections.abc import Sequence

from msgspec import DecodeError, Struct, json

from mirrorbot.items import OutcomeItem
from mirrorbot.job.batch import BatchSite
from mirrorbot.outcome import Outcome, Status
from mirrorbot.wording import counted, duration_text, size_text

MOST_NAMED = 20
# A site's own headline ends by naming its entry page.
_WHERE_TO_OPEN = re.compile(r" (Open|What is there opens from) .*index\.html\Z")


class SiteResult(Struct, frozen=True, omit_defaults=True):
    id: str
    url: str
    status: Status | None = None  # None until the site has had its whole turn
    headline: str = "Not begun."
    output: str = ""
    files: int = 0
    size: int = 0
    node: str = ""  # in a dispatch, where the site went
    job: str = ""  # and its Scrapyd job there, until that has been heard from

    @classmethod
    def of(cls, site: BatchSite, outcome: Outcome, *, is_cut_off: bool = False) -> "SiteResult":
        status, headline = None if is_cut_off else outcome.status, _WHERE_TO_OPEN.sub("", outcome.headline)
        return cls(site.id, site.url, status, headline, outcome.output, outcome.files, outcome.size)

    @property
    def verdict(self) -> str:
        return "unfinished" if self.status is None else self.status.name.lower().replace("_", " ")


def summarize(results: Sequence[SiteResult], seconds: float, output: str) -> Outcome:
    files, size = sum(result.files for result in results), sum(result.size for result in results)
    verdicts = Counter(result.verdict for result in results)
    tally = ", ".join(f"{count:,} {verdict}" for verdict, count in verdicts.most_common())
    sites = counted(len(results), "site")
    lines = [f"{sites}: {tally}. {counted(files, 'file')} ({size_text(size)}), after {duration_text(seconds)}."]
    troubled = [result for result in results if result.status]
    lines += [f"  {result.id}: {result.headline}" for result in troubled[:MOST_NAMED]]
    if len(troubled) > MOST_NAMED:
        lines.append(f"  and {len(troubled) - MOST_NAMED:,} more")
    if left := sum(result.status is None for result in results):
        status, headline = Status.FAILED, f"Stopped with {counted(left, 'site')} to go. Run the job again to continue."
    elif troubled:
        is_usable = any(result.status in (Status.DONE, Status.SOME_FAILED) for result in results)
        status = Status.SOME_FAILED if is_usable else Status.FAILED
        headline = f"{len(troubled):,} of {sites} had failures. Run the job again to retry."
    else:
        status, headline = Status.DONE, "Done."
    return Outcome(status, headline, output, lines, files, size)


def outcome_line(job_id: str, item: OutcomeItem) -> str:
    """The outcome for programs that read a Scrapyd job's log. The id keeps a site's text from passing for it."""
    return f"Outcome of job {job_id}: {json.encode(item).decode()}"


def outcome_in(log: str, job_id: str) -> OutcomeItem | None:
    line = log.rpartition(f"Outcome of job {job_id}: ")[2].partition("\n")[0]
    try:
        return json.decode(line, type=OutcomeItem)
    except DecodeError:
        return None
