"""URLs, hosts, proxies and mail addresses, read from text. A ValueError says what was expected."""

import re
from urllib.parse import quote

from ada_url import URL, idna_to_ascii

from mirrorbot.job.patterns import REGEX_PREFIX
from mirrorbot.job.values import parse_line, parse_pattern

_SCHEME = r"(?i)https?:|[a-z][a-z0-9+.-]*://"
_HOST = r"[\w-]+(\.[\w-]+)*\.?|\[[0-9a-fA-F:.]+\]"
_SITE = r"(?i)https?:|://|^(\[|localhost([:/]|$)|[^\s/:]+:[0-9]+(/|$)|[^\s/.]+\.[^\s/.][^\s/]*(/|$))"


def looks_like_site(text: str) -> bool:
    """Tells a URL, perhaps a bare or faulty one, from a word."""
    return bool(re.search(_SITE, text))


def parse_login_url(text: str) -> str:
    """An http(s) URL in its WHATWG form, without the fragment. It may hold a user and password."""
    text = parse_line(text)
    expected = ValueError("expected an http or https URL such as https://example.org/docs/")
    if not re.match(_SCHEME, text):
        # Otherwise a path, a Windows drive or a mail address would pass for a host.
        if not re.match(r"(//)?(\[|[^\s/\\@:.][^\s/\\@:?#]*(:[0-9]+)?([/?#]|$))", text):
            raise expected
        text = "https://" + text.removeprefix("//")
    try:
        url = URL(text)
    except ValueError:
        raise expected from None
    if url.protocol not in ("http:", "https:") or not re.fullmatch(_HOST, url.hostname):
        raise expected
    if url.hostname in ("http", "https"):
        raise expected
    return url.href.partition("#")[0]


def parse_url(text: str) -> str:
    url, user, password = split_login(parse_login_url(text))
    if user or password:
        raise ValueError("a user and password belong in session.auth")
    return url


def parse_base_url(text: str) -> str:
    url = parse_url(text)
    if "?" in url:
        raise ValueError("expected the URL of a folder, with no query")
    return url.removesuffix("/") + "/"


def split_login(href: str) -> tuple[str, str, str]:
    """The URL without its user and password, then those two, still percent-encoded."""
    url = URL(href)
    user, password = url.username, url.password
    url.username = url.password = ""
    return url.href, user, password


def parse_host(text: str) -> str:
    """A host as `name` or `name:port`, in the spelling that URLs have. The URL of a site's root will do."""
    match = re.fullmatch(r"(?i)(?:https?://)?([^/@?#]+?)(?::([0-9]{1,5}))?/?", text.strip())
    try:
        name = URL(parse_url(match[0])).hostname if match else ""
    except ValueError:
        name = ""
    if not match or not name:
        raise ValueError("expected a host such as example.org or example.org:8080")
    return f"{name}:{int(match[2])}" if match[2] else name


def parse_host_pattern(text: str) -> str:
    pattern = parse_pattern(text.strip())
    if pattern.startswith(REGEX_PREFIX):
        return pattern
    if re.search(r"[/\s]|^\.", pattern):
        raise ValueError('expected a host pattern such as example.org or "*.example.org", with no scheme or path')
    return ".".join(label if label.isascii() else idna_to_ascii(label).decode() for label in pattern.split("."))


def parse_url_pattern(text: str) -> str:
    pattern = parse_pattern(text)
    if pattern.startswith(REGEX_PREFIX):
        return pattern
    pattern = pattern.strip()
    if not re.match(r"(?i)[*/]|https?(\*|:[/*])", pattern):
        raise ValueError('a wildcard must match the whole URL, so it starts with http, / or *, as in "*.zip"')
    is_one_url = "*" not in pattern and not pattern.startswith("/")
    return parse_url(pattern) if is_one_url else pattern


def parse_proxy(text: str) -> str:
    text = text.strip()
    return _server_url(
        text if "://" in text else f"http://{text}",
        ("http", "https", "socks5", "socks5h"),
        "host:port, or a URL that starts with http://, https://, socks5:// or socks5h://",
    )


def parse_smtp(text: str) -> str:
    return _server_url(text.strip(), ("smtp", "smtps"), "a URL such as smtp://user:password@host:587 or smtps://host")


def _server_url(text: str, schemes: tuple[str, ...], expected: str) -> str:
    """A password may come from ${NAME}, so it is taken up to the last @ whatever it holds."""
    match = re.fullmatch(rf"(\w+)://(?:(.*)@)?(?P<host>{_HOST})(?P<port>:[0-9]{{1,5}})?/?", text)
    if not match or match[1].lower() not in schemes or not 0 < int((match["port"] or ":1")[1:]) < 65536:
        raise ValueError(f"expected {expected}")
    parts = [quote(re.sub("%(?![0-9A-Fa-f]{2})", "%25", part), safe="%") for part in (match[2] or "").split(":", 1)]
    login = ":".join(parts) + "@" if match[2] else ""
    return f"{match[1].lower()}://{login}{match['host'].lower()}{match['port'] or ''}"


def parse_email(text: str) -> str:
    address = r"[^\s@<>,;:\"()]+@[^\s@<>,;:\"()]+"
    if not re.fullmatch(rf"{address}|[^<>@,;:\"]*<{address}>", parse_line(text)):
        raise ValueError("expected a mail address such as me@example.org")
    return text.strip()
