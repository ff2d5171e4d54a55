"""A scriptable HTTP/1.1 site on loopback."""

import contextlib
import errno
import socket
import socketserver
import threading
import time
from http.server import BaseHTTPRequestHandler

from tests.support.builders import page, png
from tests.support.exchange import Hit, Reply, negotiate
from tests.support.machine import unavailable


class Site:
    """Serves inside `with Site() as site:`.

    `site[target] = route` answers a target, which is matched exactly as sent, query included. A route is a Reply,
    HTML text, or a function from a Hit to either. Other targets go to `site.fallback`, a 404.

    `address` is a loopback address such as 127.0.0.2 or ::1, and `tls` a server's SSLContext. These attributes may
    change at any time: `validators` (ETag and 304), `ranges` (Range and If-Range), `delay` (seconds, every reply).
    """

    def __init__(self, address="127.0.0.1", *, tls=None, validators=True, ranges=True, delay=0):
        self.address, self.tls, self.validators, self.ranges, self.delay = address, tls, validators, ranges, delay
        self.routes = {}
        self.fallback = Reply("Not found", status=404)
        self.hits = []
        self.peak = 0  # the most requests that waited for their replies to begin at one time
        self._waiting = 0
        self._lock = threading.Lock()

    def __enter__(self):
        try:
            self._server = _Server(self)
        except OSError as error:
            if error.errno not in (errno.EADDRNOTAVAIL, errno.EAFNOSUPPORT):
                raise
            unavailable(f"this machine has no loopback address {self.address}")
        self.port = self._server.server_address[1]
        self.host = f"[{self.address}]:{self.port}" if ":" in self.address else f"{self.address}:{self.port}"
        threading.Thread(target=self._server.serve_forever, args=(0.01,), daemon=True).start()
        return self

    def __exit__(self, *exception):
        self._server.shutdown()
        self._server.server_close()
        assert not self._server.errors, f"a route raised {self._server.errors[0]!r}"

    def __setitem__(self, target, route):
        self.routes[target] = route

    def url(self, target="/"):
        return f"{'https' if self.tls else 'http'}://{self.host}{target}"

    def page(self, target, body="", head=""):
        """Serve a whole HTML page whose title is its target."""
        self[target] = page(body, head, title=target)

    def pages(self, *targets):
        for target in targets:
            self.page(target, "<p>Some text.</p>")

    def image(self, *targets):
        """Serve `png(target)` at each target."""
        for target in targets:
            self[target] = Reply(png(target), "image/png")

    def robots(self, text):
        self["/robots.txt"] = Reply(text, "text/plain")

    @property
    def targets(self):
        """What was asked for, in order, without robots.txt."""
        return [hit.target for hit in self.hits if hit.target != "/robots.txt"]

    def hits_for(self, target):
        return [hit for hit in self.hits if hit.target == target]

    def forget(self):
        """Clear the record, as between two runs."""
        self.hits, self.peak = [], 0

    def answer(self, hit):
        with self._lock:
            self.hits.append(hit)
            self._waiting += 1
            self.peak = max(self.peak, self._waiting)
        try:
            route = self.routes.get(hit.target, self.fallback)
            reply = route(hit) if callable(route) else route
            reply = reply if isinstance(reply, Reply) else Reply(reply)
            time.sleep(self.delay + reply.delay)
            return negotiate(reply, hit, self.validators, self.ranges)
        finally:
            with self._lock:
                self._waiting -= 1


class _Server(socketserver.ThreadingTCPServer):
    daemon_threads = True
    request_queue_size = 256

    def __init__(self, site):
        self.site = site
        self.errors = []
        self.address_family = socket.AF_INET6 if ":" in site.address else socket.AF_INET
        super().__init__((site.address, 0), _Handler)

    def finish_request(self, request, client_address):
        request.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
        try:
            # Clients may leave in the middle of a reply, or refuse the certificate.
            with contextlib.suppress(OSError):
                tls = self.site.tls
                with tls.wrap_socket(request, server_side=True) if tls else contextlib.nullcontext(request) as peer:
                    super().finish_request(peer, client_address)
        except Exception as error:
            self.errors.append(error)
            raise


class _Handler(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"

    def respond(self):
        body = self.rfile.read(int(self.headers.get("Content-Length", 0)))
        # self.path has lost any doubled slash at its start.
        hit = Hit(self.command, self.requestline.split(" ")[1], self.headers, body, time.monotonic())
        reply = self.server.site.answer(hit)
        if reply.hang_up:
            self.close_connection = True
            return
        hit.status = reply.status
        whole = isinstance(reply.body, bytes)
        framing = {"Content-Length": len(reply.body)} if whole else {"Transfer-Encoding": "chunked"}
        if "Content-Length" in reply.headers or reply.status in (204, 304):
            framing = {}
        self.send_head(reply.status, framing | reply.headers)
        if self.command == "HEAD" or reply.status in (204, 304):
            hit.complete = True
            return
        self.send_body(hit, [reply.body] if whole else reply.body, "Transfer-Encoding" in framing, reply.cut_at)
        if not hit.complete or reply.headers.get("Content-Length", 0) is None:
            self.close_connection = True

    do_GET = do_HEAD = do_POST = do_PUT = do_DELETE = respond  # noqa: N815

    def send_head(self, status, headers):
        self.send_response_only(status)
        for name, values in ({"Date": self.date_time_string()} | headers).items():
            for value in values if isinstance(values, list) else [values]:
                if value is not None:
                    self.send_header(name, str(value))
        self.end_headers()

    def send_body(self, hit, pieces, chunked, cut_at):
        for piece in pieces:
            if cut_at is not None:
                piece = piece[: cut_at - hit.sent]
            if piece:
                self.wfile.write(b"%x\r\n%b\r\n" % (len(piece), piece) if chunked else piece)
                hit.sent += len(piece)
            if hit.sent == cut_at:
                return
        if chunked:
            self.wfile.write(b"0\r\n\r\n")
        hit.complete = True

    def log_message(self, *arguments):
        pass
