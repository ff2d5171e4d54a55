"""Telling whether a reply asks for a login in place of content, and whether the session is still alive."""

from __future__ import annotations

import re
from collections import deque
from contextlib import suppress
from enum import Enum, auto
from typing import TYPE_CHECKING, NamedTuple

from scrapy.http import HtmlResponse, Response

from mirrorbot.crawl.verdicts import GONE
from mirrorbot.net.fetch import Failed, Refused
from mirrorbot.net.replies import challenge_in, header, redirect_target
from mirrorbot.policy.identity import Identity
from mirrorbot.session.pages import Page, is_login_url
from mirrorbot.session.visitor import Visitor, page_of, reason_of

if TYPE_CHECKING:
    from mirrorbot.job import Job

CANDIDATES = 3  # recent pages among which a witness is looked for
MOST_FALSE_ALARMS = 3  # pages of a live session without the usual sign, after which its absence means nothing


class _Probe(NamedTuple):
    url: str
    is_signed: bool  # whether the session was shown it with the usual sign


class Obstacle(Enum):
    LOGIN_PAGE = auto()  # in place of the content, or behind a redirect
    UNAUTHORIZED = auto()
    FORBIDDEN = auto()
    LOGIN_BOX = auto()  # a login form beside other content, which some sites show to everybody
    NO_SIGN = auto()  # a page without the `expect` or the log-out link that the others have
    GONE = auto()  # Some sites tell strangers that a page does not exist.


def names_the_way_back(url: str) -> bool:
    """As /gate?next=/private does."""
    return bool(re.search(r"(?i)=(?:/|%2F|https?(?::|%3A))", url.partition("?")[2]))


class Lookout:
    def __init__(self, job: Job, visitor: Visitor) -> None:
        self._visitor = visitor
        self._identity = Identity(job.scope.ignore_params)
        self._expected: set[str] = set()
        self._trusts_log_out = True
        self._form_pages: set[str] = set()
        self._candidates: deque[_Probe] = deque(maxlen=CANDIDATES)
        self._has_seen_sign = False
        self._false_alarms = 0
        self.why_unseen = "give its page."  # why the latest look behind a redirect failed
        self._witness: _Probe | None = None  # a page that the session opens and a stranger is kept from
        self.has_proof = False  # that a login has worked

    def note_login_page(self, page: Page, expect: str | None) -> None:
        """What strangers are shown too is no sign of a login."""
        if expect and not page.says(expect):
            self._expected.add(expect)
        self._trusts_log_out &= page.log_out is None
        self._form_pages.add(self._identity.of(page.url))

    def note_login(self, form_page: Page, result: Page, *, is_repeatable: bool) -> None:
        self.has_proof |= self.shows_login(result)
        if not self._expected and self._trusts_log_out and result.log_out and not form_page.says(result.log_out):
            self._expected.add(result.log_out)
        if is_repeatable:
            self.note_content(result.url, result)

    def note_content(self, url: str, page: Page) -> None:
        """Note a page that the session has opened."""
        is_signed = self._false_alarms < MOST_FALSE_ALARMS and self._is_signed(page)
        self._has_seen_sign |= is_signed
        self._candidates.append(_Probe(url, is_signed))

    def note_false_alarm(self) -> None:
        """A page has lacked the usual sign though the session was not lost."""
        self._false_alarms += 1

    def shows_login(self, page: Page) -> bool:
        return self._is_signed(page) or (self._trusts_log_out and page.log_out is not None)

    def misses_usual_sign(self, page: Page) -> bool:
        """Many sites serve a stranger the same pages with less in them, and no form."""
        return self._has_seen_sign and self._false_alarms < MOST_FALSE_ALARMS and not self._is_signed(page)

    def is_form_page(self, url: str) -> bool:
        """Whether a login form is this URL's own content."""
        return is_login_url(url) or self._identity.of(url) in self._form_pages

    def leads_to_login(self, url: str, target: str) -> bool:
        """Whether a redirect goes to what is called a login page, or to where a login form has been."""
        address = self._identity.of(target.partition("#")[0].partition("?")[0])
        is_known = any(page.partition("?")[0] == address for page in self._form_pages)
        return not is_login_url(url) and (is_known or is_login_url(target))

    def obstacle_in(self, response: Response, page: Page | None) -> Obstacle | None:
        """For a reply that is no redirect."""
        if response.status in (401, 403):
            is_for_http_login = re.match(r"(?i)basic|digest", header(response.headers, b"WWW-Authenticate"))
            if is_for_http_login or challenge_in(response):
                return None
            return Obstacle.UNAUTHORIZED if response.status == 401 else Obstacle.FORBIDDEN
        if response.status in GONE:
            return Obstacle.GONE
        if response.status != 200 or not page or not page.has_login_form or self.shows_login(page):
            return None
        return Obstacle.LOGIN_PAGE if page.calls_for_login else Obstacle.LOGIN_BOX

    async def look_behind(self, target: str, *, as_stranger: bool = False) -> tuple[Obstacle | None, Page | None]:
        """What stands at the end of a redirect."""
        try:
            response = await self._visitor.open(target, as_stranger=as_stranger)
        except (Failed, Refused) as error:
            self.why_unseen = reason_of(error)
            return Obstacle.LOGIN_PAGE if is_login_url(target) else None, None
        page = page_of(response)
        obstacle = self.obstacle_in(response, page)
        # The form of a login page may be built by a script, or be a row of buttons.
        is_named_so = is_login_url(page.url) and not page.is_article
        if is_named_so or (obstacle == Obstacle.LOGIN_BOX and page.is_bare):
            return Obstacle.LOGIN_PAGE, page
        return obstacle if obstacle in (Obstacle.LOGIN_PAGE, Obstacle.LOGIN_BOX) else None, page

    async def obstacle_to(self, response: Response, *, as_stranger: bool = False) -> Obstacle | None:
        if not (target := redirect_target(response)):
            return self.obstacle_in(response, page_of(response) if isinstance(response, HtmlResponse) else None)
        if self.leads_to_login(response.url, target) or names_the_way_back(target):
            return (await self.look_behind(target, as_stranger=as_stranger))[0]
        return None

    async def is_alive(self) -> bool | None:
        """Whether the session still opens a page that strangers cannot see. None if no such page is known."""
        with suppress(Failed, Refused):
            while not self._witness and self._candidates:
                if await self._opens(candidate := self._candidates.pop(), as_stranger=True) is False:
                    self._witness, self.has_proof = candidate, True
            if self._witness:
                return await self._opens(self._witness, as_stranger=False)
        return None

    async def _opens(self, probe: _Probe, *, as_stranger: bool) -> bool | None:
        reply = await self._visitor.ask(self._identity.of(probe.url), as_stranger=as_stranger)
        if await self.obstacle_to(reply, as_stranger=as_stranger):
            return False
        return (not probe.is_signed or self._is_signed(page_of(reply))) if reply.status == 200 else None

    def _is_signed(self, page: Page) -> bool:
        return any(map(page.says, self._expected))
