"""Recognize the pages that bot defences send in place of the real one."""

import re
from collections.abc import Mapping
from typing import NamedTuple

_HEADERS = {
    "cf-mitigated": "Cloudflare",
    "x-amzn-waf-action": "AWS WAF",
    "x-vercel-mitigated": "Vercel",
    "sg-captcha": "SiteGround",
}
_REFUSALS = frozenset({401, 403, 405, 429, 503})
_LARGEST_REFUSAL = 256 * 1024
_LARGEST_SUCCESS = 32 * 1024
_MOST_TEXT = 1500
_MOST_LINKS = 12


class _Sign(NamedTuple):
    """What only the challenge has: never the scripts that the same product adds to ordinary pages."""

    product: str
    marker: bytes
    confirmation: bytes = b""  # A regular expression, tried only where the marker is.


# These also come with 200 or 202.
_DISGUISED = (
    _Sign("Cloudflare", b"window._cf_chl_opt"),
    _Sign("AWS WAF", b"window.gokuProps"),
    _Sign("Akamai", b"bm-verify", rb"/_sec/verify|[?&]bm-verify="),
    _Sign("Akamai", b"sec-if-cpt-container"),
    _Sign("Imperva", b"/_Incapsula_Resource?", rb'id="main-iframe"|<body>\s*+</body>'),
    _Sign("Imperva", b"onProtectionInitialized", rb"Pardon Our Interruption"),
    _Sign("PerimeterX", b"px-captcha", rb"window\._pxAppId"),
    _Sign("Anubis", b'id="anubis_challenge"'),
    _Sign("Sucuri", b"sucuri_cloudproxy_js"),
    _Sign("SiteGround", b"/.well-known/sgcaptcha/", rb'http-equiv="refresh"'),
    _Sign("Fastly", b"/_fs-ch-", rb"<title>Client Challenge</title>"),
)
_OPEN = (
    _Sign("Cloudflare", b"cf-browser-verification"),
    _Sign("Cloudflare", b"<title>Attention Required! | Cloudflare"),
    _Sign("Akamai", b"<TITLE>Access Denied</TITLE>", rb"Reference(?: |&#32;)(?:#|&#35;)"),
    _Sign("Imperva", b"Incapsula incident ID"),
    _Sign("DataDome", b"captcha-delivery.com"),
    _Sign("Sucuri", b"<title>Sucuri WebSite Firewall"),
    _Sign("DDoS-Guard", b"/.well-known/ddos-guard/js-challenge"),
    _Sign("DDoS-Guard", b"<title>DDoS-Guard</title>"),
    _Sign("Vercel", b"<title>Vercel Security Checkpoint"),
)
# An unclosed element or tag runs to the end, which keeps the search linear.
_MARKUP = rb"(?is)<(script|style|title|svg)\b.*?(?:</\1>|\Z)|<[^>]*+>?"


def challenge_of(status: int, headers: Mapping[str, str], body: bytes) -> str | None:
    """The product whose challenge or block page this reply is. Header names are in lower case."""
    for header, product in _HEADERS.items():
        if header in headers:
            return product
    if status in _REFUSALS:
        sign = _sign_in(body[:_LARGEST_REFUSAL], _DISGUISED + _OPEN)
        return sign.product if sign else None
    if status in (200, 202) and _is_bare_page(headers, body):
        sign = _sign_in(body, _DISGUISED)
        if sign and not _is_article(body, sign):
            return sign.product
    return None


def _is_bare_page(headers: Mapping[str, str], body: bytes) -> bool:
    is_html = "html" in headers.get("content-type", "html").lower()
    return is_html and len(body) <= _LARGEST_SUCCESS and body.count(b"</a>") <= _MOST_LINKS


def _sign_in(body: bytes, signs: tuple[_Sign, ...]) -> _Sign | None:
    for sign in signs:
        if sign.marker in body and re.search(sign.confirmation, body):
            return sign
    return None


def _is_article(body: bytes, sign: _Sign) -> bool:
    """A page about a product has much to read, or shows the marker rather than running it."""
    text = b" ".join(re.sub(_MARKUP, b"", body).split())
    return len(text) > _MOST_TEXT or sign.marker in text
