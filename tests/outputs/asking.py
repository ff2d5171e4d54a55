"""Requests to the servers that show a copy."""

import contextlib
import re
from http.client import HTTPConnection
from urllib.parse import urljoin, urlsplit

from tests.support import start_mirrorbot, wait_until


@contextlib.contextmanager
def served(folder, **options):
    """The origin of a running `mirrorbot serve`."""
    with start_mirrorbot("serve", folder, "--port", "0", **options) as server:
        wait_until(lambda: "\n" in server.text)
        yield re.search(r"http://[\d.]+:\d+", server.text)[0]
        assert "Traceback" not in server.text, server.text


def get(origin, target, method="GET", **headers):
    """The reply to a target that is sent exactly as it is written, with its content as `body`."""
    with contextlib.closing(HTTPConnection(urlsplit(origin).netloc, timeout=30)) as connection:
        connection.request(method, target, headers={name.replace("_", "-"): text for name, text in headers.items()})
        reply = connection.getresponse()
        reply.body = reply.read()
        return reply


def follow(origin, target, **headers):
    """The reply at the end of the redirects."""
    for _ in range(5):
        if not (location := (reply := get(origin, target, **headers)).headers["Location"]):
            return reply
        target = urljoin(origin + target, location).removeprefix(origin).partition("#")[0]
    raise AssertionError(f"{target} redirects in a circle")
