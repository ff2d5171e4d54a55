"""An archive's tables of pages and links, for programs that study a site."""

from functools import cache
from typing import IO
from urllib.parse import quote

from mirrorbot.links import Kind
from mirrorbot.outputs.places import place_of
from mirrorbot.store.catalog import Catalog
from mirrorbot.store.records import LINK_BITS, LINK_CODE

PAGES, LINKS = "pages.csv", "links.csv"
_PAGES_IN_ORDER = """
    SELECT id, depth, url, path FROM file JOIN url USING (id) LEFT JOIN visit USING (id)
    WHERE syntax IN ('html', 'xhtml') AND disk_size IS NOT NULL ORDER BY depth IS NULL, depth, url, variant
"""
_UNSEEN_KINDS = (Kind.REQUISITE, Kind.GUESS, Kind.MENTION)


class Manifests:
    """Each text cell is a URL or starts with "./", so none can pass for a formula in a spreadsheet."""

    def __init__(self, pages: IO[bytes], links: IO[bytes], base_url: str | None) -> None:
        self._pages, self._links = pages, links
        self._root = f"{base_url.rstrip('/')}/" if base_url else "./"
        pages.write(b"site,level,url,file,address\r\n")
        links.write(b"from,to,copied\r\n")

    def add(self, catalog: Catalog, folder: str) -> None:
        """`folder` is the mirror's own within the archive: "" or "id/"."""
        profile = catalog.profile()
        root, site = self._root + quote(folder), _cell(next(iter(profile.start), ""))

        @cache
        def target(url_id: int) -> bytes:
            if found := catalog.destination(url_id):
                return _cell(root + place_of(found[0], profile)) + b",yes\r\n"
            return _cell(catalog.url(url_id)) + b",no\r\n"

        for url_id, depth, url, path in catalog.db.execute(_PAGES_IN_ORDER).fetchall():
            page = catalog.files.get(url_id)
            assert page
            address, level = _cell(root + place_of(page, profile)), b"" if depth is None else b"%d" % depth
            self._pages.write(b",".join([site, level, _cell(url), _cell(f"./{folder}{path}"), address]) + b"\r\n")
            ids = [link >> LINK_BITS for link in catalog.links(url_id) if link & LINK_CODE not in _UNSEEN_KINDS]
            self._links.write((address + b",").join([b"", *dict.fromkeys(map(target, ids))]))


def _cell(text: str) -> bytes:
    return b'"%b"' % text.encode().replace(b'"', b'""')
