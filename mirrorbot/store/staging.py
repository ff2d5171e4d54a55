"""Files are written aside, recorded in the catalog, and only then renamed into place."""

import os
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from hashlib import file_digest
from itertools import count
from pathlib import Path


class Staging:
    def __init__(self, root: Path, folder: Path) -> None:
        self._root = root
        self._folder = folder
        self._serials = count()
        self._run = os.urandom(4).hex()
        self._waiting: list[tuple[str, str]] = []

    def new_path(self, id: int) -> str:
        """Where to write the next version of the file with this id."""
        return f"{self._folder}/{id}.{self._run}.{next(self._serials)}"

    def land_later(self, staged: str, path: str) -> None:
        self._waiting.append((staged, path))

    def land(self) -> None:
        """Move into place all that is waiting. The catalog must have been committed."""
        waiting, self._waiting = self._waiting, []
        for staged, path in waiting:
            _move(staged, f"{self._root}/{path}")

    def leftovers(self) -> Iterator[tuple[int, Path]]:
        """The id and path of each file that a killed run left staged."""
        self._folder.mkdir(exist_ok=True)
        for staged in list(self._folder.iterdir()):
            id = staged.name.partition(".")[0]
            yield int(id) if id.isdecimal() else 0, staged

    @contextmanager
    def replacing(self, path: str) -> Iterator[Path]:
        """A temporary path that replaces `path` in one step when the block ends well."""
        staged = Path(self.new_path(0))
        try:
            yield staged
            _move(str(staged), f"{self._root}/{path}")
        finally:
            staged.unlink(missing_ok=True)


def write_staged(staged: str, body: bytes, modified: float | None) -> None:
    with open(staged, "wb") as file:
        file.write(body)
    set_modified(staged, modified)


def set_modified(staged: str, modified: float | None) -> None:
    if modified is not None:
        with suppress(OverflowError, OSError):  # a date that this file system cannot hold
            os.utime(staged, (modified, modified))


def flush(staged: str) -> None:
    with open(staged, "ab") as file:
        os.fsync(file.fileno())


def digest_of(path: Path) -> bytes:
    with path.open("rb") as file:
        return file_digest(file, "sha256").digest()


def _move(staged: str, place: str) -> None:
    try:
        os.replace(staged, place)
    except FileNotFoundError:
        os.makedirs(os.path.dirname(place), exist_ok=True)
        os.replace(staged, place)
