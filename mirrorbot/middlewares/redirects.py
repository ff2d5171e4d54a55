"""Following the redirects of requests that are not part of the crawl, whose own are recorded instead."""

from dataclasses import replace

from scrapy import Request
from scrapy.http import Response

from mirrorbot.middlewares.base import MirrorMiddleware
from mirrorbot.net.fetch import META_KEY, Failed, Fetch
from mirrorbot.net.replies import redirect_target
from mirrorbot.policy import bounds
from mirrorbot.policy.urls import origin_of


class RedirectMiddleware(MirrorMiddleware):
    def process_response(self, request: Request, response: Response) -> Request | Response:
        fetch = Fetch.of(request)
        if fetch.visit or request.meta.get("dont_redirect") or not (target := redirect_target(response)):
            return response
        if fetch.redirects >= bounds.MAX_REDIRECTS:
            return response
        following = request.replace(
            url=target.partition("#")[0],
            meta=request.meta | {META_KEY: replace(fetch, redirects=fetch.redirects + 1), "verbatim_url": True},
            cookies={},
            dont_filter=True,
        )
        if response.status not in (307, 308) and request.method != "HEAD":
            following = following.replace(method="GET", body=b"")
            following.headers.pop(b"Content-Type", None)
        if origin_of(following.url) not in (origin := origin_of(request.url), origin.replace("http:", "https:", 1)):
            if following.body:
                raise Failed(f"it sends the form on to another site, {origin_of(following.url)}")
            following.headers.pop(b"Authorization", None)
            following.headers.pop(b"Cookie", None)
        return following
