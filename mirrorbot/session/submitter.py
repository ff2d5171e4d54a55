"""Sending the job's forms, each once a session, and handing their results to the crawl."""

from __future__ import annotations

import logging
import re
from html import escape
from typing import TYPE_CHECKING

from scrapy.http import HtmlResponse, Response

from mirrorbot.console.logs import keep_out_of_logs
from mirrorbot.errors import MirrorError
from mirrorbot.job.secret import names_a_secret
from mirrorbot.net.fetch import Failed, Fetch, Refused
from mirrorbot.policy.actions import action_of
from mirrorbot.policy.urls import origin_of
from mirrorbot.session.entries import Entry
from mirrorbot.session.forms import HtmlForm
from mirrorbot.session.lookout import Lookout
from mirrorbot.session.pages import Page
from mirrorbot.session.submission import Submission
from mirrorbot.session.url_sessions import UrlSessions, without_params
from mirrorbot.session.visitor import Visitor, page_of, reason_of

if TYPE_CHECKING:
    from mirrorbot.crawl.site import SiteCrawl
    from mirrorbot.store.records import Visit

logger = logging.getLogger(__name__)

RESULT_VARIANT = "form "  # and the entry's number


class Submitter:
    def __init__(self, site: SiteCrawl, visitor: Visitor, lookout: Lookout, url_sessions: UrlSessions) -> None:
        self._site = site
        self._visitor = visitor
        self._lookout = lookout
        self._url_sessions = url_sessions
        self.pending = [Entry(site.job, form, number) for number, form in enumerate(site.job.session.forms, 1)]
        self._sent: set[Entry] = set()

    def first_on(self, page: Page, unless_on: Page | None = None) -> tuple[Entry, HtmlForm] | None:
        """The first entry that is still to be sent and has its form here. One with a `page` waits for that."""
        entries = (
            entry for entry in self.pending if not entry.form.page and not (unless_on and entry.form_on(unless_on))
        )
        return next(((entry, form) for entry in entries if (form := entry.form_on(page))), None)

    async def submit(self, entry: Entry, form: HtmlForm, page: Page, visit: Visit | None) -> list[Entry]:
        """Send a form, then any that its result holds. Returns the entries that led to a login, in their order."""
        self.pending.remove(entry)
        submission = entry.fill(form)
        secrets = entry.secrets(submission)
        self._conceal({text for field in secrets for text in (field.value, submission.escaped(field.value))})
        is_first = entry not in self._sent
        self._sent.add(entry)
        if submission.is_login and is_first:
            self._lookout.note_login_page(page, entry.form.expect)
        try:
            response = await self._result_of(entry, submission, page)
        except Refused as refusal:
            if submission.is_login:
                raise failure(submission.is_login, f"the form's address is {reason_of(refusal)}") from None
            logger.warning("The form of %s was not sent: its address is %s", entry, reason_of(refusal))
            return []
        except Failed as error:
            raise failure(submission.is_login, reason_of(error)) from None
        result = page_of(response)
        self._check(entry, form, page, response, result)
        if submission.is_login:
            self.learn_session(result)
        steps: list[Entry] = []
        # A second search is sent from the page that the first came from, not from its result.
        while (onward := self.first_on(result, unless_on=page)) and not steps:
            steps = await self.submit(*onward, result, visit)
        # A login's reply that is no page is most likely its token.
        is_content = response.status < 300 and (isinstance(response, HtmlResponse) or not submission.is_login)
        if is_first and is_content and not steps:
            await self._record(entry, submission, response, visit)
        return [entry, *steps] if steps or submission.is_login else []

    def learn_session(self, result: Page) -> None:
        """Take up the id, if any, in the URLs of the page that a login has led to."""
        self._conceal(self._url_sessions.learn(result.url, result.links))

    def _conceal(self, secrets: set[str]) -> None:
        keep_out_of_logs(secrets)
        self._site.network.secrets.update(secrets)

    async def _result_of(self, entry: Entry, submission: Submission, page: Page) -> Response:
        response = await self._visitor.send(submission, page.url)
        result = page_of(response)
        # Forums thank the user on a page of its own, which then forwards.
        if entry.form.expect and not result.says(entry.form.expect):
            onward = result.refresh_target
            if onward and origin_of(onward) == origin_of(result.url) and not action_of(onward, ""):
                return await self._visitor.open(onward)
        return response

    def _check(self, entry: Entry, form: HtmlForm, page: Page, response: Response, result: Page) -> None:
        assert response.request
        is_login = form.passwords > 0
        # A login that forwards to a page which does not exist has still worked.
        is_beside_the_point = is_login and response.status == 404 and Fetch.of(response.request).redirects
        if response.status >= 400 and not is_beside_the_point:
            raise failure(is_login, f"the server answers {response.status}. {entry.advice(form)}")
        if fault := entry.fault_in(result, form, is_logged_in=self._lookout.shows_login(result)):
            raise failure(is_login, fault)
        if is_login:
            self._lookout.note_login(page, result, is_repeatable=_is_ordinary(response))

    async def _record(self, entry: Entry, submission: Submission, response: Response, visit: Visit | None) -> None:
        secrets = {
            submission.escaped(field.name): submission.escaped(field.value) for field in entry.secrets(submission)
        }
        is_get = submission.method == "GET"
        url = without_secrets(without_params(response.url.encode(), secrets).decode())
        body = self._url_sessions.removed_from(url, without_params(response.body, secrets if is_get else {}))
        for field in submission.fields:
            if field.type == "password":
                body = body.replace(f'value="{escape(field.value)}"'.encode(submission.charset, "replace"), b'value=""')
        assert response.request
        is_a_page = response.request.method == "GET" and url == response.url
        variant = "" if is_a_page else f"{RESULT_VARIANT}{entry.number}"
        await self._site.record_result(response.replace(url=url, body=body), variant, visit)


def failure(is_login: bool, reason: str) -> MirrorError:
    return MirrorError(f"The login failed: {reason}" if is_login else f"A form could not be sent: {reason}")


def without_secrets(url: str) -> str:
    names = filter(names_a_secret, re.findall(r"[?&;]([^?&;=/]+)=", url))
    return without_params(url.encode(), dict.fromkeys(names)).decode()


def _is_ordinary(response: Response) -> bool:
    assert response.request
    return response.request.method == "GET" and Fetch.of(response.request).redirects > 0 and response.status == 200
