"""The heavy work on one document. It runs in the worker process or in the crawl's own, so it shares no state."""

import pickle
from hashlib import sha256
from typing import NamedTuple

from mirrorbot.links import Style, Syntax, localize, scan
from mirrorbot.store.originals import pack, unpack
from mirrorbot.store.staging import write_staged


class Source(NamedTuple):
    """All that a scan depends on, besides the body."""

    url: str
    syntax: Syntax
    content_type: str
    page_url: str | None
    import_map: dict[str, str]
    base: str


class Reading(NamedTuple):
    urls: list[str]
    kinds: bytes
    texts: list[str]
    labels: list[str]
    needs_server: bool
    script_shell: bool
    digest: bytes
    packed_body: bytes
    packed_scan: bytes


class Rewrite(NamedTuple):
    packed_scan: bytes
    own: str
    targets: list[str | None]
    style: Style


def read(body: bytes, source: Source, with_texts: bool) -> Reading:
    url, syntax, content_type, page_url, import_map, base = source
    # A script that is only linked to is a download, and stays as it is.
    scanned = b"" if syntax is Syntax.SCRIPT and page_url is None else body
    found = scan(
        scanned, url, syntax, content_type, page_url=page_url, texts=with_texts, import_map=import_map, base=base
    )
    return Reading(
        found.urls,
        found.kinds,
        found.texts,
        found.labels,
        found.needs_server,
        found.script_shell,
        sha256(body).digest(),
        pack(body),
        pack(pickle.dumps(found)),
    )


def write(
    packed_body: bytes, rewrite: Rewrite | None, staged: str, modified: float | None, on_disk: bytes | None
) -> tuple[int, bytes]:
    """Stage the document, unless its digest turns out to be `on_disk`. Returns its size and digest."""
    body = unpack(packed_body)
    if rewrite:
        body = localize(body, pickle.loads(unpack(rewrite.packed_scan)), rewrite.own, rewrite.targets, rewrite.style)
    digest = sha256(body).digest()
    if digest != on_disk:
        write_staged(staged, body, modified)
    return len(body), digest
