"""Cookies, kept in memory for one run."""

import re
from collections import defaultdict
from collections.abc import Hashable, Iterator
from http.cookiejar import Cookie, DefaultCookiePolicy
from pathlib import Path

from scrapy import Request
from scrapy.crawler import Crawler
from scrapy.exceptions import NotConfigured
from scrapy.http import HtmlResponse, Response
from scrapy.http.cookies import CookieJar, WrappedRequest
from scrapy.utils.python import to_unicode

from mirrorbot.middlewares.base import MirrorMiddleware
from mirrorbot.net.fetch import Fetch
from mirrorbot.policy.urls import host_of, is_public_suffix
from mirrorbot.session.trust import is_all_https

_RELOAD = re.compile(rb"""(?i)<meta\s+http-equiv=["']?refresh["']?\s+content=["']?[01];?["'\s>]""")


class CookiesMiddleware(MirrorMiddleware):
    """Scrapy's own sends a host's cookies to its subdomains, and downloads the public suffix list."""

    def __init__(self, crawler: Crawler) -> None:
        super().__init__(crawler)
        session = self.job.session
        if not session.cookies:
            raise NotConfigured
        policy = DefaultCookiePolicy(strict_ns_domain=DefaultCookiePolicy.DomainStrictNonDomain)
        self._jars: dict[Hashable, CookieJar] = defaultdict(lambda: CookieJar(policy))  # by meta["cookiejar"]
        self.jar = self._jars[None]
        self._is_empty = True
        if session.cookie_file:
            self._load(session.cookie_file)

    def process_request(self, request: Request) -> None:
        if request.meta.get("dont_merge_cookies"):
            return
        if request.cookies:
            self._keep(Response(request.url, headers={"Set-Cookie": list(_set_cookie_lines(request))}), request)
        if not self._is_empty:
            self._add_header(request, self._jars[request.meta.get("cookiejar")])

    def process_response(self, request: Request, response: Response) -> Request | Response:
        is_wanted = b"Set-Cookie" in response.headers and not request.meta.get("dont_merge_cookies")
        # A late reply to a request of the old session would put its anonymous cookie over that of the new login.
        if is_wanted and not self.network.is_outdated(Fetch.of(request)):
            self._keep(response, request)
            if b"Cookie" not in request.headers and _only_reloads(response) and self._has_cookies_for(request):
                return request.replace(dont_filter=True)
        return response

    def _load(self, path: Path) -> None:
        from mirrorbot.job.cookie_file import read_cookie_file

        is_secure = is_all_https(self.job)
        for cookie in read_cookie_file(path):
            cookie.secure |= is_secure
            cookie.domain = _as_filed(cookie)
            self.jar.set_cookie(cookie)
        self._is_empty = False

    def _add_header(self, request: Request, jar: CookieJar) -> None:
        """The jar's cookies follow those of a Cookie header that was given, and replace any of the same name."""
        fetch = Fetch.of(request)
        given = b"; ".join(request.headers.pop(b"Cookie", None) or ()).removesuffix(fetch.jar_cookies)
        if "//[" in request.url:
            jar.jar.add_cookie_header(WrappedRequest(request))  # type: ignore[arg-type]  # Scrapy's way misses IPv6.
        else:
            jar.add_cookie_header(request)
        fetch.jar_cookies = request.headers.get(b"Cookie") or b""
        if given:
            names = {pair.partition(b"=")[0] for pair in fetch.jar_cookies.split(b"; ")}
            kept = [pair for pair in map(bytes.strip, given.split(b";")) if pair.partition(b"=")[0] not in names]
            request.headers[b"Cookie"] = b"; ".join(filter(None, [*kept, fetch.jar_cookies]))

    def _has_cookies_for(self, request: Request) -> bool:
        self.process_request(request)
        return b"Cookie" in request.headers

    def _keep(self, response: Response, request: Request) -> None:
        jar = self._jars[request.meta.get("cookiejar")]
        for cookie in jar.make_cookies(response, request):
            if not _is_too_wide(cookie, request):
                # What was learned over https is never sent in the clear.
                cookie.secure |= request.url.startswith("https:")
                jar.set_cookie_if_ok(cookie, request)
                self._is_empty = False


def _set_cookie_lines(request: Request) -> Iterator[str]:
    """`Request(cookies=...)`, in either of its forms, as a server would set them."""
    if isinstance(request.cookies, dict):
        yield from (f"{_text(name)}={_text(value)}; Path=/" for name, value in request.cookies.items())
        return
    for cookie in request.cookies:
        line = f"{_text(cookie['name'])}={_text(cookie['value'])}; Path={_text(cookie.get('path') or '/')}"
        if cookie.get("domain"):
            line += f"; Domain={_text(cookie['domain'])}"
        yield line + "; Secure" * bool(cookie.get("secure"))


def _only_reloads(response: Response) -> bool:
    """Some sites greet a visitor with a cookie and a page that asks for itself again."""
    return isinstance(response, HtmlResponse) and len(response.body) < 2048 and bool(_RELOAD.search(response.body))


def _text(value: object) -> str:
    return to_unicode(value, errors="replace") if isinstance(value, bytes) else str(value)


def _as_filed(cookie: Cookie) -> str:
    """http.cookiejar files an IPv6 address in brackets, and adds ".local" to a host that has no dot."""
    host = cookie.domain.removeprefix(".")
    if "." in host:
        return cookie.domain
    return f"[{host.strip('[]')}].local" if ":" in host else f"{host}.local"


def _is_too_wide(cookie: Cookie, request: Request) -> bool:
    domain = cookie.domain.removeprefix(".")
    return cookie.domain_specified and domain != host_of(request.url) and is_public_suffix(domain)
