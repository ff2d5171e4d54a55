"""Looking over each reply of a crawl that has forms or a session, before it is recorded."""

from __future__ import annotations

import asyncio
from typing import TYPE_CHECKING

from scrapy import Request
from scrapy.crawler import Crawler
from scrapy.http import HtmlResponse, Response, TextResponse

from mirrorbot.console.logs import keep_params_out_of_logs
from mirrorbot.errors import MirrorError
from mirrorbot.net.fetch import Fetch, Stopped
from mirrorbot.net.replies import header, redirect_target
from mirrorbot.policy.actions import action_of
from mirrorbot.policy.urls import authority_of
from mirrorbot.session.logins import Logins
from mirrorbot.session.lookout import Lookout, Obstacle, names_the_way_back
from mirrorbot.session.pages import Page, is_login_url
from mirrorbot.session.submitter import Submitter
from mirrorbot.session.url_sessions import UrlSessions
from mirrorbot.session.visitor import A_LOOK, Visitor, page_of
from mirrorbot.session.warden import Warden

if TYPE_CHECKING:
    from mirrorbot.crawl.site import SiteCrawl


class Review:
    def __init__(self, site: SiteCrawl, crawler: Crawler) -> None:
        self._site = site
        self._start_hosts = set(map(authority_of, site.job.start))
        own_params = tuple(pattern for pattern in site.job.scope.ignore_params if pattern != "default")
        keep_params_out_of_logs(own_params)
        self.url_sessions = UrlSessions(own_params)
        visitor = Visitor(crawler, self.url_sessions)
        self._lookout = Lookout(site.job, visitor)
        self._submitter = Submitter(site, visitor, self._lookout, self.url_sessions)
        self.logins = Logins(site, visitor, self._lookout, self._submitter)
        self._warden = Warden(site, visitor, self._lookout, self.logins)
        self._one_at_a_time = asyncio.Lock()

    async def of(self, request: Request, response: Response) -> Response | None:
        """The reply to record. None if the request is to be repeated, as there has been a login since."""
        fetch, network = Fetch.of(request), self._site.network
        is_page = isinstance(response, HtmlResponse)
        if not (response.status == 200 and not is_page):
            if network.is_outdated(fetch):
                return None
            page, obstacle, target = self._findings(fetch, response)
            if obstacle or target or (page and self._submitter.first_on(page)):
                async with self._one_at_a_time:
                    try:
                        settled = await self._settle(request, response, page, obstacle, target)
                    except MirrorError as error:
                        self._site.fail(error)
                        raise Stopped from None
                if settled is None:
                    return None
                response = settled
            elif page and response.status == 200 and self._is_own(fetch):
                self._note_content(fetch, page, response)
        self.logins.note_passed(fetch)
        if isinstance(response, TextResponse):
            cookies = b"; ".join([fetch.jar_cookies, *response.headers.getlist(b"Set-Cookie")])
            body = self.url_sessions.removed_from(response.url, response.body, cookies)
            return response if body == response.body else response.replace(body=body)
        return response

    def note_aside(self, response: Response) -> None:
        """For a reply that is not the crawl's. The last that a `login` hook gets may hold the session's id."""
        if self.logins.is_in_hook:
            self.logins.hooks_last_page = page_of(response)

    async def renew_for(self, fetch: Fetch) -> None:
        """Log in again, if that is possible and has not been done since `fetch` was sent."""
        async with self._one_at_a_time:
            if self.logins.can_renew and not self._site.network.is_outdated(fetch):
                async with self.logins.pausing():
                    await self.logins.renew(fetch.url)

    def _findings(self, fetch: Fetch, response: Response) -> tuple[Page | None, Obstacle | None, str | None]:
        """The reply's page, a sign of a lost session in it, and a redirect that may lead to a form."""
        if target := redirect_target(response):
            return None, None, target if self._is_worth_a_look(fetch, target) else None
        if response.status == 304:
            if not (self._submitter.pending and fetch.known and fetch.known.is_page):
                return None, None, None
            original = self._site.mirror.catalog.original(fetch.known.id)
            return Page(fetch.url, original, fetch.known.content_type), None, None
        page = page_of(response) if isinstance(response, HtmlResponse) else None
        if not self._is_own(fetch):
            return page, None, None
        obstacle = self._lookout.obstacle_in(response, page)
        if not obstacle and page and response.status == 200 and self._lookout.misses_usual_sign(page):
            obstacle = Obstacle.NO_SIGN
        return page, obstacle if obstacle and self._warden.is_suspicious(obstacle, fetch, page) else None, None

    async def _settle(
        self, request: Request, response: Response, page: Page | None, obstacle: Obstacle | None, target: str | None
    ) -> Response | None:
        fetch = Fetch.of(request)
        assert fetch.visit
        if self._site.network.is_stopped:
            raise Stopped
        if self._site.network.is_outdated(fetch):
            return None
        if target:
            obstacle, page = await self._lookout.look_behind(target)
            if obstacle == Obstacle.LOGIN_BOX and not self._warden.has_seen_formless_page:
                obstacle = None
        if page and await self.logins.submit_found(page, fetch.url, fetch.visit, is_stored=response.status == 304):
            return None
        if not (obstacle and self.logins.is_wanted) or (target and is_login_url(fetch.url)):
            return response
        reply = await self._warden.overcome(obstacle, fetch, header(request.headers, b"Referer"), page)
        if reply is None:
            return response
        if reply.status == 200:
            self._lookout.note_content(fetch.url, page_of(reply))
        return reply.replace(request=request) if len(reply.body) < A_LOOK else None

    def _is_worth_a_look(self, fetch: Fetch, target: str) -> bool:
        assert fetch.visit
        if not (self.logins.is_wanted and self._is_own(fetch)) or action_of(target, ""):
            return False
        if self._lookout.leads_to_login(fetch.url, target):
            return True
        # Any other look is taken only within the site, or at what the crawl would ask for anyway.
        visit = fetch.visit
        if names_the_way_back(target) and authority_of(target) == visit.host:
            return True
        is_wanted = visit.is_start or not self._site.scope.refusal(target, visit.kind, visit.depth)
        return is_wanted and bool(self.logins.missing or names_the_way_back(target))

    def _note_content(self, fetch: Fetch, page: Page, response: Response) -> None:
        self.url_sessions.follow(response.url, response.body)
        if not page.has_login_form or self._lookout.shows_login(page):
            self._warden.has_seen_formless_page |= self.logins.can_renew or not self.logins.missing
            self._lookout.note_content(fetch.url, page)

    def _is_own(self, fetch: Fetch) -> bool:
        """Another site's login is no concern of ours."""
        assert fetch.visit
        return fetch.visit.is_start or fetch.visit.host in self._start_hosts or self._site.scope.contains(fetch.url)
