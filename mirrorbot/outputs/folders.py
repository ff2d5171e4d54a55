"""Which mirrors a folder holds: one, or those of a batch."""

from pathlib import Path

from mirrorbot.errors import MirrorError
from mirrorbot.store.mirror import CATALOG


def has_catalog(folder: Path) -> bool:
    try:
        return (folder / CATALOG).is_file()
    except OSError:  # a folder that we may not enter, or a name too long to be one
        return False


def mirrors_in(folder: Path) -> list[Path]:
    if has_catalog(folder):
        return [folder]
    try:
        return sorted(filter(has_catalog, folder.iterdir()))
    except OSError as error:
        raise MirrorError(f"Cannot read the folder {folder}: {error.strerror}.") from None
