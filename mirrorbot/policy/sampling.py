"""Which links a sample takes, and how many."""

from __future__ import annotations

import re
from collections.abc import Iterable
from functools import lru_cache
from itertools import dropwhile, zip_longest
from typing import TYPE_CHECKING
from urllib.parse import unquote_plus

from mirrorbot.policy.refusal import Refusal
from mirrorbot.policy.urls import host_of, path_and_query

if TYPE_CHECKING:
    from mirrorbot.job import Sample

# A space stands for any separator or none: "log in" is also login, log-in and logIn.
SKIP_WORDS = {
    "ads": (
        "ad", "ads", "advert", "adverts", "advertise", "advertisement", "advertisements", "advertising", "ad server",
        "ad click", "banner", "banners", "doubleclick", "sponsor", "sponsors", "sponsored",
    ),
    "guestbooks": ("guest book", "guest books", "gbook"),
    "shopping": ("shop", "shops", "shopping", "store", "cart", "basket", "checkout", "buy", "order now"),
    "chat": ("chat", "chats", "chat room", "chat rooms", "live chat", "web chat", "irc"),
    "login": (
        "log in", "log on", "log out", "log off", "sign in", "sign on", "sign up", "sign out", "register", "my account",
    ),
    "flash": ("flash", "swf", "shockwave"),
}  # fmt: skip

NOT_A_TEXT_LINK = Refusal("sample.text_links_only", "not a text link")

_BETWEEN_WORDS = re.compile(r"[\W_]+|(?<=[a-z])(?=[A-Z])")


class Sampler:
    def __init__(self, sample: Sample, starts: Iterable[str] = ()) -> None:
        self._sample = sample
        self._starts = [_parts(start) for start in starts]
        self._skipped = [
            (_whole_words(SKIP_WORDS[category]), Refusal("sample.skip", f"a sample skips links to {category}"))
            for category in sample.skip
        ]
        self.skips = lru_cache(maxsize=2048)(self._skips)  # Menus repeat on every page.

    def _skips(self, url: str, text: str) -> Refusal | None:
        if self._sample.text_links_only and not text.strip():
            return NOT_A_TEXT_LINK
        words = " | ".join(_BETWEEN_WORDS.sub(" ", part).lower() for part in (text, *self._own_parts(url)))
        return next((refusal for pattern, refusal in self._skipped if pattern.search(words)), None)

    def quota(self, level: int) -> int:
        """The pages to take from each page at this level, the start being 0."""
        pages = self._sample.pages
        return pages[level] if level < len(pages) else 0

    def _own_parts(self, url: str) -> list[str]:
        """What the URL does not share with the nearest start, so that a sample of shop.example.org is not empty."""
        labels, segments, pairs = _parts(url)
        remainders = (
            [label for label in labels if label not in start_labels]
            + _after_shared(segments, start_segments)
            + [pair for pair in pairs if pair not in start_pairs]
            for start_labels, start_segments, start_pairs in self._starts
        )
        return min(remainders, key=len, default=labels + segments + pairs)


def _parts(url: str) -> tuple[list[str], list[str], list[str]]:
    path, query = path_and_query(url)
    return host_of(url).split("."), unquote_plus(path).split("/"), unquote_plus(query).split("&")


def _after_shared(segments: list[str], others: list[str]) -> list[str]:
    pairs = zip_longest(segments, others, fillvalue="")
    return [segment for segment, _ in dropwhile(lambda pair: pair[0] == pair[1], pairs) if segment]


def _whole_words(phrases: Iterable[str]) -> re.Pattern[str]:
    alternatives = "|".join(phrase.replace(" ", " ?") for phrase in phrases)
    return re.compile(rf"\b(?!ad hoc)(?:{alternatives})\b")
