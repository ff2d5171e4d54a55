"""What a query asks for. assets/query.js does the same in the search page."""

import re
from typing import NamedTuple

from mirrorbot.outputs.search.words import words_in

MOST_WORDS = 32
SHORTEST_PREFIX = 3  # except for the last word, which is still being typed
_ENDINGS = (("", "s"), ("", "es"), ("y", "ies"))


class Wanted(NamedTuple):
    """One word of a query."""

    text: str
    forms: list[str]  # itself, and its English singular or plural
    is_prefix: bool
    is_bound: bool  # written as one with the word before, as in work_mem or 東京


def parse(query: str) -> list[Wanted]:
    words = words_in(query)[:MOST_WORDS]
    return [
        Wanted(text, _forms(text), len(text) >= SHORTEST_PREFIX or place == len(words), gap in ("", "_"))
        for place, (text, gap) in enumerate(words, 1)
    ]


def _forms(word: str) -> list[str]:
    swaps = [swap for singular, plural in _ENDINGS for swap in ((singular, plural), (plural, singular))]
    others = [word.removesuffix(old) + new for old, new in swaps if word.endswith(old)]
    return [word, *(form for form in others if re.fullmatch("[a-z]{3,}", min(word, form, key=len)))]
