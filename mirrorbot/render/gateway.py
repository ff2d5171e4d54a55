"""The way from one tab to the network: through the job's rules, the shared cache and the crawl's downloader."""

from collections.abc import Hashable, Iterable
from http.cookiejar import Cookie

from scrapy import Request
from scrapy.crawler import Crawler

from mirrorbot.crawl.frontier import BARRED
from mirrorbot.crawl.hooks import Link
from mirrorbot.crawl.site import SiteCrawl
from mirrorbot.links import decode
from mirrorbot.net.fetch import Failed, Fetch, Refused
from mirrorbot.net.replies import header, last_modified
from mirrorbot.net.rule_inspector import RuleInspector
from mirrorbot.policy.refusal import Refusal
from mirrorbot.policy.rules import Facts, RuleList
from mirrorbot.policy.urls import authority_of, host_of, origin_of, registered_domain
from mirrorbot.render.cache import ReplyCache
from mirrorbot.render.cookies import TabCookies
from mirrorbot.render.messages import CODE, Call, Reply
from mirrorbot.render.permits import change_refusal
from mirrorbot.render.saved import reply_from, reusable_file
from mirrorbot.store.records import Bar, Visit, mime_of


class Gateway:
    def __init__(
        self, crawler: Crawler, site: SiteCrawl, cache: ReplyCache, page: Visit, page_url: str, jar: Iterable[Cookie]
    ) -> None:
        self._engine = crawler.engine
        self._site = site
        self._cache = cache
        self._page = page
        self._page_url = page_url
        self._rules = RuleList("download", site.job.rules.download, site.job.rules.unknown_size)
        self._asked: set[Hashable] = set()
        self.is_logged_in = site.reader.is_logged_in
        self.cookies = TabCookies(jar, page_url)

    async def answer(self, call: Call) -> Reply:
        """Raises `IgnoreRequest`, as a download does."""
        try:
            if refusal := self._refusal(call):
                raise Refused(refusal)
            reply = await self._reply(call)
            if refusal := self._download_refusal(call, reply):
                raise Refused(refusal)
        except Refused as refused:
            # The crawl reports pictures and styles itself. A query may hold a key, and changes from page to page.
            if call.is_data or call.purpose == "Script":
                id = self._site.numbering.id_of(call.url.partition("?")[0])
                self._site.frontier.refuse(id, self._page, refused.refusal)
            raise
        return reply

    def begin_view(self) -> None:
        """What the page asks for from now on is for another route, and not a repeat."""
        self._asked.clear()

    def is_own(self, url: str) -> bool:
        """Whether a URL belongs to the page's site, and not to a third party."""
        return registered_domain(host_of(url)) == registered_domain(host_of(self._page_url))

    def expected_wait(self, url: str, requests: int) -> float:
        """The seconds for which politeness may hold back so many requests."""
        host = self._site.network.pacing.host(authority_of(url))
        gap = max(self._site.job.network.delay, host.crawl_delay, host.throttle.gap)
        return gap * (requests + len(self._site.queue.taken))

    def _refusal(self, call: Call) -> Refusal | None:
        scope, should_follow = self._site.scope, self._site.hooks.should_follow
        if refusal := scope.refusal(call.url, call.kind, self._page.depth + scope.cost(call.kind)):
            return refusal
        if should_follow and not should_follow(Link(call.url, is_requisite=True, page=self._page_url)):
            return BARRED[Bar.HOOK]
        return change_refusal(call, avoids_actions=self.is_logged_in and self._site.job.session.avoid_actions)

    def _download_refusal(self, call: Call, reply: Reply) -> Refusal | None:
        if not self._rules or reply.status != 200 or call.method == "OPTIONS":
            return None
        content_type = header(reply.headers, b"Content-Type")
        facts = Facts(call.url, call.kind, mime_of(content_type), last_modified(reply.headers))
        facts.size, facts.complete, facts.declared = len(reply.body), True, b"Content-Length" in reply.headers
        facts.text = lambda: None if call.purpose in ("Image", "Font") else decode(reply.body, content_type, call.url)
        verdict = self._rules.judge(facts)
        return verdict if isinstance(verdict, Refusal) else None

    async def _reply(self, call: Call) -> Reply:
        key = self._key(call)
        new_cookies = self.cookies.take_new(call) if call.is_data or call.purpose == "Document" else {}
        # A script that asks again, or after setting a cookie, expects another answer.
        wants_news = new_cookies or (key in self._asked and (call.is_data or call.purpose == "Document"))
        self._asked.add(key)
        if wants_news or call.method == "POST" or self._site.scope.revisits(call.url):
            return await self._download(call, new_cookies)
        if reply := await self._cache.get_or_claim(key):
            return reply
        try:
            if failure := self._cache.failures.get(call.url):
                raise failure.with_traceback(None)
            reply = await self._download(call, {})
            if not call.is_data:
                for name in {key, call.url}:
                    self._cache.share(name, reply, with_redirects=call.purpose != "Document")
            elif "no-store" not in header(reply.headers, b"Cache-Control"):
                self._cache.share(key, reply)
        except Failed as error:
            if call.purpose in CODE and not self.is_own(call.url):
                self._cache.failures[call.url] = error
            raise
        finally:
            self._cache.release(key)
        return reply

    def _key(self, call: Call) -> Hashable:
        """The bare URL for a request that is like the crawl's own."""
        headers = call.sent_headers
        if headers.get("origin") == origin_of(call.url):
            del headers["origin"]
        if call.is_data:
            return call.method, call.url, frozenset(headers.items()), self._is_anonymous(call)
        return (call.url, headers["origin"]) if headers else call.url

    def _is_anonymous(self, call: Call) -> bool:
        """Whether the browser withholds its cookies from a script's request to another origin."""
        is_foreign = call.headers.get("origin") not in (None, origin_of(call.url))
        return call.is_data and is_foreign and "cookie" not in call.headers

    async def _download(self, call: Call, new_cookies: dict[str, str]) -> Reply:
        # The mirror does not keep the headers that a request to another origin needs.
        known = reusable_file(self._site, call.url) if self._key(call) == call.url else None
        fetch = Fetch(known=known, is_conditional=bool(known))
        if self._rules and call.method != "OPTIONS":
            fetch.inspectors = (RuleInspector(self._rules, Facts(call.url, call.kind)),)
        reply = Reply.of(await self._engine.download_async(self._request(call, fetch, new_cookies)))
        if not self._is_anonymous(call):
            self.cookies.note(reply)
        return reply_from(self._site.mirror, known) if known and reply.status == 304 else reply

    def _request(self, call: Call, fetch: Fetch, new_cookies: dict[str, str]) -> Request:
        request = fetch.request(call.url, call.headers.get("referer"))
        request.headers.update(call.sent_headers)
        # The browser follows a redirect itself, so that each step is judged.
        request.meta.update(dont_redirect=True, dont_merge_cookies=self._is_anonymous(call))
        return request.replace(method=call.method, body=call.body, cookies=new_cookies)
