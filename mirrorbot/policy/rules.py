"""The follow, download and save lists: the first matching rule wins, and no match allows."""

from __future__ import annotations

import time
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, field
from enum import Enum
from functools import lru_cache
from typing import TYPE_CHECKING, Final

from mirrorbot.job.patterns import Phrases, TextBody, TextPatterns, UrlPatterns
from mirrorbot.links.kinds import Kind
from mirrorbot.policy.refusal import Refusal
from mirrorbot.policy.urls import authority_of, without_port

if TYPE_CHECKING:
    from mirrorbot.job import Rule


class Undecided(Enum):
    """More of the body must arrive before the verdict is certain."""

    UNDECIDED = "undecided"


UNDECIDED: Final = Undecided.UNDECIDED


@dataclass(slots=True)
class Facts:
    """What is known of a URL so far. The caller updates it as the body arrives."""

    url: str
    kind: Kind
    type: str = ""
    modified: float | None = None
    now: float = field(default_factory=time.time)
    size: int | None = None
    """The total after decompression, where known."""
    received: int = 0
    complete: bool = False
    text: Callable[[], str | None] | None = None
    """Gives the complete body's text, or None for a binary."""
    declared: bool = True
    """Whether the size was known at the headers. It is false if the facts are made without one."""

    def __post_init__(self) -> None:
        if self.size is None:
            self.declared = False


class _Matcher:
    """One rule, compiled."""

    def __init__(self, name: str, number: int, rule: Rule) -> None:
        self.rule = rule
        self.verdict = None if rule.allow else Refusal(f"rules.{name}", f"denied by rule {number} ({_describe(rule)})")
        self.is_sized = rule.size_at_least is not None or rule.size_at_most is not None
        self.text = Phrases(rule.text) if rule.text else None
        self._url = UrlPatterns(rule.url) if rule.url else None
        self._host = TextPatterns(rule.host) if rule.host else None
        self._type = TextPatterns(rule.type) if rule.type else None

    def takes_sort(self, authority: str, is_page: bool, type_: str) -> bool:
        """The conditions on what many URLs have in common."""
        return (
            (self.rule.kind is None or (self.rule.kind == "page") == is_page)
            and (self._type is None or self._type.matches(type_))
            and (self._host is None or self._host.matches(without_port(authority)) or self._host.matches(authority))
        )

    def takes_url(self, url: str) -> bool:
        return self._url is None or self._url.matches(url)

    def takes_age(self, facts: Facts) -> bool:
        limit = self.rule.older_than
        return limit is None or (facts.modified is not None and facts.now - facts.modified > limit)

    def takes_size(self, size: int) -> bool:
        least, most = self.rule.size_at_least, self.rule.size_at_most
        return (least is None or size >= least) and (most is None or size <= most)


class _Group:
    """Neighbouring rules behind one combined test of their patterns, which most URLs fail."""

    SIZE = 16

    def __init__(self, matchers: list[_Matcher]) -> None:
        self._matchers = matchers
        self._without_url = [matcher for matcher in matchers if not matcher.rule.url]
        self._urls = UrlPatterns(tuple(pattern for matcher in matchers for pattern in matcher.rule.url))

    def matchers_for(self, url: str) -> list[_Matcher]:
        if self._urls and self._urls.matches(url):
            return [matcher for matcher in self._matchers if matcher.takes_url(url)]
        return self._without_url


class RuleList:
    def __init__(self, name: str, rules: Sequence[Rule], unknown_size: str = "measure") -> None:
        """`name` is follow, download or save."""
        self._matchers = [_Matcher(name, number, rule) for number, rule in enumerate(rules, 1)]
        self._groups_for = lru_cache(maxsize=512)(self._find_groups)
        self._unknown_size = unknown_size
        # A download is judged again at every chunk.
        self._matchers_for = lru_cache(maxsize=512)(self._find_matchers)

    def __bool__(self) -> bool:
        return bool(self._matchers)

    def judge(self, facts: Facts) -> Refusal | Undecided | None:
        """None allows. The answer is UNDECIDED only while the rest of the body could still change it."""
        matchers = [
            matcher
            for matcher in self._matchers_for(facts.url, facts.kind == Kind.PAGE, facts.type)
            if matcher.takes_age(facts)
        ]
        if not matchers:
            return None
        if facts.size is not None or facts.complete:
            return self._verdict(matchers, facts, facts.received if facts.size is None else facts.size)
        return _agreed(self._verdict(matchers, facts, size) for size in _possible_sizes(matchers, facts.received))

    def _find_matchers(self, url: str, is_page: bool, type_: str) -> list[_Matcher]:
        groups = self._groups_for(authority_of(url), is_page, type_)
        return [matcher for group in groups for matcher in group.matchers_for(url)]

    def _find_groups(self, authority: str, is_page: bool, type_: str) -> list[_Group]:
        matchers = [matcher for matcher in self._matchers if matcher.takes_sort(authority, is_page, type_)]
        return [_Group(matchers[at : at + _Group.SIZE]) for at in range(0, len(matchers), _Group.SIZE)]

    def _verdict(self, matchers: list[_Matcher], facts: Facts, size: int) -> Refusal | Undecided | None:
        """The verdict if the body turns out to have this size."""
        if_text_matches: list[Refusal | None] = []
        text = facts.text() if facts.complete and facts.text and any(matcher.text for matcher in matchers) else None
        body = None if text is None else TextBody(text)
        for matcher in matchers:
            verdict = matcher.verdict
            if matcher.is_sized and not facts.declared and self._unknown_size != "measure":
                if self._unknown_size == "skip":
                    continue
                verdict = None if self._unknown_size == "allow" else _NO_SIZE
            elif not matcher.takes_size(size):
                continue
            if matcher.text is None or (body and matcher.text.matches(body)):
                return _agreed([verdict, *if_text_matches])
            if not facts.complete:
                if_text_matches.append(verdict)
        return _agreed([None, *if_text_matches])


_NO_SIZE = Refusal("rules.unknown_size", "a size rule applies, and the server gave no size")


def _possible_sizes(matchers: list[_Matcher], received: int) -> list[int]:
    """One size from each range in which the rules judge alike."""
    steps = {matcher.rule.size_at_least for matcher in matchers if matcher.rule.size_at_least is not None}
    steps |= {matcher.rule.size_at_most + 1 for matcher in matchers if matcher.rule.size_at_most is not None}
    return [received, *(size for size in steps if size > received)]


def _agreed(verdicts: Iterable[Refusal | Undecided | None]) -> Refusal | Undecided | None:
    """The first verdict, if all allow or all deny."""
    others = iter(verdicts)
    first = next(others)
    return first if all(type(other) is type(first) for other in others) else UNDECIDED


def _describe(rule: Rule) -> str:
    conditions = [", ".join(rule.url)] if rule.url else []
    for name, patterns in (("host", rule.host), ("type", rule.type), ("text", rule.text)):
        if patterns:
            conditions.append(f"{name} {', '.join(patterns)}")
    if rule.kind:
        conditions.append(f"kind {rule.kind}")
    if rule.size_at_least is not None:
        conditions.append(f"at least {rule.size_at_least:,} bytes")
    if rule.size_at_most is not None:
        conditions.append(f"at most {rule.size_at_most:,} bytes")
    if rule.older_than is not None:
        unit, seconds = next((pair for pair in _TIME_UNITS if rule.older_than % pair[1] == 0), ("s", 1))
        conditions.append(f"older than {rule.older_than / seconds:g}{unit}")
    return "deny: " + "; ".join(conditions)


_TIME_UNITS = (("d", 86400), ("h", 3600), ("m", 60))
