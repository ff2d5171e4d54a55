"""Cookies, kept in memory for one run."""

from http.cookiejar import Cookie, DefaultCookiePolicy

from scrapy import Request
from scrapy.crawler import Crawler
from scrapy.exceptions import NotConfigured
from scrapy.http import Response
from scrapy.http.cookies import CookieJar

from mirrorbot.middlewares.base import MirrorMiddleware
from mirrorbot.policy.urls import host_of, is_public_suffix


class CookiesMiddleware(MirrorMiddleware):
    """Scrapy's own sends a host's cookies to its subdomains, and downloads the public suffix list."""

    def __init__(self, crawler: Crawler) -> None:
        super().__init__(crawler)
        if not self.job.session.cookies:
            raise NotConfigured
        self.jar = CookieJar(DefaultCookiePolicy(strict_ns_domain=DefaultCookiePolicy.DomainStrictNonDomain))
        self._is_empty = True
        if self.job.session.cookie_file:
            from mirrorbot.job.cookie_file import read_cookie_file

            for cookie in read_cookie_file(self.job.session.cookie_file):
                self.jar.set_cookie(cookie)
                self._is_empty = False

    def process_request(self, request: Request) -> None:
        if request.meta.get("dont_merge_cookies"):
            return
        if isinstance(request.cookies, dict) and request.cookies:
            lines = [f"{name!s}={value!s}; Path=/" for name, value in request.cookies.items()]
            self._keep(Response(request.url, headers={"Set-Cookie": lines}), request)
        if not self._is_empty:
            request.headers.pop(b"Cookie", None)
            self.jar.add_cookie_header(request)

    def process_response(self, request: Request, response: Response) -> Response:
        if b"Set-Cookie" in response.headers and not request.meta.get("dont_merge_cookies"):
            self._keep(response, request)
        return response

    def _keep(self, response: Response, request: Request) -> None:
        for cookie in self.jar.make_cookies(response, request):
            if not _is_too_wide(cookie, request):
                # What was learned over https is never sent in the clear.
                cookie.secure |= request.url.startswith("https:")
                self.jar.set_cookie_if_ok(cookie, request)
                self._is_empty = False


def _is_too_wide(cookie: Cookie, request: Request) -> bool:
    domain = cookie.domain.removeprefix(".")
    return cookie.domain_specified and domain != host_of(request.url) and is_public_suffix(domain)
