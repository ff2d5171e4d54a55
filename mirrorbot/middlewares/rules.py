"""The job's download rules, which cut a response off as soon as its verdict is certain."""

from scrapy import Request
from scrapy.crawler import Crawler
from scrapy.exceptions import NotConfigured

from mirrorbot.middlewares.base import MirrorMiddleware
from mirrorbot.net.fetch import Fetch
from mirrorbot.net.rule_inspector import RuleInspector
from mirrorbot.policy.rules import Facts, RuleList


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
