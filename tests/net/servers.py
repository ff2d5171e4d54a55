"""Real proxies, and certificates from a CA of the tests' own."""

import contextlib
import socket
import ssl
import subprocess

import trustme

from tests.support import program, scratch_folder, wait_until

PROXY_PASSWORD = "pr0xy-s3cret"


@contextlib.contextmanager
def tinyproxy():
    """Yields the address with no credentials, and the path of its log."""
    folder, port = scratch_folder(), _free_port()
    settings = f"Port {port}\nListen 127.0.0.1\nBasicAuth ann {PROXY_PASSWORD}\nLogLevel Connect\nMaxClients 50\n"
    (folder / "conf").write_text(settings)
    with _running([program("tinyproxy"), "-d", "-c", folder / "conf"], port, folder / "log"):
        yield f"127.0.0.1:{port}", folder / "log"


@contextlib.contextmanager
def microsocks():
    port, log = _free_port(), scratch_folder() / "log"
    with _running(
        [program("microsocks"), "-i", "127.0.0.1", "-p", str(port), "-u", "ann", "-P", PROXY_PASSWORD], port, log
    ):
        yield f"127.0.0.1:{port}", log


def certified(*names):
    """A server's TLS context for these names, and the file of the CA that vouches for it."""
    authority, context, path = trustme.CA(), ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER), scratch_folder() / "ca.pem"
    authority.issue_cert(*names).configure_cert(context)
    authority.cert_pem.write_to_path(path)
    return context, str(path)


@contextlib.contextmanager
def _running(command, port, log):
    with log.open("wb") as output, subprocess.Popen(command, stdout=output, stderr=output) as process:
        try:
            wait_until(lambda: _is_listening(port))
            yield
        finally:
            process.kill()


def _free_port():
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        return probe.getsockname()[1]


def _is_listening(port):
    with socket.socket() as probe:
        return probe.connect_ex(("127.0.0.1", port)) == 0
