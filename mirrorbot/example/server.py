"""Serves the example site on loopback."""

import hashlib
import threading
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from http import HTTPStatus
from http.server import BaseHTTPRequestHandler
from importlib.resources import files
from importlib.resources.abc import Traversable
from socketserver import ThreadingTCPServer
from typing import Any
from urllib.parse import parse_qsl, urlsplit

from jinja2 import DictLoader, Environment

REDIRECTS = {"/clouds/thundercloud": "/clouds/cumulonimbus", "/key": "/key/"}
TYPES = {
    "css": "text/css",
    "csv": "text/csv",
    "html": "text/html",
    "svg": "image/svg+xml",
    "txt": "text/plain",
    "pdf": "application/pdf",
}


@contextmanager
def serve_example() -> Iterator[str]:
    """Serve the site, and give the server's address. It answers as an origin and as an HTTP proxy alike."""
    with _Server() as server:
        threading.Thread(target=server.serve_forever, kwargs={"poll_interval": 0.02}, daemon=True).start()
        try:
            yield f"http://127.0.0.1:{server.server_address[1]}"
        finally:
            server.shutdown()


def _read_all(folder: Traversable, prefix: str = "/") -> Iterator[tuple[str, str]]:
    for entry in folder.iterdir():
        if entry.is_dir():
            yield from _read_all(entry, f"{prefix}{entry.name}/")
        elif entry.name.rpartition(".")[2] in TYPES:
            yield prefix + entry.name, entry.read_text("utf-8")


class _Server(ThreadingTCPServer):
    daemon_threads = True
    request_queue_size = 64

    def __init__(self) -> None:
        package = files("mirrorbot.example")
        self.sources = dict(_read_all(package / "site"))
        layout = {"layout.html": (package / "layout.html").read_text("utf-8")}
        self.templates = Environment(
            loader=DictLoader(self.sources | layout), autoescape=True, trim_blocks=True, keep_trailing_newline=True
        )
        super().__init__(("127.0.0.1", 0), _Handler)

    def find(self, path: str) -> str | None:
        return next((name for name in (path, f"{path}.html", f"{path}index.html") if name in self.sources), None)

    def content(self, name: str, query: str) -> str:
        if name.endswith(".html"):
            return self.templates.get_template(name).render(query=dict(parse_qsl(query)))
        return self.sources[name]


class _Handler(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True
    server: _Server

    def handle(self) -> None:
        with suppress(ConnectionError):
            super().handle()

    def do_GET(self) -> None:
        url = urlsplit(self.path)
        if url.path in REDIRECTS:
            self._send(HTTPStatus.MOVED_PERMANENTLY, {"Location": REDIRECTS[url.path]})
        elif name := self.server.find(url.path):
            self._send_file(name, self.server.content(name, url.query).encode())
        else:
            self._send(HTTPStatus.NOT_FOUND, {"Content-Type": "text/plain"}, b"Not found\n")

    def _send_file(self, name: str, body: bytes) -> None:
        etag = f'"{hashlib.sha256(body).hexdigest()[:16]}"'
        if self.headers["If-None-Match"] == etag:
            self._send(HTTPStatus.NOT_MODIFIED, {"ETag": etag})
        else:
            content_type = f"{TYPES[name.rpartition('.')[2]]}; charset=utf-8"
            self._send(HTTPStatus.OK, {"ETag": etag, "Content-Type": content_type}, body)

    def _send(self, status: HTTPStatus, headers: dict[str, str], body: bytes = b"") -> None:
        self.send_response(status)
        for name, value in headers.items():
            self.send_header(name, value)
        if status != HTTPStatus.NOT_MODIFIED:
            self.send_header("Content-Length", str(len(body)))
        self.end_headers()
        self.wfile.write(body)

    def log_message(self, *arguments: Any) -> None:
        """Requests are already in the crawl's own log."""
