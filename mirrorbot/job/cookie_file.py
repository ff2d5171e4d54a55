"""Read the cookies.txt that browsers' extensions and curl write.

http.cookiejar's reader does not do: it needs the first comment line, takes an expiry of 0 as long past, and quotes a
bad line, value and all, in a traceback.
"""

import re
from http.cookiejar import Cookie
from pathlib import Path

from ada_url import idna_to_ascii

from mirrorbot.errors import JobError
from mirrorbot.job.text_files import lines_of, read_bytes
from mirrorbot.job.values import is_flag, parse_flag

MAX_COOKIE_BYTES = 20 * 10**6
_HTTP_ONLY = "#httponly_"
_EXPORT = "export them in the Netscape cookies.txt format"


def read_cookie_file(path: Path) -> list[Cookie]:
    """Every cookie in the file, expired ones too. A domain starts with a dot if it includes its subdomains."""
    data = read_bytes(path, str(path), MAX_COOKIE_BYTES)
    if data.startswith(b"SQLite"):
        raise JobError(f"{path}: this is a browser's own database of cookies; {_EXPORT}")
    cookies: list[Cookie] = []
    for number, line in enumerate(lines_of(data, str(path)), 1):
        line = line.lstrip().removeprefix("\ufeff")
        http_only = line.lower().startswith(_HTTP_ONLY)
        if not line or (line.startswith("#") and not http_only):
            continue
        if not cookies and line.startswith(("[", "{")) and "\t/" not in line:
            raise JobError(f"{path}: these cookies are JSON; {_EXPORT}")
        if not cookies and not re.search(r"(?i)=|\b(true|false)\b|/|\w\.\w+\s", line):
            continue  # A title, or the names of the columns.
        try:
            cookies.append(_cookie(line[len(_HTTP_ONLY) :] if http_only else line, http_only))
        except ValueError as error:
            raise JobError(f"{path}, line {number}: {error}") from None
    if not cookies:
        raise JobError(f"{path}: holds no cookies; log in with the browser, then {_EXPORT}")
    return cookies


def _cookie(line: str, http_only: bool) -> Cookie:
    # Pasting turns tabs into spaces, and editors strip the tab before an empty value.
    fields = [field.strip() for field in line.split("\t" if "\t" in line else None, 6)]
    if len(fields) < 6 or not is_flag(fields[1]) or not is_flag(fields[3]):
        raise ValueError("expected domain, TRUE or FALSE, path, TRUE or FALSE, expiry, name and value, between tabs")
    domain, subdomains, path, secure, expiry, name, value = [*fields, ""][:7]
    expiry = "0" if expiry.lower() == "session" else expiry
    if not re.fullmatch(r"(-?[0-9]{1,20}(\.[0-9]*)?)?", expiry):
        raise ValueError("the expiry must be seconds since 1970, or 0 for a session cookie")
    if not domain.strip(".") or re.search(r"[\x00-\x1f\x7f]", name + value):
        raise ValueError("a cookie needs a domain, and a name and value with no tab or control character")
    expires = max(int(expiry.partition(".")[0] or 0), 0) or None
    is_shared = parse_flag(subdomains) or domain.startswith(".")
    return Cookie(
        version=0,
        name=name or value,
        value=value if name else None,
        port=None,
        port_specified=False,
        domain="." * is_shared + _host(domain),
        domain_specified=is_shared,
        domain_initial_dot=is_shared,
        path=path or "/",
        path_specified=True,
        secure=parse_flag(secure),
        expires=expires,
        discard=expires is None,
        comment=None,
        comment_url=None,
        rest={"HttpOnly": ""} if http_only else {},
    )


def _host(domain: str) -> str:
    """As requests spell it. wget adds the port, which cookies ignore, and people paste a URL."""
    host = re.sub(r"^https?://|/$", "", domain.lower()).lstrip(".")
    host = re.sub(r"^([^:]+|\[.+\]):[0-9]+$", r"\1", host)
    return host if host.isascii() else idna_to_ascii(host).decode()
