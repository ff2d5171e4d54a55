"""Sessions that are kept in URLs: their ids leave every page, and join every request to their server."""

import re
from collections import Counter
from collections.abc import Iterable, Mapping

from mirrorbot.policy.identity import Identity, session_params, with_session
from mirrorbot.policy.urls import origin_of

SHORTEST_ID = 6  # An ignored parameter with a shorter value is a setting, such as a language.
_VALUE = rb"""[^&;/?#"'\s<>\\]+"""

_LONG_COOKIE = re.compile(rb"(?<![^;\s])([\w.-]+)=([\w.%!+,:~-]{12,})")


class UrlSessions:
    def __init__(self, own_params: Iterable[str]) -> None:
        """`own_params` are the job's additions to scope.ignore_params, which may name a session id of any kind."""
        self._unnamed = Identity(own_params)
        self._ids: dict[str, dict[str, str]] = {}  # by origin

    def learn(self, url: str, links: Iterable[str]) -> set[str]:
        """Take the ids from where a login has led, or else from most of that page's links. Returns them."""
        origin = origin_of(url)
        own = [link for link in links if origin_of(link) == origin]
        counts = Counter(pair for link in own for pair in self._ids_in(link).items())
        if ids := dict(pair for pair, count in counts.items() if 2 * count >= len(own)) | self._ids_in(url):
            self._ids[origin] = ids
        return set(ids.values())

    def follow(self, url: str, body: bytes) -> None:
        """Keep up with a server that changes the id. While ours is on a page, any other there is a stranger's."""
        ids = self._ids.get(origin_of(url), {})
        for name, value in ids.items():
            if value.encode() not in body and (found := re.findall(rb"[?&;]%b=(%b)" % (_escaped(name), _VALUE), body)):
                ids[name] = Counter(found).most_common(1)[0][0].decode("latin-1")

    def added_to(self, url: str) -> str:
        ids = self._ids.get(origin_of(url), {})
        if all(f"{name}={value}" in url for name, value in ids.items()):
            return url
        # `with_session` replaces only the ids that it knows by name.
        unnamed = {name: None for name, value in ids.items() if not session_params(f"?{name}={value}")}
        return with_session(without_params(url.encode(), unnamed).decode(), ids)

    def removed_from(self, url: str, body: bytes, cookies: bytes = b"") -> bytes:
        """`cookies` are the exchange's own. A server that is unsure of them repeats their id in its links."""
        body = _without_ids(body, self._ids.get(origin_of(url), {}))
        for name, value in _LONG_COOKIE.findall(cookies):
            if value in body:
                names = {name, *re.findall(rb"[?&;]([\w.-]{1,64})=%b" % re.escape(value), body)}
                query = b"&".join(b"%b=%b" % (name, value) for name in names)
                body = _without_ids(body, self._ids_in(f"?{query.decode()}"))
        return body

    def _ids_in(self, url: str) -> dict[str, str]:
        url = url.partition("#")[0]
        ignored = _params_of(url).items() - _params_of(self._unnamed.of(url)).items()
        return {name: value for name, value in ignored if len(value) >= SHORTEST_ID} | session_params(url)


def without_params(text: bytes, params: Mapping[str, str | None]) -> bytes:
    """A URL, or the URLs of a document, without these parameters. A value of None stands for any."""
    for name, value in params.items():
        pair = rb"%b=%b" % (_escaped(name), rb"[^&;#]*" if value is None else _escaped(value) + rb"(?![\w%+-])")
        text = re.sub(rb"(?<=\?)%b(?:&amp;|&)|(?:&amp;|[?&;])%b" % (pair, pair), b"", text)
    return text


def _without_ids(body: bytes, ids: Mapping[str, str]) -> bytes:
    body = without_params(body, ids)
    for value in ids.values():
        if len(value) >= 2 * SHORTEST_ID:  # What is left is in hidden fields and scripts.
            body = body.replace(value.encode(), b"")
    return body


def _params_of(url: str) -> dict[str, str]:
    return dict(re.findall(r"[?&;]([^?&;=/]+)=([^&;?]*)", url))


def _escaped(text: str) -> bytes:
    return re.escape(text.encode())
