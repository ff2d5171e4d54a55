"""What a reply that is not content, or the lack of one, means for a URL."""

from http.client import responses

from scrapy.exceptions import IgnoreRequest
from scrapy.http import Response

from mirrorbot.net.fetch import Failed, Fetch, NoSuchHost, Refused
from mirrorbot.net.replies import challenge_in
from mirrorbot.policy.refusal import Refusal
from mirrorbot.store.records import State

Verdict = tuple[State, Refusal]

GONE = (404, 410)
_PASSING = (408, 425, 429)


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


def verdict_on_error(error: BaseException, fetch: Fetch) -> Verdict:
    if isinstance(error, Refused):
        return State.SKIPPED, error.refusal
    if isinstance(error, Failed):
        is_dead_link = isinstance(error, NoSuchHost) and fetch.known is None
        return State.BROKEN if is_dead_link else State.FAILED, Refusal(error.key, error.reason)
    if isinstance(error, IgnoreRequest):
        return State.SKIPPED, Refusal("", "a downloader middleware turned it down")
    return State.FAILED, Refusal("", f"an unexpected {type(error).__name__}")
