"""What answers a request to a mirror: a file by its path, or by the URL that it had on the site."""

import mimetypes
from collections.abc import Iterator
from pathlib import Path
from posixpath import dirname, splitext
from typing import NamedTuple
from urllib.parse import unquote, urlsplit

from mirrorbot.links import Syntax, join
from mirrorbot.outputs.places import file_at, place_of
from mirrorbot.policy.identity import Identity
from mirrorbot.policy.urls import authority_of, origin_of
from mirrorbot.store.mirror import Mirror
from mirrorbot.store.names import ENTRY_PAGE, STATE_FOLDER
from mirrorbot.store.naming import folded
from mirrorbot.store.records import SavedFile

_CACHE_BUSTER = "_"
_URLS_FROM = "SELECT url FROM url JOIN file USING (id) WHERE url >= ?1 AND url < ?1 || char(127) LIMIT ?2"


class Content(NamedTuple):
    path: Path
    type: str


class Forward(NamedTuple):
    location: str


Answer = Content | Forward | None


def plain_answer(root: Path, target: str, mount: str = "/", index_name: str = ENTRY_PAGE) -> Answer:
    """What any static server would answer from the folder `root`, which it has at the URL path `mount`."""
    path, mark, query = target.partition("?")
    name = unquote(path[1:])
    if name.startswith("/") or any(part.startswith(".") and part != ".well-known" for part in name.split("/")):
        return None
    if file := _inside(root, name + index_name if path.endswith("/") else name):
        return Content(file, _guessed_type(file.name))
    if not path.endswith("/") and _inside(root, f"{name}/{index_name}"):
        return Forward(f"{mount}{path[1:]}/{mark}{query}")
    return None


class Lookup:
    """`mount` is the mirror's own URL path: "/", or "/id/" in a batch. Targets and referers are given from there."""

    def __init__(self, mirror: Mirror, mount: str) -> None:
        self._root, self._catalog, self._mount = mirror.root, mirror.catalog, mount
        self._profile = profile = mirror.catalog.profile()
        self._is_site = profile.layout == "site"
        self._identities = Identity(profile.ignore_params), Identity((*profile.ignore_params, _CACHE_BUSTER))
        self._starts = [self._catalog.find(url) or 0 for url in profile.start]
        # Where a start redirects, its destination comes first, for that is where its pages are.
        hops = [hop.target for url_id in self._starts for hop in self._catalog.redirects_from(url_id)]
        self._origins = list(dict.fromkeys(map(origin_of, [*map(self._catalog.url, hops[::-1]), *profile.start])))

    def answer(self, target: str, referer: str | None) -> Answer:
        if self._is_site:
            published = urlsplit(self._profile.base_url or "").path.rstrip("/")
            if published and target.startswith(f"{published}/") and self._answer(target[len(published) :], referer):
                return self._answer(target, referer) or Forward(self._mount + target[len(published) + 1 :])
        elif target == "/" and referer is None and (start := self._start_target()):
            return self._answer(target, "/") if start.partition("#")[0] == "/" else Forward(start)
        return self._answer(target, referer)

    def _start_target(self) -> str | None:
        """The only start opens at its old path, so that scripts which read `location` find what they expect."""
        found = self._catalog.destination(self._starts[0]) if len(self._starts) == 1 and self._mount == "/" else None
        if not (found and found[0].is_page) or self._catalog.variant(found[0].id):
            return None
        url = self._catalog.url(found[0].id)
        target = url.removeprefix(origin_of(url))
        return None if target.startswith("//") else target + found[1]

    def _answer(self, target: str, referer: str | None) -> Answer:
        path, mark, _ = target.partition("?")
        if not mark and (file := self._linked_file(path, referer)):
            return self._from_file(file, "", target)
        # The entry page is for visitors. A page of the site that asks for / means the site's own.
        is_entry = not self._is_site and referer is None and target in ("/", f"/{ENTRY_PAGE}")
        urls = [] if is_entry else list(self._old_urls(target, referer))
        for identity in self._identities:
            for url in urls:
                if found := self._catalog.destination(self._catalog.find(identity.of(url)) or 0):
                    return self._from_file(*found, target)
        if mark:
            return None if any(map(self._heeds_query, urls)) else self._answer(path, referer)
        for folder in () if self._is_site else map(_folder_of_host, urls):
            if file := file_at(self._catalog, folder + unquote(path[1:])):
                return self._from_file(file, "", target)
        index_name = self._profile.index_name if self._is_site else ENTRY_PAGE
        return plain_answer(self._root, target, self._mount, index_name)

    def _linked_file(self, path: str, referer: str | None) -> SavedFile | None:
        """The file that a localized link means by this path, which goes before an old URL that is spelled the same."""
        name = unquote(path[1:])
        if self._is_site:
            return file_at(self._catalog, name + self._profile.index_name if path.endswith("/") else name)
        if file := file_at(self._catalog, name):
            return file
        # In a page that is shown at its old path, links lose their host's folder.
        is_at_old_path = referer and self._origins and not self._origin_of_folder(referer.split("/")[1])
        return file_at(self._catalog, _folder_of_host(self._origins[0]) + name) if is_at_old_path else None

    def _old_urls(self, target: str, referer: str | None) -> Iterator[str]:
        """What the target may have been on the site, the likeliest first."""
        _, folder, *rest = target.split("/", 2)
        if rest and (origin := self._origin_of_folder(folder)):
            yield from _serialized(f"{origin}/{rest[0]}")
        asking = self._origin_of_folder(referer.split("/")[1]) if referer else None
        for origin in dict.fromkeys(filter(None, [asking, *self._origins])):
            yield from _serialized(origin + target)

    def _origin_of_folder(self, folder: str) -> str | None:
        name, _, port = (host := unquote(folder)).rpartition("_")
        for authority in (host, f"{name}:{port}"):
            for origin in (f"https://{authority}", f"http://{authority}"):
                if self._catalog.db.execute(_URLS_FROM, (f"{origin}/", 1)).fetchone():
                    return origin
        return None

    def _heeds_query(self, url: str) -> bool:
        """Whether the site used one of these parameters at this path, so that the plain page would be the wrong one."""
        known = self._catalog.db.execute(_URLS_FROM, (url.partition("?")[0] + "?", 200))
        return any(_parameters(url) & _parameters(other) for (other,) in known)

    def _from_file(self, file: SavedFile, fragment: str, target: str) -> Answer:
        """A document is shown only where its relative links hold."""
        if file.syntax not in (None, Syntax.FEED) and (fragment or not self._links_hold(file, target)):
            return Forward(self._mount + place_of(file, self._profile) + fragment)
        path = _inside(self._root, file.path)
        recorded = (text for text in (file.content_type, file.mime) if text and text.isascii() and text.isprintable())
        return Content(path, next(recorded, None) or _guessed_type(file.path)) if path else None

    def _links_hold(self, file: SavedFile, target: str) -> bool:
        folder, own = unquote(target.partition("?")[0].rpartition("/")[0])[1:], dirname(file.path)
        if self._is_site or self._mount != "/":
            return folder == own
        return own in (folder, (_folder_of_host(self._origins[0]) + folder).rstrip("/"))


def _serialized(url: str) -> list[str]:
    return [found] if (found := join(url, "")) else []


def _folder_of_host(url: str) -> str:
    return authority_of(url).replace(":", "_") + "/"


def _parameters(url: str) -> set[str]:
    return {pair.partition("=")[0] if "=" in pair else "" for pair in url.partition("?")[2].split("&")}


def _inside(root: Path, name: str) -> Path | None:
    """The file of this name, unless the name or a link leads out of the mirror or into its catalog."""
    try:
        path = (root / name).resolve()
        parts = path.relative_to(root.resolve()).parts
        return path if STATE_FOLDER not in map(folded, parts) and path.is_file() else None
    except (OSError, ValueError, RuntimeError):
        return None


def _guessed_type(name: str) -> str:
    mime, encoding = mimetypes.guess_type(f"file{splitext(name)[1]}")
    return mime if mime and not encoding else "application/octet-stream"
