"""What the report and the search page say at their top about the mirror that they belong to."""

from urllib.parse import unquote

from mirrorbot.store.catalog import Catalog
from mirrorbot.store.names import OUTPUTS_FOLDER
from mirrorbot.wording import printable

REPORT_PAGE = f"{OUTPUTS_FOLDER}/report.html"
SEARCH_PAGE = f"{OUTPUTS_FOLDER}/search.html"


def site_name(catalog: Catalog) -> str:
    """The first start as a person would write it, such as example.org/docs."""
    starts = catalog.profile().start
    name = printable(unquote(starts[0].partition("://")[2].removesuffix("/"))) if starts else "Mirror"
    return f"{name} and {len(starts) - 1:,} more" if len(starts) > 1 else name


def link_to_copy(catalog: Catalog) -> list[tuple[str, str]]:
    """The label and path of a link to the first start that was copied, if any was."""
    for start in catalog.profile().start:
        if (id := catalog.find(start)) and (found := catalog.destination(id)):
            return [("Open the copy", found[0].path)]
    return []
