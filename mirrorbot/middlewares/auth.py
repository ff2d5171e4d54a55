"""HTTP Basic and Digest logins."""

import re
from base64 import b64encode
from collections import Counter

from aiohttp import ClientHandlerType, ClientMiddlewareType, ClientRequest, ClientResponse, DigestAuthMiddleware
from scrapy import Request
from scrapy.crawler import Crawler
from scrapy.exceptions import NotConfigured
from scrapy.http import Response

from mirrorbot.errors import MirrorError
from mirrorbot.job import Auth
from mirrorbot.middlewares.base import MirrorMiddleware
from mirrorbot.net.fetch import Failed, Fetch
from mirrorbot.policy.urls import authority_of, origin_of
from mirrorbot.session.trust import auth_by_origin

MOST_REFUSALS = 5  # of a password that has never worked; more could lock the account


class AuthMiddleware(MirrorMiddleware):
    """Nothing is sent before a server's first challenge, so one that wants Digest never sees the password.

    The header is added as the request leaves, and so is in no `Request` that a redirect or a log could pass on.
    """

    def __init__(self, crawler: Crawler) -> None:
        super().__init__(crawler)
        self._logins = auth_by_origin(self.job)
        if not self._logins:
            raise NotConfigured
        self._signers: dict[str, ClientMiddlewareType] = {}
        self._accepted: set[str] = set()
        self._refusals: Counter[str] = Counter()

    def process_request(self, request: Request) -> None:
        has_own = b"Authorization" in request.headers
        Fetch.of(request).signer = None if has_own else self._signers.get(origin_of(request.url))

    def process_response(self, request: Request, response: Response) -> Request | Response:
        origin, fetch = origin_of(request.url), Fetch.of(request)
        if origin not in self._logins or b"Authorization" in request.headers:
            return response
        if response.status != 401:
            if fetch.was_challenged:
                self._accepted.add(origin)
            return response
        if not fetch.signer and (signer := self._signers.get(origin) or _signer(self._logins[origin], response)):
            self._signers[origin], fetch.was_challenged = signer, True
            return request.replace(dont_filter=True)
        if not (fetch.signer and fetch.visit) or origin in self._accepted:
            return response
        self._refusals[origin] += 1
        if fetch.visit.is_start or self._refusals[origin] >= MOST_REFUSALS:
            raise MirrorError(
                f"The login failed: {authority_of(origin)} answers 401 to the user name and password in session.auth."
            )
        raise Failed("it answers 401 to the user name and password", key="session.auth")


def _signer(login: Auth, response: Response) -> ClientMiddlewareType | None:
    challenges = b",".join(response.headers.getlist(b"WWW-Authenticate")).lower()
    # aiohttp answers Digest only if that is the first offer, and cannot write a colon in a name.
    if challenges.startswith(b"digest ") and ":" not in login.user:
        return DigestAuthMiddleware(login.user, login.password.value)
    if challenges and not re.search(rb"(?:^|,)\s*basic\b", challenges):
        return None
    credentials = b64encode(f"{login.user}:{login.password.value}".encode(errors="replace")).decode()

    async def sign(request: ClientRequest, handler: ClientHandlerType) -> ClientResponse:
        request.headers["Authorization"] = f"Basic {credentials}"
        return await handler(request)

    return sign
