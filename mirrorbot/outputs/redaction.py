"""What a WARC must not hold: credentials, cookies, the job's own headers and session ids."""

import re
from collections.abc import Iterable, Set
from functools import lru_cache

from mirrorbot.job import Job, secrets_of
from mirrorbot.job.secret import HIDDEN, looks_secret
from mirrorbot.policy.identity import SESSION_NAMES, Identity, hide_sessions, session_params

# A subclass or another middleware may add any header, so a request keeps only those known to be harmless.
_REQUEST_HEADERS = frozenset(
    {"user-agent", "accept", "accept-language", "accept-encoding", "referer", "if-none-match", "if-modified-since"}
)
_PRIVATE_HEADER = re.compile(r"cookie|authorization|authentication-info|session", re.IGNORECASE)
_DISTINCTIVE = 8  # a shorter secret, such as "docs", counts only where it is a whole value
_SESSION_SIGNS = (b"sid=", b"aspsessionid", *(f"{name.lower()}=".encode() for name in SESSION_NAMES))
_ADDRESS = re.compile(rb"""(?i:(?:href|src|action)\s*=|url\()\s*["']?([^"'\s<>)]+)""")
_POSSIBLE_ID = re.compile(r"(?<=[?&;])([\w.-]{1,64})=[\w.%-]{16,}", re.ASCII)


class Redaction:
    def __init__(self, job: Job, learned: Set[str] = frozenset()) -> None:
        """`learned` may grow during the crawl: only a form shows which of its fields are passwords and tokens."""
        self._kept = _REQUEST_HEADERS - {name.lower() for name in job.network.headers}
        self._given = frozenset(secrets_of(job))
        self._learned = learned
        own_params = [pattern for pattern in job.scope.ignore_params if pattern != "default"]
        self._own_params = Identity(own_params) if own_params else None

    def text(self, text: str) -> str:
        """A URL or a header's value, with one character for each byte."""
        text = self._without_unnamed_sessions(text)
        secrets = _pattern_for(self._given.union(self._learned))
        return secrets.sub(HIDDEN, hide_sessions(text) if "=" in text or "%" in text else text)

    def request_headers(self, headers: Iterable[tuple[str, str]]) -> list[tuple[str, str]]:
        return [(name, self.text(value)) for name, value in headers if name.lower() in self._kept]

    def response_headers(self, headers: Iterable[tuple[str, str]]) -> list[tuple[str, str]]:
        return [
            (name, self.text(value))
            for name, value in headers
            if not (_PRIVATE_HEADER.search(name) or looks_secret(name))
        ]

    def echo(self, body: bytes) -> bytes:
        """A body that is no content of the site and may quote the request, as a refused login form does."""
        return self.text(body.decode("latin-1")).encode("latin-1")

    def content(self, body: bytes, url: str) -> bytes:
        """A page, a style sheet or other text of the site's, which loses only its session ids."""
        if self._own_params:
            body = self._without_unnamed_sessions(body.decode("latin-1")).encode("latin-1")
        return without_sessions(body, url)

    def _without_unnamed_sessions(self, text: str) -> str:
        """Hides the long values of parameters that the job ignores, as it must a site's own kind of session id."""
        if not (identity := self._own_params):
            return text
        return _POSSIBLE_ID.sub(lambda pair: pair[0] if identity.of(f"?{pair[0]}") else f"{pair[1]}={HIDDEN}", text)


@lru_cache(maxsize=64)
def _pattern_for(secrets: frozenset[str]) -> re.Pattern[str]:
    spellings = (secret.encode(errors="replace").decode("latin-1") for secret in secrets)
    patterns = [
        re.escape(secret) if len(secret) >= _DISTINCTIVE else rf"""(?<![^="']){re.escape(secret)}(?![^&;#"'\s>])"""
        for secret in sorted(spellings, key=len, reverse=True)
    ]
    return re.compile("|".join(patterns) or "(?!)")


def without_sessions(page: bytes, url: str) -> bytes:
    """The page without the session ids that its URL and its links carry. Text that speaks of session ids stays."""
    lowered = page.lower()
    links = _ADDRESS.findall(page) if any(sign in lowered for sign in _SESSION_SIGNS) else []
    for session in session_params(b"#".join([*links, url.encode()]).decode("latin-1")).values():
        if len(session) >= _DISTINCTIVE:
            page = page.replace(session.encode("latin-1"), HIDDEN.encode())
    return page
