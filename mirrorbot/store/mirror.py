"""An output folder together with its catalog."""

import os
import shutil
import sqlite3
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path
from typing import Self

from mirrorbot.errors import MirrorError
from mirrorbot.store import database
from mirrorbot.store.catalog import Catalog
from mirrorbot.store.names import GENERATED, OUTPUTS_FOLDER, STATE_FOLDER, Names
from mirrorbot.store.records import SavedFile
from mirrorbot.store.staging import Staging, digest_of

CATALOG = f"{STATE_FOLDER}/catalog.sqlite"


class Mirror:
    """Use `Mirror.reading` or `Mirror.writing` to get one."""

    def __init__(self, root: Path, db: sqlite3.Connection) -> None:
        self.root = root
        self.catalog = Catalog(db)
        self.names = Names(db, root)
        self.staging = Staging(root, root / STATE_FOLDER / "staged")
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
            if in_memory and root.is_dir() and any(root.iterdir()):
                raise MirrorError(f"update.state: memory needs an empty output, and {root} is not empty.")
            (root / STATE_FOLDER).mkdir(parents=True, exist_ok=True)
            if in_memory:
                cleanup.callback(shutil.rmtree, root / STATE_FOLDER, ignore_errors=True)
            cleanup.callback(database.lock(root / STATE_FOLDER / "lock").close)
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

    def holds(self, file: SavedFile) -> bool:
        """Whether the file is on disk at the size at which it was written."""
        try:
            return os.stat(f"{self.root}/{file.path}").st_size == file.disk_size
        except OSError:
            return False

    def publish(self, path: str, content: bytes) -> bool:
        """Write a file that mirrorbot makes up, unless the path belongs to the user or to a copied file."""
        if not path.startswith(f"{OUTPUTS_FOLDER}/"):
            if not self.names.reserve_exactly(path):
                return False
            self.commit()
        with suppress(OSError):
            if (self.root / path).read_bytes() == content:
                return True
        with self.staging.replacing(path) as staged:
            staged.write_bytes(content)
        return True

    def delete(self, file: SavedFile) -> None:
        """Remove a copied file. Its name stays reserved, in case the URL comes back."""
        self.unlink(file.path)
        self.catalog.drop(file.id, "file", "original", "links")

    def unlink(self, path: str) -> None:
        """Remove a file that mirrorbot wrote, and the folders that this leaves empty."""
        (self.root / path).unlink(missing_ok=True)
        with suppress(OSError):
            for folder in Path(path).parents[:-1]:
                (self.root / folder).rmdir()

    def clear(self) -> None:
        """Remove all that mirrorbot wrote here, and forget it."""
        for path in [file.path for file in self.catalog.files.each()] + self.names.owned_by(GENERATED):
            self.unlink(path)
        shutil.rmtree(self.root / OUTPUTS_FOLDER, ignore_errors=True)
        for table in ("meta", "url", "name", "file", "original", "links", "redirect", "visit", "gone"):
            self.catalog.db.execute(f"DELETE FROM {table}")
        self.commit()

    def _recover(self) -> None:
        for id, staged in self.staging.leftovers():
            file = self.catalog.files.get(id)
            if file and file.disk_digest == digest_of(staged):
                self.staging.land_later(str(staged), file.path)
            else:
                staged.unlink()
        self.staging.land()


@contextmanager
def _explained(root: Path) -> Iterator[None]:
    try:
        yield
    except BrokenPipeError:
        raise
    except database.STORAGE_ERRORS as error:
        raise database.explain(error, root) from error
