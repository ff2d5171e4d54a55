"""A file on disk ignores the query of its address, but its scripts may read it."""

import re

_STATIC_PAGE = re.compile(r"\.html?$", re.IGNORECASE)
_SCRIPT = re.compile(rb"<script\b", re.IGNORECASE)


def query_for_scripts(url: str, page: bytes) -> str:
    """The "?…" that local links to this page must carry, or ""."""
    path, mark, query = url.partition("?")
    # No server reads the query of a static page, so it can only be there for a script.
    is_read = b"location.search" in page or (_STATIC_PAGE.search(path) and _SCRIPT.search(page))
    return mark + query if query and is_read else ""
