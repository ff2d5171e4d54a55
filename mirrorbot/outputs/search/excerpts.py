"""The piece of a page that answers a query. assets/excerpts.js does the same in the search page."""

import re
from typing import NamedTuple

from mirrorbot.outputs.search.query import Wanted
from mirrorbot.outputs.search.shards import PageText, Passage
from mirrorbot.outputs.search.words import LETTER, UNSPACED, fold

LENGTH = 220
KEPT = 200  # of those, the characters that are left after a cut word is dropped
LEAD = 60  # characters before the first match
_CLUSTER = re.compile(".[\u0300-\u036f\u3099\u309a\uff9e\uff9f]*", re.DOTALL)


class Span(NamedTuple):
    start: int
    end: int


class Finder:
    """Finds the words of a query in text."""

    def __init__(self, query: list[Wanted]) -> None:
        patterns = [_pattern(query, place) for place in range(len(query))]
        self._words = [re.compile(pattern) for pattern in patterns]
        self._any = re.compile("|".join(patterns))
        self._phrase = re.compile(r"[ _.:-]{0,2}".join(_whole(word.text, re.escape(word.text)) for word in query))

    def best_passage(self, page: PageText) -> Passage:
        """If the title says it all, the first passage that says it too, leading to the top of the page."""
        every = len(self._words)
        is_subject = self._fit(page.title) >= every

        def score(passage: Passage) -> float:
            in_text, fullness = self._fit(passage.text), min(len(passage.text), LENGTH) / LENGTH
            if is_subject:
                return min(in_text, every) + fullness
            name = passage.heading or passage.anchor
            in_name = self._fit(name)
            return in_text + fullness / 2 + in_name * (1 + 20 / (10 + len(name)) if in_name >= every else 0.4)

        best = max(page.passages, key=score, default=Passage("", "", ""))
        return Passage("", "", best.text) if is_subject else best

    def spans(self, text: str) -> list[Span]:
        """Where the words are in `text`."""
        clusters = [(found.start(), fold(found[0])) for found in _CLUSTER.finditer(text)]
        offsets = [start for start, folded in clusters for _ in folded] + [len(text)]
        spans: list[Span] = []
        for found in self._any.finditer("".join(folded for _, folded in clusters)):
            start, end = offsets[found.start()], offsets[found.end()]
            if spans and text[spans[-1].end : start] in ("", "_", "."):
                start = spans.pop().start
            spans.append(Span(start, end))
        return spans

    def excerpt(self, text: str) -> str:
        """The stretch of `text` that has most of the words, the earliest of equals."""
        starts = [0, *(max(0, min(span.start - LEAD, len(text) - KEPT)) for span in self.spans(text))]
        start = max(starts, key=lambda start: self._fit(text[start : start + KEPT]))
        end = start + LENGTH
        opening = "… " + re.sub(r"^[!-~]{0,20} ", "", text[start:end]) if start else text[:end]
        return re.sub(r" [!-~]{0,20}$", "", opening) + " …" if end < len(text) else opening

    def _fit(self, text: str) -> int:
        """How many of the words `text` has, and one more if it has them as they were typed."""
        folded = fold(text)
        count = sum(1 for word in self._words if word.search(folded))
        return count + (count == len(self._words) and self._phrase.search(folded) is not None)


def _pattern(query: list[Wanted], place: int) -> str:
    word = query[place]
    text = re.escape(word.text)
    choices = [*map(re.escape, word.forms), *([f"{text}{LETTER}*"] if word.is_prefix else [])]
    if not re.match(f"[{UNSPACED}]", word.text):
        return _whole(word.text, "|".join(choices))
    after = [f"(?<={re.escape(query[place - 1].text)}){text}"] if word.is_bound else []
    before = [f"{text}(?={re.escape(other.text)})" for other in query[place + 1 : place + 2] if other.is_bound]
    return "|".join(after + before) or text


def _whole(word: str, pattern: str) -> str:
    return pattern if re.match(f"[{UNSPACED}]", word) else f"(?<!{LETTER})(?:{pattern})(?!{LETTER})"
