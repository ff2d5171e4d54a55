"""Opening the catalog's SQLite file: its format, its lock, and plain words for its faults."""

import errno
import shutil
import sqlite3
from contextlib import suppress
from pathlib import Path
from pkgutil import get_data

from mirrorbot.errors import MirrorError

FORMAT = 1
APPLICATION_ID = int.from_bytes(b"mbot")
STORAGE_ERRORS = (OSError, sqlite3.Error)
_NO_ROOM = 1 << 16  # bytes


class Damage(sqlite3.DatabaseError):
    """A fault in the catalog that SQLite itself does not notice."""


def open_for_writing(path: Path | None) -> sqlite3.Connection:
    """Open or create a catalog, in memory if there is no path. A transaction lasts until `commit`."""
    db = sqlite3.connect(path or ":memory:", check_same_thread=False)
    if not db.execute("SELECT 1 FROM sqlite_master").fetchone():
        schema = (get_data(__package__, "schema.sql") or b"").decode()
        db.executescript(
            "PRAGMA page_size = 8192; PRAGMA synchronous = OFF; BEGIN;"
            f"{schema} PRAGMA application_id = {APPLICATION_ID}; PRAGMA user_version = {FORMAT}; COMMIT;"
        )
    else:
        _check_format(db, path)
        check_soundness(db)
    # FULL, or a power cut could keep a file's rename and lose the commit that made it ours.
    db.executescript("PRAGMA journal_mode = WAL; PRAGMA synchronous = FULL; PRAGMA cache_size = -32000;")
    db.execute("PRAGMA wal_autocheckpoint = 4000")
    return db


def open_for_reading(path: Path) -> sqlite3.Connection:
    db = sqlite3.connect(f"{path.absolute().as_uri()}?mode=ro", uri=True, check_same_thread=False)
    _check_format(db, path)
    return db


def check_soundness(db: sqlite3.Connection) -> None:
    """Read every page, so that damage stops a run before it changes a file."""
    if (fault := db.execute("PRAGMA quick_check(1)").fetchone()[0]) != "ok":
        raise Damage(fault.splitlines()[-1])


def close_after_writing(db: sqlite3.Connection) -> None:
    """Leave a single file, which can be copied alone and read from a read-only disk."""
    try:
        db.rollback()
        db.executescript("PRAGMA busy_timeout = 0; PRAGMA journal_mode = DELETE;")
    except sqlite3.Error:
        pass  # A reader or a full disk keeps the log in place, and the next run picks it up.
    db.close()


def lock(path: Path) -> sqlite3.Connection:
    """Hold an OS lock on `path` until the result is closed or the process dies. SQLite's works everywhere."""
    holder = sqlite3.connect(path, timeout=0, isolation_level=None, check_same_thread=False)
    holder.executescript("PRAGMA journal_mode = OFF; BEGIN EXCLUSIVE;")
    return holder


def explain(error: Exception, output: Path) -> MirrorError:
    """Turn one of STORAGE_ERRORS into a message for the user."""
    code = getattr(error, "sqlite_errorcode", 0) & 0xFF
    is_full = code == sqlite3.SQLITE_FULL or getattr(error, "errno", None) in (errno.ENOSPC, errno.EDQUOT)
    if is_full or (code in (sqlite3.SQLITE_IOERR, sqlite3.SQLITE_CANTOPEN) and _has_no_room(output)):
        return MirrorError(f"The disk that holds {output} is full. Free some space and run the job again to continue.")
    if code == sqlite3.SQLITE_BUSY:
        return MirrorError(f"Another run is using {output}. Wait for it to end, or choose another output.")
    if isinstance(error, Damage) or code in (sqlite3.SQLITE_CORRUPT, sqlite3.SQLITE_NOTADB, sqlite3.SQLITE_ERROR):
        return damaged(output, str(error))
    if isinstance(error, OSError):
        return MirrorError(f"Cannot write to {error.filename2 or error.filename or output}: {error.strerror or error}.")
    if code in (sqlite3.SQLITE_READONLY, sqlite3.SQLITE_CANTOPEN):
        return MirrorError(f"Cannot write to {output}: it is read-only, or belongs to another user.")
    return MirrorError(f"Cannot write to {output}: {error}.")


def damaged(output: Path, cause: str) -> MirrorError:
    return MirrorError(
        f"The catalog of {output} is damaged ({cause}). The copied files are untouched. "
        "Restore its .mirrorbot folder from a backup, or mirror into a new output."
    )


def _has_no_room(output: Path) -> bool:
    with suppress(OSError):
        return shutil.disk_usage(output).free < _NO_ROOM
    return False


def _check_format(db: sqlite3.Connection, path: Path | None) -> None:
    output = path.parent.parent if path else Path()
    if db.execute("PRAGMA application_id").fetchone()[0] != APPLICATION_ID:
        raise damaged(output, "it is not a mirrorbot catalog")
    if (found := db.execute("PRAGMA user_version").fetchone()[0]) > FORMAT:
        raise MirrorError(
            f"The catalog of {output} was written by a newer mirrorbot (format {found}; this one reads {FORMAT}). "
            "The copied files are untouched. Upgrade mirrorbot."
        )
