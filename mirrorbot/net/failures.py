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
        return Failed(f"the proxy answered {error.status}", transient=error.status >= 500, key="network.proxy")
    if type(error).__module__.startswith("aiohttp_socks"):
        return Failed(f"the proxy failed ({error})", transient=True, key="network.proxy")
    if isinstance(error, TimeoutError):
        return Failed("the server was silent for too long", transient=True, key="network.timeout")
    if isinstance(error, aiohttp.ClientConnectorError):
        if is_proxied:
            return Failed(f"the proxy cannot be reached ({_words(cause)})", transient=True, key="network.proxy")
        if isinstance(cause, socket.gaierror) and cause.errno in _UNKNOWN_NAME:
            return NoSuchHost("the host name does not exist")
        return Failed(f"the server cannot be reached ({_words(cause)})", transient=True)
    if isinstance(error, aiohttp.ClientPayloadError):
        return Failed("the body was cut short", transient=True)
    if isinstance(error, aiohttp.ClientResponseError):
        return Failed("the reply is not valid HTTP, or its headers are past the limit")
    if isinstance(error, aiohttp.InvalidURL | UnicodeError):
        return NoSuchHost("the address is not valid")
    if isinstance(error, aiohttp.ClientError | ConnectionError):
        return Failed("the connection was dropped", transient=True)
    return None


def _words(cause: object) -> str:
    number = getattr(cause, "errno", None)
    return (os.strerror(number) if number and number > 0 else getattr(cause, "strerror", None) or "no answer").lower()
