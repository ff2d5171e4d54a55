"""Packing a mirror, or all those of a batch, into one file to pass on."""

import gzip
import os
import stat
import tarfile
import time
import zlib
from collections.abc import Iterator, Sequence
from contextlib import nullcontext, suppress
from io import BytesIO
from pathlib import Path
from string import Template
from tempfile import TemporaryFile
from typing import IO

from mirrorbot.errors import MirrorError
from mirrorbot.outputs.folders import has_catalog
from mirrorbot.outputs.manifests import LINKS, PAGES, Manifests
from mirrorbot.outputs.pages import asset
from mirrorbot.store import database
from mirrorbot.store.mirror import Mirror
from mirrorbot.store.names import ENTRY_PAGE, GENERATED, OUTPUTS_FOLDER
from mirrorbot.store.naming import folded

README = "README.txt"
_OWNER = "mirrorbot"  # of every member, which tells our archives from others
_LEVEL = 4
_BUFFER = 1 << 20


def write_archive(output: Path, base_url: str | None, sites: Sequence[str] = (), mirror: Mirror | None = None) -> Path:
    """Write `<output>.tar.gz`. `sites` are the folders of a batch; `mirror` is `output` itself, if it is open."""
    output = Path(os.path.abspath(output))  # not resolved: a link to the output keeps its own name
    archive = output.parent / f"{output.name}.tar.gz"
    if os.path.lexists(archive) and not _is_ours(archive):
        raise MirrorError(f"{archive} is in the way, and mirrorbot did not write it. Move it, and run the job again.")
    unfinished = archive.with_name(f".{archive.name}.unfinished")
    try:
        with TemporaryFile(dir=output.parent) as pages, TemporaryFile(dir=output.parent) as links:
            paths, began = _gather(output, sites, mirror, Manifests(pages, links, base_url))
            notes: dict[str, IO[bytes]] = {README: BytesIO(_readme(output.name, base_url)), PAGES: pages, LINKS: links}
            unfinished.unlink(missing_ok=True)
            with unfinished.open("xb") as file:
                _pack(file, output, paths, notes, began)
                file.flush()
                os.fsync(file.fileno())
        unfinished.replace(archive)
    except OSError as error:
        raise database.explain(error, archive) from error
    finally:
        with suppress(OSError):
            unfinished.unlink()
    return archive


def _is_ours(archive: Path) -> bool:
    with suppress(OSError, EOFError, tarfile.TarError, zlib.error), tarfile.open(archive, "r:gz") as tar:
        first = tar.next()
        return bool(first and first.name.endswith(README) and (first.uname, first.uid) == (_OWNER, 0))
    return False


def _gather(output: Path, sites: Sequence[str], mirror: Mirror | None, manifests: Manifests) -> tuple[set[str], float]:
    """The paths of all that mirrorbot wrote, and when the last pass began. The user's files are not ours to pass on."""
    # The entry page goes in even if the user has edited it, for the README sends readers there.
    paths = {ENTRY_PAGE, *_files_under(output, OUTPUTS_FOLDER)}
    beginnings = []
    for folder in sorted(f"{site}/" for site in sites) or [""]:
        if sites and not has_catalog(output / folder):
            continue
        with nullcontext(mirror) if mirror else Mirror.reading(output / folder) as site:
            manifests.add(site.catalog, folder)
            beginnings.append(site.catalog.current_pass().began)
            paths.update(folder + path for (path,) in site.catalog.db.execute("SELECT path FROM file"))
            paths.update(folder + path for path in site.names.owned_by(GENERATED))
        paths.update([folder + ENTRY_PAGE], _files_under(output, folder + OUTPUTS_FOLDER))
    return paths, max(beginnings, default=time.time())


def _files_under(output: Path, folder: str) -> Iterator[str]:
    for parent, _, names in os.walk(output / folder):
        yield from (Path(parent, name).relative_to(output).as_posix() for name in names)


def _readme(name: str, base_url: str | None) -> bytes:
    root = base_url or "./ (this copy's top folder), since the job set no files.base_url"
    return Template(asset("archive-readme.txt")).substitute(name=name, root=root).encode(errors="replace")


def _pack(file: IO[bytes], output: Path, paths: set[str], notes: dict[str, IO[bytes]], began: float) -> None:
    """What every run writes anew is dated `began`, so that the same mirror gives the same bytes."""
    found = {path: status for path in sorted(paths) if (status := _status_of(f"{output}/{path}"))}
    tops = {folded(path.partition("/")[0]) for path in found}
    aside = f"{OUTPUTS_FOLDER}/" if tops & set(map(folded, notes)) else ""
    with gzip.GzipFile("", "wb", _LEVEL, file, mtime=0) as packed, tarfile.open(None, "w", packed) as tar:
        tar.copybufsize = _BUFFER  # type: ignore[attr-defined]
        for name, note in notes.items():
            size = note.seek(0, os.SEEK_END)
            note.seek(0)
            tar.addfile(_member(f"{output.name}/{aside}{name}", size, began), note)
        for path, status in found.items():
            modified = began if OUTPUTS_FOLDER in path.split("/") else status.st_mtime
            with open(f"{output}/{path}", "rb") as content:
                tar.addfile(_member(f"{output.name}/{path}", status.st_size, modified), content)


def _status_of(path: str) -> os.stat_result | None:
    """None if the user has deleted the file, or put a link in its place."""
    with suppress(FileNotFoundError, NotADirectoryError):
        if stat.S_ISREG((status := os.lstat(path)).st_mode):
            return status
    return None


def _member(name: str, size: int, modified: float) -> tarfile.TarInfo:
    member = tarfile.TarInfo(name)
    member.size, member.mtime, member.uname = size, int(modified), _OWNER
    return member
