"""The requests that a session makes outside the crawl, through the same middlewares."""

from scrapy.crawler import Crawler
from scrapy.http import Response

from mirrorbot.net.fetch import Failed, Fetch, Refused
from mirrorbot.net.replies import header
from mirrorbot.policy.bounds import MIB
from mirrorbot.policy.urls import origin_of
from mirrorbot.session.pages import Page
from mirrorbot.session.submission import Submission
from mirrorbot.session.url_sessions import UrlSessions

A_LOOK = 2 * MIB  # read of a reply that may turn out to be any file


def page_of(response: Response) -> Page:
    return Page(response.url, response.body, header(response.headers, b"Content-Type"))


def reason_of(error: Failed | Refused) -> str:
    key = error.key if isinstance(error, Failed) else error.refusal.key
    return f"{error}. See {key}." if key else f"{error}."


class Visitor:
    def __init__(self, crawler: Crawler, url_sessions: UrlSessions) -> None:
        self._crawler = crawler
        self._url_sessions = url_sessions

    async def open(self, url: str, *, as_stranger: bool = False) -> Response:
        """Where `url` leads in the end. Its own session id, if it has one, is the server's latest."""
        request = Fetch(keep_at_most=A_LOOK).request(url.partition("#")[0])
        request.meta["dont_merge_cookies"] = as_stranger
        return await self._crawler.engine.download_async(request)

    async def ask(self, url: str, referer: str | None = None, *, as_stranger: bool = False) -> Response:
        """The very reply that the crawl would get."""
        request = Fetch(keep_at_most=A_LOOK).request(url if as_stranger else self._url_sessions.added_to(url), referer)
        request.meta.update(dont_redirect=True, dont_merge_cookies=as_stranger)
        return await self._crawler.engine.download_async(request)

    async def send(self, submission: Submission, page_url: str) -> Response:
        url = submission.url if submission.is_login else self._url_sessions.added_to(submission.url)
        request = Fetch().request(url, page_url)
        if submission.method == "POST":
            content_type, body = submission.body()
            request = request.replace(method="POST", body=body)
            request.headers.update({"Content-Type": content_type, "Origin": origin_of(page_url)})
        return await self._crawler.engine.download_async(request)
