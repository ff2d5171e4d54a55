"""Logging in: before the crawl, when a form turns up in it, and again when the session is lost."""

from __future__ import annotations

import asyncio
import logging
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from typing import TYPE_CHECKING

from msgspec.structs import replace
from scrapy.exceptions import CloseSpider, IgnoreRequest

from mirrorbot.errors import MirrorError
from mirrorbot.net.fetch import Failed, Fetch, Refused, Stopped
from mirrorbot.session.entries import Entry
from mirrorbot.session.lookout import Lookout
from mirrorbot.session.pages import Page
from mirrorbot.session.submitter import RESULT_VARIANT, Submitter, failure, without_secrets
from mirrorbot.session.visitor import Visitor, page_of, reason_of
from mirrorbot.store.records import SAVED, State, Visit

if TYPE_CHECKING:
    from mirrorbot.crawl.site import SiteCrawl

logger = logging.getLogger(__name__)

_ASKED = (*SAVED, State.REDIRECTED, State.BROKEN, State.FAILED)


class Logins:
    def __init__(self, site: SiteCrawl, visitor: Visitor, lookout: Lookout, submitter: Submitter) -> None:
        self._site = site
        self._catalog = site.mirror.catalog
        self._visitor = visitor
        self._lookout = lookout
        self._submitter = submitter
        self._made: list[tuple[str, list[Entry]]] = []  # where each login begins, and its steps
        self._passed: list[Visit] = []  # whose replies are on their way to the catalog
        self.came_late = False  # whether the crawl had begun as a stranger
        self.is_in_hook = False
        self.hooks_last_page: Page | None = None
        self.gate = asyncio.Event()  # the crawl's requests wait while it is clear
        self.gate.set()

    @property
    def can_renew(self) -> bool:
        return bool(self._made or self._site.hooks.login)

    @property
    def missing(self) -> Entry | None:
        """A login whose form has not been met yet."""
        return next((entry for entry in self._submitter.pending if entry.seems_a_login), None)

    @property
    def is_wanted(self) -> bool:
        """Whether the job means to be logged in at all."""
        return self.can_renew or bool(self._site.job.session.cookie_file or self.missing)

    def note_passed(self, fetch: Fetch) -> None:
        if self._submitter.pending and fetch.visit:
            self._passed = [*filter(self._is_unrecorded, self._passed), fetch.visit]

    def report_unsent(self) -> None:
        """Call when the crawl has nothing left to do."""
        site = self._site
        if site.network.is_stopped or not site.is_open or site.queue.length:
            return
        if (entry := self.missing) and not (self.can_renew or site.job.session.cookie_file):
            site.current_pass.policy = ""  # The next run must not resume this pass, in which all has been asked.
            site.fail(failure(True, f"no page had a form with the action, host and fields of {entry}. Give its page."))
        while self._submitter.pending and not site.error:
            logger.warning("No page of this run had a form for %s.", self._submitter.pending.pop(0))

    async def begin(self) -> None:
        """Send the forms whose pages the job names, and those logins whose pages an earlier run has found."""
        remembered = self._catalog.profile().form_pages
        for entry in list(self._submitter.pending):
            if entry in self._submitter.pending and (url := entry.form.page or remembered.get(entry.form.action)):
                await self._begin_at(url, entry)
        await self._call_hook()

    async def submit_found(self, page: Page, url: str, visit: Visit, *, is_stored: bool) -> bool:
        """Send the forms on a page that the crawl has met by asking for `url`. Returns whether that logged in."""
        while found := self._submitter.first_on(page):
            entry, form = found
            if form.passwords:
                async with self.pausing():
                    steps = await self._submit_afresh(entry, page, url, visit)
            elif is_stored:
                steps = await self._submit_afresh(entry, page, url, visit)
            else:
                steps = await self._submitter.submit(entry, form, page, visit)
            if steps:
                await self._after_late_login(url, steps)
                return True
        return False

    async def renew(self, barred_url: str) -> None:
        """Call while `pausing`. A page with no form is passed over: some sites hide it from those logged in."""
        logger.info("The session seems to be lost. Logging in again.")
        for url, steps in self._made:
            for place in dict.fromkeys((url, barred_url)):
                page = await self._open(place, is_login=True)
                if form := steps[0].form_on(page):
                    self._submitter.pending += [step for step in steps if step not in self._submitter.pending]
                    await self._submitter.submit(steps[0], form, page, None)
                    break
        await self._call_hook()

    @asynccontextmanager
    async def pausing(self) -> AsyncIterator[None]:
        self.gate.clear()
        try:
            await self._site.network.begin_session()
            yield
        except IgnoreRequest:
            raise
        except Exception as error:
            self._site.fail(error)  # before anything more is asked
            raise Stopped from None
        finally:
            self.gate.set()

    async def _begin_at(self, url: str, entry: Entry) -> None:
        try:
            page = await self._open(url, is_login=entry.seems_a_login)
        except MirrorError:
            if entry.form.page:
                raise
            return
        if form := entry.form_on(page):
            if steps := await self._submitter.submit(entry, form, page, None):
                self._made.append((url, steps))
        elif entry.form.page and self._is_logged_in_already(entry, page):
            self._submitter.pending.remove(entry)
            self._made.append((url, [entry]))
        elif entry.form.page:
            raise failure(entry.seems_a_login, f"{url} was opened, but {entry.why_not_on(page)}")

    def _is_logged_in_already(self, entry: Entry, page: Page) -> bool:
        has_sign = page.log_out is not None or bool(entry.form.expect and page.says(entry.form.expect))
        return has_sign and entry.seems_a_login and bool(self._site.job.session.cookie_file)

    async def _submit_afresh(self, entry: Entry, page: Page, url: str, visit: Visit) -> list[Entry]:
        """Other requests, or the time since an earlier run, may have made the token on `page` worthless."""
        fresh = await self._open(url, is_login=page.has_login_form)
        page = fresh if entry.form_on(fresh) else page
        form = entry.form_on(page)
        assert form
        return await self._submitter.submit(entry, form, page, visit)

    async def _after_late_login(self, url: str, steps: list[Entry]) -> None:
        """Remember the way for the next run, and ask again for all that was seen as a stranger."""
        self._made.append((url, steps))
        self.came_late = True
        profile = self._catalog.profile()
        form_pages = profile.form_pages | {steps[0].form.action: without_secrets(url)}
        self._catalog.remember(replace(profile, form_pages=form_pages))
        async with self.pausing():
            while any(map(self._is_unrecorded, self._passed)):  # noqa: ASYNC110
                await asyncio.sleep(0.01)
            for visit in self._catalog.visits.each(f"state IN ({','.join('?' * len(_ASKED))})", *_ASKED):
                file = self._catalog.files.get(visit.id)
                is_lasting = visit.state in SAVED and file and not file.is_page
                if not is_lasting and not self._catalog.variant(visit.id).startswith(RESULT_VARIANT):
                    self._site.frontier.requeue(visit)

    def _is_unrecorded(self, visit: Visit) -> bool:
        return self._site.queue.taken.get(visit.id) is visit

    async def _open(self, url: str, *, is_login: bool) -> Page:
        try:
            response = await self._visitor.open(url)
        except (Failed, Refused) as error:
            raise failure(is_login, f"{url} was not opened: {reason_of(error)}") from None
        page = page_of(response)
        if response.status >= 400 and not page.forms:
            raise failure(is_login, f"{url} answers {response.status}.")
        return page

    async def _call_hook(self) -> None:
        if not self._site.hooks.login:
            return
        self.is_in_hook, self.hooks_last_page = True, None
        try:
            await self._site.hooks.login()
        except (Failed, Refused) as error:
            raise failure(True, reason_of(error)) from None
        except CloseSpider as closing:
            raise failure(True, closing.reason) from None
        finally:
            self.is_in_hook = False
        if self.hooks_last_page:
            self._submitter.learn_session(self.hooks_last_page)
