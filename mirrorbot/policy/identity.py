"""Which parameters of a URL make no new page, and the session ids among them."""

import re
from collections.abc import Iterable, Mapping
from urllib.parse import unquote_plus

from mirrorbot.job.patterns import TextPatterns

TRACKERS = (
    "fbclid", "gclid", "gclsrc", "gad_source", "dclid", "gbraid", "wbraid", "srsltid", "msclkid", "yclid", "twclid",
    "ttclid", "igshid", "mc_cid", "mc_eid", "_ga", "_gl", "_hsenc", "_hsmi", "mkt_tok", "pk_campaign", "pk_kwd",
    "mtm_campaign", "mtm_source", "mtm_medium",
)  # fmt: skip
SESSION_NAMES = ("PHPSESSID", "jsessionid", "CFTOKEN", "osCsid", "zenid")
TOKEN_PARAMETERS = ("_wpnonce", "sesskey", "csrf", "csrf_token", "csrfmiddlewaretoken", "authenticity_token")

# utm_zone and its kin are map coordinates.
_UTM = r"utm_(?!(?:zone|[xyen]|east|north|easting|northing)=)\w+"
# A short `sid` is a story or a section.
_SESSION_NAME = rf"{'|'.join(SESSION_NAMES)}|ASPSESSIONID[a-z]{{8}}|sid(?=(?:=|%3D)[0-9a-f]{{32}}(?![0-9a-z]))"
_DEFAULT = re.compile(
    rf"(?:{_UTM}|{'|'.join(TRACKERS + TOKEN_PARAMETERS)}|replytocom|{_SESSION_NAME})=[^;]*", re.IGNORECASE
)
_SESSION = rf"(?i)(?<=[?&;])({_SESSION_NAME})=([^&;/?#]+)"
_SESSION_IN_TEXT = rf"(?i)(?:\b|(?<=%3F|%26|%3B))((?:{_SESSION_NAME})(?:=|%3D))(?:[\w.,:!+~-]|%(?!26|3B|3F|23)\w\w)+"
_LISTING_ORDER = re.compile(r"C=[NMSD][;&]O=[AD]")
_PARAMETER_SEPARATOR = re.compile(r"(&|;(?=[\w.-]++=))")
_PATH_PARAMETER = re.compile(r";([^;/]*)")


class Identity:
    """Reduces URLs to what tells pages apart. It never sorts or escapes, for a server may mind either."""

    def __init__(self, ignore_params: Iterable[str]) -> None:
        patterns = tuple(ignore_params)
        self._default = "default" in patterns
        names = tuple(pattern for pattern in patterns if "=" not in pattern and pattern != "default")
        pairs = tuple(pattern for pattern in patterns if "=" in pattern)
        self._has_patterns = bool(names or pairs)
        self._names = TextPatterns(names)
        self._pairs = TextPatterns(pairs)

    def of(self, url: str) -> str:
        if "?" not in url and ";" not in url:
            return url
        address, mark, query = url.partition("?")
        if ";" in address:
            address = _PATH_PARAMETER.sub(lambda match: "" if self._ignores(match[1]) else match[0], address)
        if query:
            is_sort_link = self._default and address.endswith("/") and _LISTING_ORDER.fullmatch(query)
            query = "" if is_sort_link else self._kept_parameters(query)
            mark = "?" if query else ""
        identity = address + mark + query
        return url if len(identity) == len(url) else identity

    def _kept_parameters(self, query: str) -> str:
        if ";" not in query:
            return "&".join([pair for pair in query.split("&") if not self._ignores(pair)])
        pieces = _PARAMETER_SEPARATOR.split("&" + query)
        kept = (mark + pair for mark, pair in zip(pieces[1::2], pieces[2::2], strict=True) if not self._ignores(pair))
        return "".join(kept)[1:]

    def _ignores(self, pair: str) -> bool:
        if self._default and _DEFAULT.fullmatch(pair):
            return True
        return self._has_patterns and any(
            self._names.matches(spelling.partition("=")[0]) or self._pairs.matches(spelling)
            for spelling in {pair, unquote_plus(pair)}
        )


def session_params(url: str) -> dict[str, str]:
    """The session ids that a URL carries, spelled as it spells them."""
    return dict(re.findall(_SESSION, url))


def with_session(url: str, params: Mapping[str, str]) -> str:
    """The URL with these session ids: each in place of an older one, or else where its server looks for it."""
    for name, value in params.items():
        pair = f"{name}={value}"
        older = (match for match in re.finditer(_SESSION, url) if match[1].lower() == name.lower())
        address, mark, query = url.partition("?")
        if match := next(older, None):
            url = url[: match.start(2)] + value + url[match.end(2) :]
        elif name.lower() == "jsessionid":
            url = f"{address};{pair}{mark}{query}"
        elif not re.search(rf"(?:^|[&;]){re.escape(name)}=[^&;]", query):  # Else a `sid` that names a story.
            url = f"{url}&{pair}" if query else f"{address}?{pair}"
    return url


def hide_sessions(text: str) -> str:
    return re.sub(_SESSION_IN_TEXT, r"\1***", text)
