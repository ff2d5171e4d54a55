"""The report on a mirror and its latest pass: a page to read, and a table of every URL."""

import re
from collections import Counter
from pathlib import Path

from mirrorbot.outcome import Outcome, Status
from mirrorbot.outputs.heading import REPORT_PAGE, SEARCH_PAGE, link_to_copy, site_name
from mirrorbot.outputs.pages import render_app
from mirrorbot.outputs.report.sections import places_in, sections_of
from mirrorbot.outputs.report.table import URL_TABLE, write_table
from mirrorbot.store.catalog import Catalog
from mirrorbot.store.mirror import Mirror
from mirrorbot.store.records import LEFT_OUT, State, mime_of
from mirrorbot.store.tally import Tally
from mirrorbot.wording import counted, size_text

MOST_TYPES = 8


def write_report(mirror: Mirror, outcome: Outcome) -> None:
    write_table(mirror)
    catalog = mirror.catalog
    tally = Tally.of(catalog)
    sections = sections_of(catalog)
    site = site_name(catalog)
    search = [("Search", SEARCH_PAGE)] if (mirror.root / SEARCH_PAGE).exists() else []
    origin = re.match(r"https?://[^/]+", next(iter(catalog.profile().start), ""))
    verdict, tone, headline = _verdict(outcome, tally)
    data = {
        "site": site,
        "origin": origin and origin[0],
        "links": [*link_to_copy(catalog), *search, ("urls.csv", URL_TABLE)],
        "began": catalog.current_pass().began,
        "verdict": verdict,
        "tone": tone,
        "headline": headline,
        "advice": _advice(catalog),
        "totals": _totals(tally),
        "types": _types(catalog),
        "sections": sections,
        "places": places_in(sections, catalog),
    }
    mirror.publish(REPORT_PAGE, render_app("report", f"Report on {site}", data))


def _verdict(outcome: Outcome, tally: Tally) -> tuple[str, str, str]:
    """A word, its colour and a sentence. Reports get published, so the sentence does not say where the folder is."""
    if outcome.status is Status.DONE and not tally.queued:
        return "Complete", "good", "The run did all that its job asked."
    headline = outcome.headline
    if outcome.output:
        headline = headline.replace(outcome.output, Path(outcome.output).name)
    is_usable = outcome.status in (Status.DONE, Status.SOME_FAILED)
    return ("Incomplete", "warn", headline) if is_usable else ("Unfinished", "bad", headline)


def _advice(catalog: Catalog) -> list[str]:
    advice = []
    if count := catalog.files.count("needs_server"):
        advice.append(f"Browsers limit {counted(count, 'file')} when opened from disk: use “mirrorbot serve”.")
    if count := catalog.files.count("script_shell"):
        advice.append(f"Scripts build all the content of {counted(count, 'page')}: the job key “render” saves it.")
    return advice


def _totals(tally: Tally) -> list[dict[str, str]]:
    broken, failed = tally.states[State.BROKEN], tally.states[State.FAILED]
    tiles = [
        ("Pages", f"{tally.pages:,}", "types", ""),
        ("Files", f"{tally.files:,}", "types", ""),
        ("Size", size_text(tally.size), "largest", ""),
        ("Broken links", f"{broken:,}", "broken", "bad" if broken else ""),
        *([("Failed", f"{failed:,}", "failed", "bad")] if failed else []),
        ("Skipped", f"{sum(tally.states[state] for state in LEFT_OUT):,}", "skipped", ""),
    ]
    return [dict(zip(("label", "value", "section", "tone"), tile, strict=True)) for tile in tiles]


def _types(catalog: Catalog) -> list[dict[str, object]]:
    """The bars of the chart: the types that take most room, and one for the rest."""
    files: Counter[str] = Counter()
    sizes: Counter[str] = Counter()
    for content_type, count, size in catalog.db.execute(
        "SELECT content_type, count(*), sum(size) FROM file GROUP BY 1"
    ):
        mime = mime_of(content_type)[:100] or "no type"
        files[mime] += count
        sizes[mime] += size
    bars = [(mime, files[mime], size) for mime, size in sizes.most_common()]
    if len(bars) > MOST_TYPES:
        _, rest_files, rest_sizes = zip(*bars[MOST_TYPES - 1 :], strict=True)
        bars[MOST_TYPES - 1 :] = [(f"{len(rest_files):,} other types", sum(rest_files), sum(rest_sizes))]
    whole = sizes.total() or 1
    return [
        {"mime": mime, "files": count, "size": size_text(size), "share": size / whole} for mime, count, size in bars
    ]
