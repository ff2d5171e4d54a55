"""Find a URL in a mirror, however it was typed."""

from collections.abc import Iterator
from contextlib import suppress
from difflib import get_close_matches
from pathlib import Path
from urllib.parse import unquote

from ada_url import URL, join_url

from mirrorbot.errors import MirrorError
from mirrorbot.job.addresses import looks_like_site, parse_login_url, split_login
from mirrorbot.policy.identity import Identity
from mirrorbot.policy.urls import folder_of, origin_of, path_and_query
from mirrorbot.store.mirror import Mirror

_MOST_COMPARED = 2000


class Lookup:
    def __init__(self, mirror: Mirror, typed: str) -> None:
        self._mirror = mirror
        self._catalog = mirror.catalog
        self._profile = mirror.catalog.profile()
        self._typed = typed.strip().strip("<>\"'").strip()
        #: The URLs that the text may stand for, the likeliest first.
        self.readings = list(dict.fromkeys(self._readings()))
        if not self.readings:
            raise MirrorError("expected a URL such as https://example.org/docs/, a path such as /docs/ or a saved file")

    def ids(self) -> list[int]:
        """Those of the best match. A URL that is fetched once for each page that links to it has several."""
        near = (spelling for url in self.readings for spelling in _spellings(url))
        for url in (*self.readings, *near):
            if rows := self._catalog.db.execute("SELECT id FROM url WHERE url = ? ORDER BY id", (url,)).fetchall():
                return [url_id for (url_id,) in rows]
        return []

    def folders_above(self) -> Iterator[int]:
        """The known URLs among the folders that hold this one, the nearest first."""
        url = self.readings[0]
        path = path_and_query(url)[0]
        while path != "/":
            path = folder_of(path.removesuffix("/"))
            if url_id := self._catalog.find(origin_of(url) + path):
                yield url_id

    def similar(self) -> list[str]:
        """A slip of the keyboard leaves the URL near the right one in sorted order, or with the right last part."""
        url = self.readings[0]
        ending = "/" + url.rstrip("/").rpartition("/")[2]
        searches = (
            ("url > ? ORDER BY url", url),
            ("url < ? ORDER BY url DESC", url),
            ("substr(url, -length(?1)) = ?1 COLLATE NOCASE", ending),
        )
        candidates = {
            found.removeprefix(origin_of(url)).lower(): found
            for clause, value in searches
            for (found,) in self._catalog.db.execute(
                f"SELECT url FROM url WHERE {clause} LIMIT {_MOST_COMPARED}", (value,)
            )
        }
        wanted = url.removeprefix(origin_of(url)).lower()[:300]
        return [candidates[match] for match in get_close_matches(wanted, candidates, n=3, cutoff=0.8)]

    def _readings(self) -> Iterator[str]:
        typed, start = self._typed, self._profile.start
        yield from self._saved_as()
        addresses = [typed] if looks_like_site(typed) else []
        if typed and "://" not in typed and start:
            with suppress(ValueError):
                # `guide.html` could name a host, but `/guide` could not.
                is_host = bool(addresses) and ("/" in typed or ":" in typed)
                addresses.insert(len(addresses) if is_host else 0, join_url(start[0], typed))
        identity = Identity(self._profile.ignore_params)
        for address in addresses:
            with suppress(ValueError):
                yield identity.of(split_login(parse_login_url(address))[0])

    def _saved_as(self) -> Iterator[str]:
        """The URL of the saved file that the text names, by its path or its file: URL."""
        typed, root = self._typed, self._mirror.root.resolve()
        paths = [typed]
        with suppress(ValueError, OSError):
            if typed.startswith("file:"):
                paths = [unquote(URL(typed).pathname).partition(f"/{root.name}/")[2]]
            paths.append(Path(typed).resolve().relative_to(root).as_posix())
        for path in paths:
            yield from (self._catalog.url(file.id) for file in self._catalog.files.select("path = ?", path))


def _spellings(url: str) -> Iterator[str]:
    """The URL with and without what people leave out or add: https, www., a last slash and index.html."""
    host = origin_of(url).partition("://")[2]
    path, query = path_and_query(url)
    folder = path.removesuffix("index.html").removesuffix("/")
    for spelling in (path, f"{folder}/", folder, f"{folder}/index.html"):
        for name in (host, host.removeprefix("www."), f"www.{host}"):
            for scheme in ("https", "http"):
                yield f"{scheme}://{name}{spelling}{'?' if query else ''}{query}"
