"""The job's download rules, which cut a response off as soon as its verdict is certain."""

from scrapy import Request
from scrapy.crawler import Crawler
from scrapy.exceptions import NotConfigured
from scrapy.http import Headers

from mirrorbot.middlewares.base import MirrorMiddleware
from mirrorbot.net.fetch import Fetch, Refused
from mirrorbot.net.replies import header, last_modified
from mirrorbot.policy.refusal import Refusal
from mirrorbot.policy.rules import Facts, RuleList
from mirrorbot.store.records import mime_of


class RulesMiddleware(MirrorMiddleware):
    """What only the whole body can settle is judged when the response is recorded."""

    def __init__(self, crawler: Crawler) -> None:
        super().__init__(crawler)
        self._rules = RuleList("download", self.job.rules.download, self.job.rules.unknown_size)
        if not self._rules:
            raise NotConfigured

    def process_request(self, request: Request) -> None:
        fetch = Fetch.of(request)
        if fetch.visit and not fetch.visit.is_start and RuleInspector not in map(type, fetch.inspectors):
            fetch.inspectors += (RuleInspector(self._rules, Facts(request.url, fetch.visit.kind)),)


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
