"""Following the redirects of requests that are not part of the crawl, whose own are recorded instead."""

from dataclasses import replace

from scrapy import Request
from scrapy.http import Response

from mirrorbot.middlewares.base import MirrorMiddleware
from mirrorbot.net.fetch import META_KEY, Failed, Fetch
from mirrorbot.net.replies import redirect_target
from mirrorbot.policy import bounds
from mirrorbot.policy.urls import origin_of

# Any other header may be a credential, so it stays with the site that it was written for.
_HARMLESS = (b"accept", b"user-agent", b"referer", b"range", b"cache-control")


class RedirectMiddleware(MirrorMiddleware):
    def process_response(self, request: Request, response: Response) -> Request | Response:
        fetch = Fetch.of(request)
        if fetch.visit or request.meta.get("dont_redirect") or not (target := redirect_target(response)):
            return response
        if fetch.redirects >= bounds.MAX_REDIRECTS:
            return response
        onward = replace(fetch, redirects=fetch.redirects + 1, was_challenged=False)
        following = request.replace(
            url=target.partition("#")[0],
            meta=request.meta | {META_KEY: onward, "verbatim_url": True},
            cookies={},
            dont_filter=True,
        )
        if response.status not in (307, 308) and request.method != "HEAD":
            following = following.replace(method="GET", body=b"")
            for name in (b"Content-Type", b"Content-Length", b"Origin"):
                following.headers.pop(name, None)
        if origin_of(following.url) not in (origin := origin_of(request.url), origin.replace("http:", "https:", 1)):
            if following.body:
                raise Failed(f"it sends the form on to another site, {origin_of(following.url)}")
            for name in list(following.headers):
                if not name.lower().startswith(_HARMLESS):
                    del following.headers[name]
        return following
