"""A request of the browser, and the reply that it gets."""

from base64 import b64decode, b64encode
from dataclasses import dataclass
from typing import Any, NamedTuple, Self

from scrapy.http import Headers, Response

from mirrorbot.links import Kind
from mirrorbot.links.urls import resolve

# The browser's names for what a request is for.
DATA = ("XHR", "Fetch")
CODE = ("Script", "Stylesheet")
FILES = (*CODE, "Image", "Font", "Document", "Other")

# The downloader has its own view of these, or they would give the browser away as another client than the crawl.
_NOT_SENT = ("user-agent", "cookie", "referer", "host", "accept-encoding", "range", "upgrade-insecure-requests")
# These describe the transfer, which is over, or invite the browser to connect by itself.
_NOT_RECEIVED = (b"content-length", b"transfer-encoding", b"connection", b"alt-svc", b"strict-transport-security")


@dataclass(frozen=True)
class Call:
    url: str
    purpose: str
    method: str
    headers: dict[str, str]  # with names in lower case
    body: bytes = b""

    @classmethod
    def from_event(cls, event: dict[str, Any]) -> Self:
        """From the DevTools event Fetch.requestPaused."""
        request = event["request"]
        headers = {name.lower(): value for name, value in request["headers"].items()}
        body = b"".join(b64decode(part.get("bytes", "")) for part in request.get("postDataEntries", ()))
        url = resolve(request["url"], "", "utf-8") or request["url"]  # as the crawl spells it
        return cls(url, event["resourceType"], request["method"], headers, body)

    @property
    def is_data(self) -> bool:
        """Whether a script made it, or it is the CORS preflight of one that a script made."""
        return self.purpose in DATA or self.method == "OPTIONS"

    @property
    def kind(self) -> Kind:
        return Kind.FRAME if self.purpose == "Document" else Kind.REQUISITE

    @property
    def sent_headers(self) -> dict[str, str]:
        """A file is asked for as the crawl would ask for it, so that one reply serves both."""
        if not self.is_data:
            return {name: value for name, value in self.headers.items() if name == "origin"}
        return {name: value for name, value in self.headers.items() if not name.startswith(("sec-", *_NOT_SENT))}


class Reply(NamedTuple):
    """Unlike a Response, it does not count against Scrapy's limit on the responses in memory."""

    status: int
    headers: Headers
    body: bytes
    response_class: type[Response] = Response

    @classmethod
    def of(cls, response: Response) -> Self:
        return cls(response.status, response.headers.copy(), response.body, type(response))

    def without_cookies(self) -> Self:
        headers = self.headers.copy()
        headers.pop(b"Set-Cookie", None)
        return self._replace(headers=headers)

    def as_response(self, url: str) -> Response:
        return self.response_class(url, status=self.status, headers=self.headers, body=self.body)

    def as_fulfilment(self) -> dict[str, Any]:
        """For the DevTools command Fetch.fulfillRequest."""
        lines = [
            name + b": " + value
            for name, values in self.headers.items()
            for value in values
            if name.lower() not in _NOT_RECEIVED
        ]
        return {
            "responseCode": self.status,
            "responsePhrase": "OK",  # Chromium has none of its own for unusual statuses.
            "binaryResponseHeaders": b64encode(b"\0".join(lines)).decode(),
            "body": b64encode(self.body).decode(),
        }
