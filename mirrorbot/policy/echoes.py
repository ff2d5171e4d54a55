"""Traps that show only in a page's links: the page offers again the very step that led to it."""

import re
from collections.abc import Collection

from mirrorbot.policy.refusal import Refusal
from mirrorbot.policy.traps import GROWING_QUERY, KEY, repeated_parameters
from mirrorbot.policy.urls import folder_of

SAME_SUBFOLDERS = Refusal(KEY, "every folder links to the same subfolders again")

# A site that branches alike at every level gets the benefit of the doubt while a level has at most this many pages.
_DOUBTFUL_PAGES = 100
# Archives spread files over trees such as /1/2/3/4/ and /0a/ff/3c/, whose levels really are alike.
_BUCKET = re.compile(r"(?:\d+|[0-9a-f]{3}|\w\w?)/")
_BUCKET_LEVELS = 6


class Echoes:
    """Remembers only the rare folders that link to a subfolder of their own name."""

    def __init__(self) -> None:
        self._runs: dict[tuple[str, int], int] = {}

    def among(self, url: str, links: Collection[str]) -> dict[str, Refusal]:
        """Those of a page's links that lead further into a trap."""
        address, _, query = url.partition("?")
        found = dict.fromkeys(self._subfolder_echoes(folder_of(address), links), SAME_SUBFOLDERS)
        if repeated_parameters(query):
            # A doubled parameter alone is only careless. A page that would add it once more appends blindly.
            longer = [link for link in links if link.startswith(url + "&")]
            if any(link[len(url) + 1 :] in query.split("&") for link in longer):
                found.update(dict.fromkeys(longer, GROWING_QUERY))
        return found

    def _subfolder_echoes(self, folder: str, links: Collection[str]) -> Collection[str]:
        start = len(folder)
        step_to = {
            link: step
            for link in links
            if link.startswith(folder) and link.find("/", start) >= 0
            if (step := folder_of(link[start:].partition("?")[0]))
        }
        steps = frozenset(step_to.values())
        parents = [folder.removesuffix(step) for step in steps if folder.endswith("/" + step)]
        if not parents:
            return ()
        offer = hash(steps)
        run = self._runs[folder, offer] = 1 + max(self._runs.get((parent, offer), 0) for parent in parents)
        return step_to if _is_endless(steps, run) else ()


def _is_endless(steps: frozenset[str], run: int) -> bool:
    """Whether `run` folders in a row that all offer these steps are too many to be real."""
    if all(map(_BUCKET.fullmatch, steps)) and (len(steps) >= 10 or any(map(str.isdigit, "".join(steps)))):
        return run >= _BUCKET_LEVELS
    pages_on_next_level: int = len(steps) ** (run + 1)
    return run >= 2 and pages_on_next_level > _DOUBTFUL_PAGES
