"""Which pages answer a query, and in what order. assets/ranking.js does the same in the search page."""

from bisect import bisect_right
from functools import cache
from itertools import pairwise
from math import log
from pathlib import Path

from mirrorbot.errors import MirrorError
from mirrorbot.outputs.search import shards
from mirrorbot.outputs.search.query import Wanted
from mirrorbot.outputs.search.shards import Manifest, PageText, TermShard
from mirrorbot.outputs.search.words import pair

MOST_SHARDS = 12  # for one prefix
OTHER_FORM = 0.8
COMPLETION = 0.3
STANDING = 0.05
_LAST_CHARACTER = "\U0010ffff"


class Index:
    def __init__(self, root: Path) -> None:
        try:
            _require_index(root)
        except OSError as error:
            raise MirrorError(f"Cannot read the folder {root}: {error.strerror}.") from None
        self._root = root
        self._manifest = shards.load(root, shards.MANIFEST, Manifest)
        self._terms = cache(lambda name: shards.load(root, name, TermShard))

    def page(self, number: int) -> PageText:
        page_list, place = divmod(number, self._manifest.list_length)
        names = shards.load(self._root, self._manifest.page_lists[page_list], list[str])
        return shards.load(self._root, names[place], PageText)

    def rank(self, query: list[Wanted]) -> list[int]:
        """The numbers of the pages that have every word, the best first."""
        standings = self._manifest.standings
        words = [self._matches(word, "") for word in query]
        pairs = [self._matches(second, pair(first.text, "")) for first, second in pairwise(query)]
        rarities = [log(1.2 + len(standings) / (1 + len(pages))) for pages in words]
        pages = set(min(words, key=len, default=()))
        for place, matches in enumerate(words):
            # A bound word needs one of its neighbours only: 数据库备份 also finds a page with 数据库 and 备份.
            bonds = [pairs[at - 1] for at in (place, place + 1) if at < len(query) and query[at].is_bound]
            pages = {page for page in pages if page in matches and (not bonds or any(page in bond for bond in bonds))}

        def score(page: int) -> float:
            total = 0.0
            for place, rarity in enumerate(rarities):
                total += rarity * words[place][page]
                if place:
                    total += (rarities[place - 1] + rarity) / 2 * pairs[place - 1].get(page, 0)
            return int(1e6 * total * (1 + STANDING * int(standings[page])))

        return sorted(pages, key=lambda page: (-score(page), page))

    def _matches(self, word: Wanted, lead: str) -> dict[int, float]:
        """The weight of `word` in each page that has it, among the terms that start with `lead`."""
        best: dict[int, float] = {}
        for name in self._shards_for(word, lead):
            for term, postings in self._terms(name):
                if term.startswith(lead) and (closeness := _closeness(word, term.removeprefix(lead))):
                    for weight, *pages in postings:
                        for page in pages:
                            best[page] = max(best.get(page, 0), weight * closeness)
        return best

    def _shards_for(self, word: Wanted, lead: str) -> list[str]:
        def place(term: str) -> int:
            return bisect_right(self._manifest.first_terms, lead + term) - 1

        first = place(word.text)
        last = min(place(word.text + _LAST_CHARACTER), first + MOST_SHARDS - 1) if word.is_prefix else first
        places = {*range(first, last + 1), *map(place, word.forms)}
        return [self._manifest.term_shards[place] for place in places if place >= 0]


def _require_index(root: Path) -> None:
    manifest = shards.path_of(shards.MANIFEST)
    if not root.is_dir():
        raise MirrorError(f"There is no folder {root}.")
    if not (root / manifest).is_file():
        if site := min(root.glob(f"*/{manifest}"), default=None):
            raise MirrorError(f"{root} holds mirrors with an index each. Search one, such as {site.parents[2]}.")
        raise MirrorError(f"{root} has no search index. Run its job with index among the steps.")


def _closeness(word: Wanted, term: str) -> float:
    if term in word.forms:
        return 1 if term == word.text else OTHER_FORM
    return COMPLETION * (1 + len(word.text) / len(term)) if word.is_prefix and term.startswith(word.text) else 0
