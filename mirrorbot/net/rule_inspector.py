"""Judging a download by the job's rules while it arrives."""

from scrapy.http import Headers

from mirrorbot.net.fetch import Refused
from mirrorbot.net.replies import header, last_modified
from mirrorbot.policy.refusal import Refusal
from mirrorbot.policy.rules import Facts, RuleList
from mirrorbot.store.records import mime_of


class RuleInspector:
    def __init__(self, rules: RuleList, facts: Facts) -> None:
        self._rules = rules
        self._facts = facts
        self._is_allowed = False

    def begin(self, headers: Headers, size: int | None) -> None:
        self._facts.type = mime_of(header(headers, b"Content-Type"))
        self._facts.modified = last_modified(headers)
        self._facts.size, self._facts.declared = size, size is not None
        self._is_allowed = False
        self.advance(0)

    def advance(self, received: int) -> None:
        if self._is_allowed:
            return
        self._facts.received = received
        verdict = self._rules.judge(self._facts)
        if isinstance(verdict, Refusal):
            raise Refused(verdict)
        self._is_allowed = verdict is None
