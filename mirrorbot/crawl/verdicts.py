"""What a reply that is not content, or the lack of one, means for a URL."""

from http.client import responses

from scrapy.exceptions import IgnoreRequest
from scrapy.http import Response

from mirrorbot.links import Kind
from mirrorbot.net.fetch import Failed, Fetch, NoSuchHost, Refused
from mirrorbot.net.replies import challenge_in
from mirrorbot.policy.refusal import Refusal
from mirrorbot.policy.urls import path_and_query
from mirrorbot.store.extensions import promises_no_page
from mirrorbot.store.records import SavedFile, State, Visit

Verdict = tuple[State, Refusal]

GONE = (404, 410)
PAGE_FOR_FILE = Refusal("", "it answers with a web page in place of the file")
_PASSING = (408, 425, 429)
_DEEPEST_LOADED_PAGE = 2


def verdict_on_reply(response: Response, fetch: Fetch) -> Verdict | None:
    """None for content."""
    status = response.status
    if challenge := challenge_in(response):
        return State.FAILED, Refusal("session.cookie_file", f"a bot challenge ({challenge}) stands in its way")
    if status in (204, 205):
        return State.SKIPPED, Refusal("", "it has no content")
    if 200 <= status < 300:
        return None
    reason = Refusal(
        "session.auth" if status == 401 else "", f"it answers {status} {responses.get(status, '')}".strip()
    )
    # What was open to us before and is shut now is more likely a lost login than a broken link.
    is_failure = status >= 500 or status in _PASSING or (fetch.known is not None and status not in GONE)
    return State.FAILED if is_failure else State.BROKEN, reason


def verdict_on_stray_page(file: SavedFile, visit: Visit, fetch: Fetch) -> Verdict | None:
    """Some servers answer every path with a page, whose own pictures and styles would then branch without end."""
    if not file.is_page or fetch.known:
        return None
    path = path_and_query(fetch.url)[0]
    is_only_loaded = visit.kind in (Kind.REQUISITE, Kind.GUESS) and visit.nesting > 0
    is_stray = (visit.kind == Kind.GUESS and not path.endswith(".html")) or (
        is_only_loaded and (visit.nesting > _DEEPEST_LOADED_PAGE or promises_no_page(path))
    )
    return (State.BROKEN, PAGE_FOR_FILE) if is_stray else None


def verdict_on_error(error: BaseException, fetch: Fetch) -> Verdict:
    if isinstance(error, Refused):
        return State.SKIPPED, error.refusal
    if isinstance(error, Failed):
        is_dead_link = isinstance(error, NoSuchHost) and fetch.known is None
        return State.BROKEN if is_dead_link else State.FAILED, Refusal(error.key, error.reason)
    if isinstance(error, IgnoreRequest):
        return State.SKIPPED, Refusal("", "a downloader middleware turned it down")
    return State.FAILED, Refusal("", f"an unexpected {type(error).__name__}")
