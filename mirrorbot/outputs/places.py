"""How links name a copied file, and which file a name stands for."""

from urllib.parse import quote

from mirrorbot.links.kinds import Syntax
from mirrorbot.store.catalog import Catalog
from mirrorbot.store.memory import Profile
from mirrorbot.store.naming import folded
from mirrorbot.store.records import SavedFile


def place_of(file: SavedFile, profile: Profile) -> str:
    """The percent-encoded path from the mirror's root that links to `file` use."""
    path = file.path
    if profile.layout == "site" and path.rpartition("/")[2] == profile.index_name:
        path = path.removesuffix(profile.index_name)
    return quote(path, safe="/@")


def is_rewritten(file: SavedFile, profile: Profile) -> bool:
    """Whether localizing points the document's links at the copy. A script that is only linked to is a download."""
    if file.syntax is Syntax.FEED:
        return profile.layout == "site"
    return file.syntax is not None and (not file.is_script or file.page_url is not None)


def file_at(catalog: Catalog, path: str) -> SavedFile | None:
    """The copied file with exactly this path."""
    files = catalog.files.select("id = (SELECT owner FROM name WHERE folded = ?) AND path = ?", folded(path), path)
    return files[0] if files else None
