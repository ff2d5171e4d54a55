"""Which of the browser's requests may be sent at all. Rendering reads a site, and must not change it."""

import re

from mirrorbot.policy.actions import action_of
from mirrorbot.policy.refusal import Refusal
from mirrorbot.policy.urls import path_and_query
from mirrorbot.render.messages import FILES, Call

WRITES = Refusal("render", "a script's request that would change something")
MAY_WRITE = Refusal("session.avoid_actions", "a script's POST that may change something")

_READING_METHODS = ("GET", "HEAD", "OPTIONS")
_OPERATION = r'(?:"query"\s*:\s*"|\A)(?:\s|\\[nrt])*'
_GRAPHQL_QUERY = re.compile(_OPERATION + r"(?:query\b|fragment\b|\{(?:\s|\\[nrt])*\w)")
_GRAPHQL_MUTATION = re.compile(r'(?:"|\A|\}|\\n)(?:\s|\\[nrt])*mutation(?:\s+\w+)?\s*[({]')
_LONG_POLL = re.compile(r"[?&]transport=(?:long)?polling\b", re.IGNORECASE)
_READING_NAME = re.compile(r"(?i:_?(?:get|list|fetch|find|search|query|queries|refresh))(?![a-z])")


def is_needed(call: Call) -> bool:
    """False for what cannot change the saved page: beacons, streams, recordings, prefetches and the tab's icon."""
    is_icon = call.purpose == "Other" and call.headers.get("accept", "").startswith("image/")
    is_early = "prefetch" in call.headers.get("sec-purpose", "")
    is_stream = call.headers.get("accept") == "text/event-stream" or _LONG_POLL.search(call.url)
    is_file = call.purpose in FILES and call.method == "GET"
    return (
        call.url.startswith(("http://", "https://"))
        and (call.is_data or is_file)
        and not (is_icon or is_early or is_stream)
    )


def change_refusal(call: Call, *, avoids_actions: bool) -> Refusal | None:
    """Many applications read with POST. With a login, only a POST that plainly reads is let through."""
    text = call.body.decode(errors="replace")
    if call.method not in (*_READING_METHODS, "POST") or _GRAPHQL_MUTATION.search(text):
        return WRITES
    if not avoids_actions:
        return None
    if refusal := action_of(call.url, ""):
        return refusal
    name = path_and_query(call.url)[0].rstrip("/").rpartition("/")[2]
    reads = call.method != "POST" or _GRAPHQL_QUERY.search(text) or _READING_NAME.match(name)
    return None if reads else MAY_WRITE
