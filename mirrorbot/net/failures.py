"""Plain words for what goes wrong on the network."""

import os
import socket
import ssl

import aiohttp

from mirrorbot.net.fetch import Failed, NoSuchHost

_UNKNOWN_NAME = (socket.EAI_NONAME, getattr(socket, "EAI_NODATA", socket.EAI_NONAME))


def failure_for(error: Exception, *, is_proxied: bool) -> Failed | None:
    """None if `error` is not about the network. The error's own text is not used, as it may quote a secret."""
    cause = getattr(error, "certificate_error", None) or getattr(error, "os_error", error)
    if isinstance(cause, ssl.SSLCertVerificationError):
        return Failed(f"its certificate is not trusted ({cause.verify_message})", key="network.verify_tls")
    if isinstance(cause, ssl.SSLError):
        return Failed(f"the TLS handshake failed ({cause.reason or 'no reason given'})", transient=True)
    if isinstance(error, aiohttp.ClientHttpProxyError):
        return proxy_refusal(error.status)
    if type(error).__module__.startswith(("aiohttp_socks", "python_socks")):
        return Failed(f"could not connect through the proxy ({error})", transient=True, key="network.proxy")
    if isinstance(error, aiohttp.ConnectionTimeoutError):
        other_end = "proxy" if is_proxied else "server"
        return Failed(f"could not connect to the {other_end} in time", transient=True, key="network.timeout")
    if isinstance(error, TimeoutError):
        return Failed("the server was silent for too long", transient=True, key="network.timeout")
    if isinstance(error, aiohttp.ClientConnectorError):
        if is_proxied:
            return Failed(f"could not connect to the proxy ({_words(cause)})", transient=True, key="network.proxy")
        if isinstance(cause, socket.gaierror) and cause.errno in _UNKNOWN_NAME:
            return NoSuchHost("the host name does not exist")
        return Failed(f"could not connect to the server ({_words(cause)})", transient=True)
    return _failure_of_exchange(error)


def _failure_of_exchange(error: Exception) -> Failed | None:
    if isinstance(error, aiohttp.ClientPayloadError):
        return Failed("the body was cut short", transient=True)
    if isinstance(error, aiohttp.ClientResponseError):
        return Failed("the reply is not valid HTTP, or its headers are past the limit")
    if isinstance(error, aiohttp.InvalidURL | UnicodeError):
        return NoSuchHost("the address is not valid")
    if type(error) is aiohttp.ClientError and "Digest" in str(error):
        return Failed("its Digest challenge is malformed or of an unknown kind", key="session.auth")
    if isinstance(error, aiohttp.ClientError | ConnectionError):
        return Failed("the connection was dropped", transient=True)
    return None


def proxy_refusal(status: int) -> Failed:
    reason = "wants another user name or password" if status in (401, 407) else "would not connect"
    return Failed(f"the proxy {reason} ({status})", transient=status >= 500, key="network.proxy")


def _words(cause: object) -> str:
    number = getattr(cause, "errno", None)
    return (os.strerror(number) if number and number > 0 else getattr(cause, "strerror", None) or "no answer").lower()
