"""Checking a mirror against its catalog, and its links against its files."""

import os
from collections.abc import Iterator
from concurrent.futures import ProcessPoolExecutor
from dataclasses import dataclass, field
from functools import partial
from hashlib import sha256
from pathlib import Path
from signal import SIG_IGN, SIGINT, signal
from typing import NamedTuple
from urllib.parse import quote, unquote, urlsplit

from mirrorbot.links import Kind, Syntax, scan
from mirrorbot.outputs.places import is_rewritten
from mirrorbot.store import database
from mirrorbot.store.memory import Profile
from mirrorbot.store.mirror import Mirror
from mirrorbot.store.names import GENERATED
from mirrorbot.store.staging import digest_of

_HOST = "http://mirror.invalid"  # Documents are read as if they were here, which tells local links from others.
_BATCH = 200
_WORTH_PROCESSES = 30 << 20


class Holders(NamedTuple):
    """The files that refer to one target."""

    first: str
    number: int


@dataclass
class Findings:
    files: int = 0
    size: int = 0
    faults: dict[str, str] = field(default_factory=dict)  # what is wrong with each path
    dangling: dict[str, Holders] = field(default_factory=dict)  # local links that lead to no file
    loaded_online: dict[str, Holders] = field(default_factory=dict)  # what pages need from the network to display
    linked_online: dict[str, Holders] = field(default_factory=dict)
    unwritten: int = 0  # documents that an unfinished run has yet to write
    needing_server: int = 0
    is_localized: bool = True

    @property
    def is_damaged(self) -> bool:
        return bool(self.faults or self.dangling)


class _Item(NamedTuple):
    path: str
    digest: bytes | None  # None for what mirrorbot makes up
    syntax: Syntax | None  # None if its links are not to be read
    content_type: str


class _Result(NamedTuple):
    faults: dict[str, str]
    targets: dict[tuple[str, int], Holders]  # by URL and Kind


def verify(root: Path) -> Findings:
    with Mirror.reading(root) as mirror:
        catalog, profile = mirror.catalog, mirror.catalog.profile()
        database.check_soundness(catalog.db)
        files = list(catalog.files.each("disk_digest IS NOT NULL"))
        findings = Findings(len(files), sum(file.disk_size or 0 for file in files), is_localized=profile.is_localized)
        findings.unwritten = catalog.files.count() - len(files)
        findings.needing_server = catalog.files.count("needs_server") if profile.layout == "offline" else 0
        generated = mirror.names.owned_by(GENERATED)
    items = []
    for file in files:
        has_local_links = profile.is_localized and is_rewritten(file, profile)
        items.append(_Item(file.path, file.disk_digest, file.syntax if has_local_links else None, file.content_type))
    items += [_Item(path, None, Syntax.HTML if path.endswith(".html") else None, "") for path in generated]
    judge = _Judge(root, profile, findings)
    for result in _results(root, judge.top, sorted(items), findings.size):
        findings.faults |= result.faults
        for (url, kind), holders in result.targets.items():
            judge.note(url, kind, holders)
    return findings


def _results(root: Path, top: str, items: list[_Item], size: int) -> Iterator[_Result]:
    batches = [items[start : start + _BATCH] for start in range(0, len(items), _BATCH)]
    check = partial(_check, root, top)
    if size < _WORTH_PROCESSES or len(batches) == 1:
        yield from map(check, batches)
        return
    with ProcessPoolExecutor(min(os.cpu_count() or 1, 8), initializer=signal, initargs=(SIGINT, SIG_IGN)) as pool:
        yield from pool.map(check, batches)


def _check(root: Path, top: str, items: list[_Item]) -> _Result:
    faults: dict[str, str] = {}
    holders: dict[tuple[str, int], list[str]] = {}
    for item in items:
        path = root / item.path
        try:
            if not path.is_file():
                faults[item.path] = "missing"
                continue
            body = path.read_bytes() if item.syntax else b""
            if item.digest and item.digest != (sha256(body).digest() if item.syntax else digest_of(path)):
                faults[item.path] = "changed"
        except OSError as error:
            faults[item.path] = f"unreadable ({error.strerror})"
            continue
        if item.syntax:
            found = scan(body, top + quote(item.path), item.syntax, item.content_type)
            for target in zip(found.urls, found.kinds, strict=True):
                holders.setdefault(target, []).append(item.path)
    return _Result(faults, {target: Holders(paths[0], len(paths)) for target, paths in holders.items()})


class _Judge:
    """Sorts the targets of links into those that resolve, those that dangle and those that are online."""

    def __init__(self, root: Path, profile: Profile, findings: Findings) -> None:
        self._root, self._findings = root, findings
        self._index_name = profile.index_name if profile.layout == "site" else None
        self._published = f"{profile.base_url.rstrip('/')}/" if self._index_name and profile.base_url else None
        # From disk, a link that starts with a slash or climbs too far leaves the mirror.
        self.top = _HOST + (urlsplit(self._published or "/").path if self._index_name else "/.mirror/")
        self._known: dict[str, bool] = {}

    def note(self, url: str, kind: int, holders: Holders) -> None:
        if kind in (Kind.GUESS, Kind.MENTION):
            return
        if url.startswith(f"{_HOST}/"):
            if not self._resolves(url, self.top):
                _add(self._findings.dangling, unquote(url.removeprefix(self.top).removeprefix(_HOST)), holders)
        elif not (self._published and self._resolves(url, self._published)):
            _add(self._findings.linked_online if kind == Kind.PAGE else self._findings.loaded_online, url, holders)

    def _resolves(self, url: str, top: str) -> bool:
        if url not in self._known:
            place = f"{self._root}/{unquote(url.partition('?')[0].removeprefix(top))}"
            choices = [place, f"{place}/{self._index_name}"] if self._index_name else [place]
            self._known[url] = url.startswith(top) and any(map(os.path.isfile, choices))
        return self._known[url]


def _add(targets: dict[str, Holders], target: str, holders: Holders) -> None:
    known = targets.get(target)
    targets[target] = Holders(known.first, known.number + holders.number) if known else holders
