"""Calendars whose "next" and "previous" links never end.

A date alone refuses nothing: only the step from a page at the horizon into the year beyond it is left out, so a
page of any date that an index links to is still copied.
"""

import re
from collections.abc import Collection

from mirrorbot.policy.refusal import Refusal
from mirrorbot.policy.traps import KEY

ENDLESS_CALENDAR = Refusal(KEY, "the calendar goes on endlessly")

_YEARS_AHEAD = 3
_FIRST_ARCHIVE_YEAR = 1900
_FIRST_CALENDAR_YEAR = 1995  # A site's own calendar has no entries from before the web.

_YEAR = r"([12]\d\d\d)"
_DATE = re.compile(
    rf"[/=_-]{_YEAR}[/-](?:0[1-9]|1[0-2])(?!\d)"
    rf"|[?&;/_](?:year|yr)[=/]{_YEAR}(?!\d)"
    rf"|[?&;_](?:date|day|month|ym)={_YEAR}(?:0[1-9]|1[0-2])(?:[0-3]\d)?(?!\d)"
)
_CALENDAR = re.compile(r"[ck]alend[ae]r|calendrier|agenda|\bcal\b")
_CALENDAR_YEAR = re.compile(rf"[/=]{_YEAR}(?!\d)")


def calendar_steps(url: str, links: Collection[str], this_year: int) -> dict[str, Refusal]:
    """Those of a page's links that turn a calendar past its horizon."""
    year = _year_of(url)
    if year is None:
        return {}
    if year >= this_year + _YEARS_AHEAD:
        beyond = year + 1
    elif year <= (_FIRST_CALENDAR_YEAR if _CALENDAR.search(url.lower()) else _FIRST_ARCHIVE_YEAR):
        beyond = year - 1
    else:
        return {}
    return {link: ENDLESS_CALENDAR for link in links if _year_of(link) == beyond}


def _year_of(url: str) -> int | None:
    url = url.lower()
    date = _DATE.search(url) or (_CALENDAR.search(url) and _CALENDAR_YEAR.search(url))
    return int(date[date.lastindex or 0]) if date else None
