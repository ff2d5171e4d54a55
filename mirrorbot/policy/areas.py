"""The places that start URLs bring into the scope, and how redirects move them."""

import re
from collections.abc import Iterable
from dataclasses import dataclass

from mirrorbot.policy.urls import authority_of, folder_of, path_and_query, plain_spelling

_LOGIN = r"(?i)/(?:wp-|service)?(?:log[-_]?[io]n|sign[-_]?in|sso|authorize)(?:\.\w+)?/?$"


@dataclass(slots=True)
class Area:
    url: str
    authority: str
    path: str
    folder: str


class StartAreas:
    """Each start URL with the redirects that it went through, and the folder that each of them stands for."""

    def __init__(self, starts: Iterable[str]) -> None:
        self.chains = {start: [_area_of(start)] for start in starts}

    def all(self) -> list[Area]:
        return [chain_area for url, chain in self.chains.items() for chain_area in chain if chain_area.url == url]

    def redirected(self, source: str, destination: str) -> None:
        """`source` is a start URL or any later hop of its redirects."""
        chain = self.chains.get(source)
        if chain is None or destination in self.chains:
            return
        new = _area_of(destination)
        if re.search(_LOGIN, new.path):
            # A detour, not the site's new home. Whatever follows it goes on from the last real hop.
            new.folder = ""
        else:
            last = next(area for area in reversed(chain) if area.folder)
            _narrow_to_folder(chain, last.path, new.path)
            new.folder = _moved_folder(last, new)
        chain.append(new)
        self.chains[destination] = chain


def _area_of(url: str) -> Area:
    path = plain_spelling(path_and_query(url)[0])
    return Area(url, authority_of(url), path, folder_of(path))


def _narrow_to_folder(chain: list[Area], path: str, new_path: str) -> None:
    """A redirect from /3 to /3/ or /3/index.html shows that /3 was never a file in /."""
    if new_path.startswith(path + "/"):
        for area in chain:
            if area.path == path and area.folder:
                area.folder = path + "/"


def _moved_folder(old: Area, new: Area) -> str:
    if new.path == old.path:
        return old.folder
    same_site = new.authority.removeprefix("www.") == old.authority.removeprefix("www.")
    if (new.path + "/").startswith(old.folder) and (same_site or old.folder != "/"):
        # From /docs/ to /docs/v3/: the start page moved, but the user asked for all of /docs/.
        return old.folder
    if same_site and old.folder.startswith(new.folder):
        # From /docs/ to /home: the folder around it would take in far more than was asked for.
        return old.folder if new.path.endswith("/") else new.path + "/"
    return new.folder
