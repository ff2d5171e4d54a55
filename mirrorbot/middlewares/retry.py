"""Trying again, later each time, and never sooner than the server asks."""

from time import monotonic

from scrapy import Request
from scrapy.http import Response

from mirrorbot.links import Kind
from mirrorbot.middlewares.base import MirrorMiddleware
from mirrorbot.net.fetch import Failed, Fetch
from mirrorbot.net.pacing import wait_before
from mirrorbot.net.replies import TRANSIENT, challenge_in, header, retry_after
from mirrorbot.policy import bounds
from mirrorbot.policy.urls import authority_of, origin_of

FREE_SLOWDOWNS = 4


class RetryMiddleware(MirrorMiddleware):
    def process_response(self, request: Request, response: Response) -> Request | Response:
        if response.status == 403 and _is_foreign_requisite(request):
            # Pages tell browsers to send no Referer to a picture host that minds one.
            del request.headers[b"Referer"]
            return request.replace(dont_filter=True)
        if response.status not in TRANSIENT or challenge_in(response):
            return response
        asked = retry_after(response.headers) or 0
        if asked > bounds.MAX_RETRY_AFTER:
            return response
        # "Too many requests" says nothing about this URL, so a few of those cost no retry. nginx says it with 503.
        throttle = self.network.pacing.host(authority_of(request.url)).throttle
        is_turned_away = response.status == 429 or (response.status == 503 and throttle.is_overloaded)
        return self._again(request, asked, is_free=is_turned_away) or response

    def process_exception(self, request: Request, exception: Exception) -> Request | None:
        return self._again(request) if isinstance(exception, Failed) and exception.transient else None

    def _again(self, request: Request, wait: float = 0, *, is_free: bool = False) -> Request | None:
        fetch = Fetch.of(request)
        # A POST that was not turned away may have had its effect, whatever became of the reply.
        is_safe = is_free or request.method not in ("POST", "PATCH")
        if fetch.retries >= self.job.network.retries or request.meta.get("dont_retry") or not is_safe:
            return None
        fetch.not_before = monotonic() + max(wait, wait_before(fetch.retries))
        if is_free and fetch.slowdowns < FREE_SLOWDOWNS:
            fetch.slowdowns += 1
        else:
            fetch.retries += 1
        return request.replace(dont_filter=True)


def _is_foreign_requisite(request: Request) -> bool:
    visit, referer = Fetch.of(request).visit, header(request.headers, b"Referer")
    return bool(visit and visit.kind == Kind.REQUISITE and referer and origin_of(referer) != origin_of(request.url))
