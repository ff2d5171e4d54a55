"""How much each term says about a page. A weight depends on that page alone, so it holds until the page changes."""

import re
from collections import Counter
from collections.abc import Iterator
from functools import lru_cache
from itertools import pairwise
from pathlib import PurePosixPath

from mirrorbot.outputs.search.extraction import Content
from mirrorbot.outputs.search.words import LONGEST_WORD, pair, words_in, words_of

# The text gives a term up to TEXT, by BM25's formula with a fixed usual length.
TEXT = 14
SATURATION = 3
USUAL_WORDS = 1500
# A name gives each of its terms a first amount, and shares a second among its words.
TITLE = (8, 16)
SUBTITLE = (4, 4)
HEADING = (4, 5)
ANCHOR = (3, 5)
FILE_NAME = (1, 5)
FOLDER_AND_FILE = (2, 0)

_JOINTS = frozenset(["", "_", "__", ".", "-", "::", "'", "’"])
_TITLE_PARTS = re.compile(r" [-–—|·•»/]+ |: | \(|[｜：]")
_HUMP = re.compile(r"(?<=[a-z0-9])(?=[A-Z])|(?<=[A-Z])(?=[A-Z][a-z])")


def weigh(content: Content, path: str) -> dict[str, int]:
    chunks = Counter(" ".join(passage.text for passage in content.passages).split())
    counts: dict[str, int] = {}
    for chunk, count in chunks.items():
        for term in _cached_terms(chunk) if len(chunk) <= LONGEST_WORD else _terms(chunk):
            counts[term] = counts.get(term, 0) + count
    damping = SATURATION * (0.5 + 0.5 * sum(counts.values()) / USUAL_WORDS)
    # A page that is mostly links, such as an index, names things that other pages explain.
    worth = 1 - 0.7 * content.link_share**2
    by_count = {count: 1 + int(worth * TEXT * count / (count + damping)) for count in set(counts.values())}
    weights = {term: by_count[count] for term, count in counts.items()}
    for term, weight in _name_weights(content).items():
        weights[term] = weights.get(term, 1) + round(weight * worth)
    # Addresses are not shown, so they only stress words that are: java/util/List, or #pragma_journal_mode.
    for term, weight in _address_weights(content, path).items():
        if all(word in weights for word in words_of(term)):
            weights[term] = weights.get(term, 1) + round(weight * worth)
    return weights


def _terms(chunk: str) -> list[str]:
    """The words of some text without spaces, and the pairs that are written as one, such as os.path or 東京."""
    if chunk.isascii() and chunk.isalnum() and len(chunk) <= LONGEST_WORD:
        return [chunk.lower()]
    words = words_in(chunk)
    pairs = [pair(first.text, second.text) for first, second in pairwise(words) if second.gap in _JOINTS]
    return [word.text for word in words] + pairs


_cached_terms = lru_cache(maxsize=50_000)(_terms)


def _name_weights(content: Content) -> dict[str, float]:
    subject, *rest = _TITLE_PARTS.split(content.title)
    names = [(subject, TITLE), *((part, SUBTITLE) for part in rest)]
    names += [(part, TITLE) for part in _TITLE_PARTS.split(content.first_heading)[:1] if part in content.title]
    names += [(heading, HEADING) for heading in {passage.heading for passage in content.passages}]
    return _best_weights(names)


def _address_weights(content: Content, path: str) -> dict[str, float]:
    file = PurePosixPath(path)
    anchors = {passage.anchor for passage in content.passages if not passage.heading}
    names = [(file.stem, FILE_NAME), (f"{file.parent.name} {file.stem}", FOLDER_AND_FILE)]
    return _best_weights(names + [(anchor, ANCHOR) for anchor in anchors])


def _best_weights(names: list[tuple[str, tuple[int, int]]]) -> dict[str, float]:
    weights: dict[str, float] = {}
    for name, (base, shared) in names:
        for term, share, length in _name_terms(name):
            weights[term] = max(weights.get(term, 0), share * (base + shared / length))
    return weights


@lru_cache(maxsize=5000)
def _name_terms(name: str) -> list[tuple[str, float, int]]:
    """Each term of a title or heading, how fully it counts, and among how many words. HashMap is also hash map."""
    spellings = {_HUMP.sub(" ", name): 0.6, name: 1.0}
    return [found for spelling, share in spellings.items() for found in _spelled_terms(spelling, share)]


def _spelled_terms(name: str, share: float) -> Iterator[tuple[str, float, int]]:
    words = [word.text for word in words_in(name)]
    length = sum(not word.isdecimal() for word in words) or 1
    for term in (*words, *(pair(*two) for two in pairwise(words))):
        yield term, share, length
