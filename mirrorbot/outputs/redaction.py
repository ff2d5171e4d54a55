"""What a WARC must not hold: credentials, cookies, the job's own headers and session ids."""

import re
from collections.abc import Iterable

from mirrorbot.job import Job, secrets_of
from mirrorbot.job.secret import HIDDEN, looks_secret
from mirrorbot.policy.identity import SESSION_NAMES, hide_sessions, session_params

# A subclass or another middleware may add any header, so a request keeps only those known to be harmless.
_REQUEST_HEADERS = frozenset(
    {"user-agent", "accept", "accept-language", "accept-encoding", "referer", "if-none-match", "if-modified-since"}
)
_PRIVATE_HEADER = re.compile(r"cookie|authorization|authentication-info|session", re.IGNORECASE)
_DISTINCTIVE = 8  # a shorter secret, such as "docs", counts only where it is a whole value
_SESSION_SIGNS = (b"sid=", b"aspsessionid", *(f"{name.lower()}=".encode() for name in SESSION_NAMES))
_ADDRESS = re.compile(rb"""(?i:href|src|action)\s*=\s*["']?([^"'\s<>]+)""")


class Redaction:
    def __init__(self, job: Job) -> None:
        self._kept = _REQUEST_HEADERS - {name.lower() for name in job.network.headers}
        spellings = (secret.encode(errors="replace").decode("latin-1") for secret in secrets_of(job))
        patterns = [
            re.escape(secret) if len(secret) >= _DISTINCTIVE else rf"""(?<![^="']){re.escape(secret)}(?![^&;#"'\s>])"""
            for secret in sorted(spellings, key=len, reverse=True)
        ]
        self._secrets = re.compile("|".join(patterns) or "(?!)")

    def text(self, text: str) -> str:
        """A URL or a header's value, with one character for each byte."""
        return self._secrets.sub(HIDDEN, hide_sessions(text) if "=" in text or "%" in text else text)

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


def without_sessions(page: bytes, url: str) -> bytes:
    """The page without the session ids that its URL and its links carry. Text that speaks of session ids stays."""
    lowered = page.lower()
    links = _ADDRESS.findall(page) if any(sign in lowered for sign in _SESSION_SIGNS) else []
    for session in session_params(b"#".join([*links, url.encode()]).decode("latin-1")).values():
        if len(session) >= _DISTINCTIVE:
            page = page.replace(session.encode("latin-1"), HIDDEN.encode())
    return page
