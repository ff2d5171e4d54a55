"""Hash routes. A URL's fragment is no part of its identity, so the crawl knows `#/about` as `?_hash_route=/about`."""

import re
from urllib.parse import unquote

ROUTE_PARAMETER = "_hash_route"

_ROUTE = re.compile(rf"[?&]{ROUTE_PARAMETER}=([^&]*)$")


def split_route(url: str) -> tuple[str, str]:
    """The URL that the server knows, and the fragment for the browser with its "#", or ""."""
    found = _ROUTE.search(url)
    return (url[: found.start()], f"#{unquote(found[1])}") if found else (url, "")
