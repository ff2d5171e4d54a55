"""Traps that a URL gives away by itself: paths and queries that grow by repeating."""

import re

from mirrorbot.policy.refusal import Refusal
from mirrorbot.policy.urls import path_and_query

KEY = "scope.avoid_traps"
REPEATING_PATH = Refusal(KEY, "the path repeats itself endlessly")
GROWING_QUERY = Refusal(KEY, "the query grows endlessly")
NESTED_URL = Refusal(KEY, "the URL is wrapped in itself again and again")

_MAX_SEGMENTS = 64
_MAX_PARAMETERS = 200
_MAX_REPEATED_PARAMETERS = 3
_MAX_NESTED_QUERIES = 4
_LONGEST_CYCLE = 8

_NUMBER = re.compile(r"\d+|[0-9a-f]{2}")
_INNER_QUERY = re.compile(r"(?:\?|%(?:25)*+3[Ff])[\w.-]++(?:=|%(?:25)*+3[Dd])")
_ESCAPED_OVER_AND_OVER = re.compile(r"%25252525|amp(?:(?:;|%3[Bb])amp){3}")


def trap_in(url: str) -> Refusal | None:
    path, query = path_and_query(url)
    if _path_repeats(path):
        return REPEATING_PATH
    if "&" in query and _query_repeats(query):
        return GROWING_QUERY
    if (query or "%" in path) and _is_nested(url):
        return NESTED_URL
    return None


def _path_repeats(path: str) -> bool:
    segments = path[1:].split("/")
    if len(segments) > _MAX_SEGMENTS:
        return True
    if len(segments) - len(set(segments)) < 3:
        return False
    # Numbers repeat in dates, map tiles, hash buckets and split ids such as /000/000/000/001/.
    words = [segment for segment in segments[:-1] if not _NUMBER.fullmatch(segment)]
    if len(words) > 3 * len(set(words)):
        return True
    return any(_has_cycle(segments, length) for length in range(1, _LONGEST_CYCLE + 1))


def _has_cycle(segments: list[str], length: int) -> bool:
    """Whether some `length` segments follow themselves more often than real paths have them do."""
    run = 0
    for index in range(length, len(segments)):
        run = run + 1 if segments[index] == segments[index - length] else 0
        times = 1 + run // length
        if times >= 3:
            numbers = all(map(_NUMBER.fullmatch, segments[index - length : index]))
            if times >= (10 if numbers else 4 if length == 1 else 3):
                return True
    return False


def _query_repeats(query: str) -> bool:
    return query.count("&") >= _MAX_PARAMETERS or repeated_parameters(query) > _MAX_REPEATED_PARAMETERS


def repeated_parameters(query: str) -> int:
    """How many parameters repeat an earlier one, name and value. Arrays such as `row[]=0` do so rightly."""
    pairs = [pair for pair in query.split("&") if pair and "[]=" not in pair and "%5B%5D=" not in pair]
    return len(pairs) - len(set(pairs))


def _is_nested(url: str) -> bool:
    return bool(_ESCAPED_OVER_AND_OVER.search(url)) or len(_INNER_QUERY.findall(url)) > _MAX_NESTED_QUERIES
