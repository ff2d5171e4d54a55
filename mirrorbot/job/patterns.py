"""Wildcards and regular expressions, as job files write them."""

import re
from collections.abc import Iterable
from functools import cached_property, lru_cache
from urllib.parse import unquote

from ada_url import idna_to_unicode

REGEX_PREFIX = "re:"
_NEGATION = r"(\(\?[a-z]+\))?\^\(\?!"


class UrlSpellings:
    """The forms of one serialized URL that patterns are tried on, worked out once for any number of rules."""

    __slots__ = ("exact", "folded", "paths", "wholes")

    def __init__(self, url: str) -> None:
        address, mark, query = url.partition("?")
        path_start = address.find("/", address.find("//") + 2)
        origin, path = (address, "/") if path_start < 0 else (address[:path_start], address[path_start:])
        path, query = _decoded(path), mark + _decoded(query)
        origins = [origin]
        if "xn--" in origin:
            scheme, _, host = origin.partition("//")
            name, colon, port = host.partition(":")
            origins.append(f"{scheme}//{idna_to_unicode(name)}{colon}{port}")
        self.exact = {url, *(origin + path + query for origin in origins)}
        self.paths = ((path + query).casefold(), path.casefold()) if query else (path.casefold(),)
        self.wholes = [origin.casefold() + path for origin in origins for path in self.paths]
        self.folded = " ".join(self.wholes)


_spellings_of = lru_cache(maxsize=64)(UrlSpellings)


class UrlPatterns:
    """Matches a URL against any of several patterns."""

    __slots__ = ("_regexes", "_wildcards")

    def __init__(self, patterns: Iterable[str]) -> None:
        regexes, wildcards = _by_kind(patterns)
        # "Not X" is true of a URL only if neither of its spellings is X.
        self._regexes = [(regex, all if re.match(_NEGATION, regex.pattern) else any) for regex in regexes]
        self._wildcards = [
            (_Wildcard([_decoded(piece) for piece in wildcard.split("*")]), wildcard.startswith("/"))
            for wildcard in wildcards
        ]

    def __bool__(self) -> bool:
        return bool(self._regexes or self._wildcards)

    def matches(self, url: str | UrlSpellings) -> bool:
        spellings = _spellings_of(url) if isinstance(url, str) else url
        for wildcard, on_path in self._wildcards:
            # Most rules miss most URLs, and one substring search settles that.
            if wildcard.longest in spellings.folded and any(
                map(wildcard.matches, spellings.paths if on_path else spellings.wholes)
            ):
                return True
        return any(quantifier(map(regex.search, spellings.exact)) for regex, quantifier in self._regexes)


class TextPatterns:
    """Matches a host, MIME type or query parameter against any of several patterns."""

    __slots__ = ("_regexes", "_wildcards")

    def __init__(self, patterns: Iterable[str]) -> None:
        self._regexes, wildcards = _by_kind(patterns)
        self._wildcards = [_Wildcard(wildcard.split("*")) for wildcard in wildcards]

    def __bool__(self) -> bool:
        return bool(self._regexes or self._wildcards)

    def matches(self, text: str) -> bool:
        folded = text.casefold()
        for wildcard in self._wildcards:
            if wildcard.longest in folded and wildcard.matches(folded):
                return True
        return any(regex.search(text) for regex in self._regexes)


class TextBody:
    """A file's text, folded once for any number of rules."""

    def __init__(self, text: str) -> None:
        self.exact = text

    @cached_property
    def folded(self) -> str:
        return _folded_words(self.exact)


class Phrases:
    """Finds any of several phrases in a text, in any letter case and however its lines are wrapped."""

    def __init__(self, patterns: Iterable[str]) -> None:
        self._regexes, phrases = _by_kind(patterns)
        self._phrases = [_folded_words(phrase) for phrase in phrases]

    def matches(self, body: TextBody) -> bool:
        return any(phrase in body.folded for phrase in self._phrases) or any(
            regex.search(body.exact) for regex in self._regexes
        )


class _Wildcard:
    """The literal pieces between the stars. Taking each at its first place needs no backtracking."""

    __slots__ = ("_inner", "_pieces", "longest")

    def __init__(self, pieces: list[str]) -> None:
        self._pieces = [piece.casefold() for piece in pieces]
        self._inner = self._pieces[1:-1]
        self.longest = max(self._pieces, key=len)

    def matches(self, folded: str) -> bool:
        first, last = self._pieces[0], self._pieces[-1]
        if len(self._pieces) == 1:
            return folded == first
        position, end = len(first), len(folded) - len(last)
        if position > end or not folded.startswith(first) or not folded.endswith(last):
            return False
        for piece in self._inner:
            position = folded.find(piece, position, end)
            if position < 0:
                return False
            position += len(piece)
        return True


def _by_kind(patterns: Iterable[str]) -> tuple[list[re.Pattern[str]], list[str]]:
    regexes, wildcards = [], []
    for pattern in patterns:
        if pattern.startswith(REGEX_PREFIX):
            regexes.append(re.compile(pattern.removeprefix(REGEX_PREFIX)))
        else:
            wildcards.append(pattern)
    return regexes, wildcards


def _folded_words(text: str) -> str:
    return re.sub(r"[^\S ]\s*| \s+", " ", text.casefold())


def _decoded(text: str) -> str:
    return unquote(text, errors="surrogateescape")
