"""An output folder together with its catalog."""

import logging
import os
import shutil
import sqlite3
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path
from typing import Self

from msgspec.structs import replace

from mirrorbot.errors import MirrorError
from mirrorbot.store import database
from mirrorbot.store.catalog import Catalog
from mirrorbot.store.names import GENERATED, OUTPUTS_FOLDER, STATE_FOLDER, Names
from mirrorbot.store.naming import tagged
from mirrorbot.store.records import SavedFile
from mirrorbot.store.staging import Staging, digest_of, write_staged

logger = logging.getLogger(__name__)

CATALOG = f"{STATE_FOLDER}/catalog.sqlite"
_STAGED = f"{STATE_FOLDER}/staged"


class Mirror:
    """Use `Mirror.reading` or `Mirror.writing` to get one."""

    def __init__(self, root: Path, db: sqlite3.Connection) -> None:
        self.root = root
        self.catalog = Catalog(db)
        self.names = Names(db, root)
        self.staging = Staging(root, root / _STAGED)
        self.partials = root / STATE_FOLDER / "partial"

    @classmethod
    @contextmanager
    def reading(cls, root: Path) -> Iterator[Self]:
        """Open a mirror without changing or locking it."""
        cls.require(root)
        with _explained(root), ExitStack() as cleanup:
            db = database.open_for_reading(root / CATALOG)
            cleanup.callback(db.close)
            yield cls(root, db)

    @classmethod
    @contextmanager
    def writing(cls, root: Path, *, in_memory: bool = False) -> Iterator[Self]:
        """Open or create a mirror, lock it, and finish the writes of a killed run. What is not committed is undone."""
        with _explained(root), ExitStack() as cleanup:
            _check_output(root, in_memory)
            (root / STATE_FOLDER).mkdir(parents=True, exist_ok=True)
            lock = database.lock(root / STATE_FOLDER / "lock")
            if in_memory:
                cleanup.callback(shutil.rmtree, root / STATE_FOLDER, ignore_errors=True)
            cleanup.callback(lock.close)
            db = database.open_for_writing(None if in_memory else root / CATALOG)
            cleanup.callback(database.close_after_writing, db)
            mirror = cls(root, db)
            mirror.partials.mkdir(exist_ok=True)
            mirror._recover()
            yield mirror

    @staticmethod
    def require(root: Path) -> None:
        if not (root / CATALOG).is_file():
            raise MirrorError(f"{root} holds no mirror: there is no {CATALOG} in it.")

    def commit(self) -> None:
        self.catalog.db.commit()
        self.staging.land()

    def has(self, file: SavedFile, *, thorough: bool = False) -> bool:
        """Whether the file is on disk, or is a document that waits in the catalog to be written."""
        return file.disk_size is None or self.holds(file, thorough=thorough)

    def holds(self, file: SavedFile, *, thorough: bool = False) -> bool:
        """Whether the file is on disk as it was written. Unless `thorough`, only a file that looks edited is read."""
        if file.disk_size is None:
            return False
        try:
            status = os.stat(f"{self.root}/{file.path}")
            is_untouched = not thorough and (status.st_mtime == file.modified or status.st_mtime <= file.checked)
            return status.st_size == file.disk_size and (
                is_untouched or digest_of(self.root / file.path) == file.disk_digest
            )
        except OSError:
            return False

    def publish(self, path: str, content: bytes) -> bool:
        """Write a file that mirrorbot makes up, unless the path belongs to the user or to a copied file.

        Outside the outputs folder, the file appears with the commit that records its name.
        """
        is_named = not path.startswith(f"{OUTPUTS_FOLDER}/")
        if is_named and not self.names.reserve_generated(path, content):
            return False
        with suppress(OSError):
            if (self.root / path).read_bytes() == content:
                return True
        if is_named:
            write_staged(waiting := self.staging.new_path(GENERATED), content, None)
            self.staging.land_later(waiting, path)
        else:
            with self.staging.replacing(path) as staged:
                staged.write_bytes(content)
        return True

    def rescue(self, file: SavedFile) -> None:
        """Move aside what the user has made of a copied file that is about to be restored."""
        place = self.root / file.path
        if file.disk_size is not None and place.is_file() and place.stat().st_size:
            refuge = self.root / STATE_FOLDER / "edited" / tagged(place.name, f"{file.path}{place.stat().st_mtime}")
            refuge.parent.mkdir(exist_ok=True)
            os.replace(place, refuge)
            logger.warning("%s was changed on disk. It is being restored, and that version is now %s", place, refuge)

    def hand_over(self, file: SavedFile, id: int) -> SavedFile:
        """Make a copied file that of another URL."""
        for table in ("file", "original", "links"):
            self.catalog.db.execute(f"UPDATE OR REPLACE {table} SET id = ? WHERE id = ?", (id, file.id))
        self.catalog.db.execute("UPDATE links SET reading = '' WHERE id = ?", (id,))
        self.names.hand_over(file.path, id)
        return replace(file, id=id)

    def lift(self, file: SavedFile) -> str | None:
        """Take a copied file back into staging, from where a killed run puts it wherever the catalog says."""
        if not self._is_ours(file):
            return None
        staged = self.staging.new_path(file.id)
        os.replace(self.root / file.path, staged)
        self._remove_empty_folders(file.path)
        return staged

    def delete(self, file: SavedFile) -> None:
        """Remove a copied file, unless the user has changed it. Its name stays reserved, in case the URL comes back."""
        if self._is_ours(file):
            (self.root / file.path).unlink()
        self._remove_empty_folders(file.path)
        self.catalog.drop(file.id, "file", "original", "links")

    def unlink(self, path: str) -> None:
        """Remove a file that mirrorbot made up, unless the user has changed it."""
        if not self.names.is_taken_by_user(path):
            (self.root / path).unlink(missing_ok=True)
            self._remove_empty_folders(path)

    def clear(self) -> None:
        """Remove all that mirrorbot wrote here, and forget it."""
        for file in self.catalog.files.each():
            self.delete(file)
        for path in self.names.owned_by(GENERATED):
            self.unlink(path)
        shutil.rmtree(self.root / OUTPUTS_FOLDER, ignore_errors=True)
        for table in ("meta", "url", "name", "file", "original", "links", "redirect", "visit", "gone"):
            self.catalog.db.execute(f"DELETE FROM {table}")
        self.commit()

    def _is_ours(self, file: SavedFile) -> bool:
        return self.holds(file, thorough=True) and not (self.root / file.path).is_symlink()

    def _remove_empty_folders(self, path: str) -> None:
        for folder in Path(path).parents[:-1]:
            try:
                (self.root / folder).rmdir()
            except FileNotFoundError:
                continue  # A killed run got this far.
            except OSError:
                return

    def _recover(self) -> None:
        for id, staged in self.staging.leftovers():
            file = self.catalog.files.get(id)
            if file and file.disk_digest == digest_of(staged):
                self.staging.land_later(str(staged), file.path)
            else:
                staged.unlink()
        self.staging.land()


def _check_output(root: Path, in_memory: bool) -> None:
    """Without its catalog, an earlier copy would pass for the user's files and be made again beside itself."""
    entries = set(os.listdir(root)) if root.is_dir() else set()
    has_files = bool(entries - {STATE_FOLDER, OUTPUTS_FOLDER})
    has_catalog = (root / CATALOG).is_file() and (root / CATALOG).stat().st_size > 0
    if in_memory and (has_files or has_catalog):
        raise MirrorError(f"update.state: memory needs an empty output, and {root} is not empty.")
    if has_files and not has_catalog and (OUTPUTS_FOLDER in entries or (root / _STAGED).is_dir()):
        raise database.damaged(root, f"{CATALOG} is missing or empty")


@contextmanager
def _explained(root: Path) -> Iterator[None]:
    try:
        yield
    except BrokenPipeError:
        raise
    except database.STORAGE_ERRORS as error:
        raise database.explain(error, root) from error
