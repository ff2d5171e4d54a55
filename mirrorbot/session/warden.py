"""What is done about a reply that asks for a login: log in again, leave the URL out, or stop."""

from __future__ import annotations

from collections import Counter
from time import monotonic
from typing import TYPE_CHECKING

from scrapy.http import Response

from mirrorbot.crawl.verdicts import GONE
from mirrorbot.errors import MirrorError
from mirrorbot.net.fetch import Failed, Fetch, Refused
from mirrorbot.policy.refusal import Refusal
from mirrorbot.session.logins import Logins
from mirrorbot.session.lookout import Lookout, Obstacle
from mirrorbot.session.pages import Page
from mirrorbot.session.visitor import Visitor

if TYPE_CHECKING:
    from mirrorbot.crawl.site import SiteCrawl

MOST_FUTILE_LOGINS = 2  # in a row; after them, one a minute
BETWEEN_FUTILE_LOGINS = 60.0
_EXPORT_AGAIN = "Log in with the browser, export its cookies to session.cookie_file, and run the job again."


class Warden:
    def __init__(self, site: SiteCrawl, visitor: Visitor, lookout: Lookout, logins: Logins) -> None:
        self._site = site
        self._visitor = visitor
        self._lookout = lookout
        self._logins = logins
        self._futile: Counter[Obstacle] = Counter()
        self._tried_at = 0.0
        self.has_seen_formless_page = False

    def is_suspicious(self, obstacle: Obstacle, fetch: Fetch, page: Page | None) -> bool:
        """For an obstacle in the reply itself. A login form is at home on a login page, and on all of some sites."""
        assert fetch.visit
        if not self._logins.is_wanted:
            return False
        if obstacle == Obstacle.GONE:
            return fetch.known is not None
        if page is None or obstacle not in (Obstacle.LOGIN_PAGE, Obstacle.LOGIN_BOX) or self._had_no_form(fetch):
            return True
        if self._lookout.is_form_page(fetch.url):
            return False
        is_bare_start = fetch.visit.is_start and page.is_bare and not self._logins.can_renew
        return obstacle == Obstacle.LOGIN_PAGE or self.has_seen_formless_page or is_bare_start

    async def overcome(self, obstacle: Obstacle, fetch: Fetch, referer: str, page: Page | None) -> Response | None:
        """The reply under a new session, or None if the first reply stands. Raises if that must not be saved."""
        is_alive = await self._lookout.is_alive()
        if self._logins.can_renew and (is_alive is False or (is_alive is None and self._may_try(obstacle))):
            async with self._logins.pausing():
                await self._logins.renew(fetch.url)
                # Alone and at once, so that even the shortest session gets one page further.
                reply = await self._visitor.ask(fetch.url, referer)
                if await self._lookout.obstacle_to(reply) is None:
                    self._futile.clear()
                    return reply
                if await self._lookout.is_alive() is False:
                    raise MirrorError("The session was lost, and logging in again did not bring it back.")
                if reply.status in GONE:
                    return reply
            self._futile[obstacle] += 1
            self._tried_at, is_alive = monotonic(), self._lookout.has_proof or None
        elif is_alive is False:
            raise MirrorError(f"The session of the cookie file has expired. {_EXPORT_AGAIN}")
        if obstacle == Obstacle.NO_SIGN:
            self._lookout.note_false_alarm()
        if obstacle == Obstacle.LOGIN_BOX and page and self._is_only_a_stand_in(fetch, page, is_alive):
            obstacle = Obstacle.LOGIN_PAGE
        if obstacle == Obstacle.LOGIN_PAGE or (obstacle == Obstacle.UNAUTHORIZED and not is_alive):
            raise self._verdict(fetch, page, is_alive)
        return None

    def _may_try(self, obstacle: Obstacle) -> bool:
        """Pages that this account may not see must not cost a login each."""
        is_due = self._futile[obstacle] < MOST_FUTILE_LOGINS or monotonic() - self._tried_at > BETWEEN_FUTILE_LOGINS
        return is_due and obstacle not in (Obstacle.NO_SIGN, Obstacle.GONE)

    def _is_only_a_stand_in(self, fetch: Fetch, page: Page, is_alive: bool | None) -> bool:
        if self._lookout.is_form_page(fetch.url) and self._logins.can_renew:
            return False
        return page.is_bare or (not is_alive and not self._logins.can_renew and self._had_no_form(fetch))

    def _had_no_form(self, fetch: Fetch) -> bool:
        known = fetch.known
        if known is None or not known.is_page:
            return known is not None
        return not Page(fetch.url, self._site.mirror.catalog.original(known.id), known.content_type).has_login_form

    def _verdict(self, fetch: Fetch, page: Page | None, is_alive: bool | None) -> Exception:
        assert fetch.visit
        key = "session.cookie_file" if self._site.job.session.cookie_file else "session.forms"
        if is_alive:
            reason = "it asks for a login even when logged in"
            return Failed(reason, key=key) if fetch.known else Refused(Refusal(key, reason))
        if not fetch.visit.is_start:
            return Failed("it asks for a login", key=key)
        if self._logins.can_renew:
            return MirrorError(f"The login failed: {fetch.url} still asks for one. Check the user name and password.")
        if entry := self._logins.missing:
            why_not = entry.why_not_on(page) if page else f"its form was not seen: {self._lookout.why_unseen}"
            return MirrorError(f"The login failed: {fetch.url} asks for one, but {why_not}")
        return MirrorError(f"{fetch.url} asks for a login, so the cookie file's session has expired. {_EXPORT_AGAIN}")
