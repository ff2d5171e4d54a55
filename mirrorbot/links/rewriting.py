"""Point the references of a scanned document at their targets' places, and leave every other byte."""

import html
import re
from array import array
from collections.abc import Sequence
from dataclasses import dataclass
from functools import lru_cache

from mirrorbot.links.charsets import to_utf8
from mirrorbot.links.escaping import MARKUP, REFRESH, escape
from mirrorbot.links.packing import LONGEST_CACHED, Scan
from mirrorbot.links.spots import Form
from mirrorbot.links.urls import folder_of, leads_to, relative

# The folder of the running script. Unlike document.currentScript, this also works in callbacks, modules and workers.
_SCRIPT_FOLDER = r'(/(?:file|https?):[^\s?#]*\//.exec(new Error().stack)||[""])[0]'
_ABSOLUTE = re.compile(r"https?://", re.IGNORECASE)
_WITH_HOST = re.compile(r"https?://|[/\\]{2}", re.IGNORECASE)

_Change = tuple[bytes, bool]  # the new bytes, and whether they replace the fragment too


@dataclass(frozen=True)
class Style:
    remove_scripts: bool = False
    site: bool = False  # for static hosting: links keep their form
    base_url: str | None = None


def localize(body: bytes, scan: Scan, own: str, targets: Sequence[str | None], style: Style) -> bytes:
    """The document as it must read at the place `own`, where `targets[i]` is the place of `scan.urls[i]` or None."""
    folder, urls = folder_of(own), scan.urls
    root = (style.base_url or "").rstrip("/") + "/" if style.site else None
    changes: dict[int, _Change] = {}
    for slot, (number, line) in enumerate(zip(array("i", scan.slot_urls), scan.slots.split("\n"), strict=False)):
        if number < 0:
            change = _edit(line, folder, root, style.remove_scripts)
        else:
            rewrite = _rewrite_cached if len(line) < LONGEST_CACHED else _rewrite
            change = rewrite(line, urls[number], targets[number], folder, root)
        if change:
            changes[slot] = change
    if scan.convert_before and (changes or not body.startswith((b"\xff\xfe", b"\xfe\xff"))):
        body = to_utf8(body, scan.convert_before)
    if changes:
        body = _splice(body, scan, changes)
    return to_utf8(body, scan.convert_after) if scan.convert_after else body


def _splice(body: bytes, scan: Scan, changes: dict[int, _Change]) -> bytes:
    offsets = array("I", scan.spot_offsets)
    splices = []
    for spot, slot in enumerate(array("I", scan.spot_slots)):
        if slot in changes:
            text, whole = changes[slot]
            start, end = offsets[spot * 3], offsets[spot * 3 + 1 + whole]
            splices.append((start, start != end, -end, text))
    pieces: list[bytes] = []
    position = 0
    # At one offset, insertions come first and then the widest change, which swallows those inside it.
    for start, _, negative_end, text in sorted(splices):
        if start >= position:
            pieces += (body[position:start], text)
            position = -negative_end
    pieces.append(body[position:])
    return b"".join(pieces)


def _edit(line: str, folder: str, root: str | None, remove_scripts: bool) -> _Change | None:
    form = line[0]
    escapes, _, text = line[1:].partition(" ")
    if form == Form.EDIT or (form == Form.SCRIPTING and remove_scripts):
        return escape(text, escapes).encode(), True
    if form != Form.FOLDER:
        return None
    if text.startswith("/"):
        # Folders with ordinary names keep them, below the folder of their host.
        host = folder.partition("/")[0]
        text = _dotted(relative(folder, host + text)) if root is None else _path_of(root) + text[1:]
    return escape(text, escapes).encode(), True


def _rewrite(line: str, url: str, target: str | None, folder: str, root: str | None) -> _Change | None:
    """`root` is the URL that the mirror is published at, or None if it is opened from disk."""
    form = line[0]
    escapes, _, written = line[1:].partition(" ")
    if form == Form.FIXED or (target is None and form in (Form.OPTIONAL, Form.SHARED, Form.IF_LOCAL)):
        return None
    if form == Form.IF_LOCAL:
        return b"", True
    if target is None or (form == Form.ONLINE and root is None):
        return None if _ABSOLUTE.match(written) else (escape(url, escapes).encode(), False)
    place, mark, fragment = target.partition("#")
    opening = ""
    if form == Form.SHARED:
        quote, escapes = escapes[0], escapes[1:]
        if root is None:
            opening = f"${{{_SCRIPT_FOLDER}}}" if quote == "`" else f"{quote}+{_SCRIPT_FOLDER}+{quote}"
    if root is not None and (form == Form.ONLINE or _WITH_HOST.match(written)):
        new = root + place
    elif root is not None and (form in (Form.SHARED, Form.VARIABLE) or written.startswith(("/", "\\"))):
        new = _path_of(root) + place
    elif form == Form.VARIABLE:
        new = written + place  # from the mirror's root, so that it holds for every sheet that lies as deep
    else:
        new = relative(folder, place)
        if form == Form.MODULE:
            new = _dotted(new)
        if new != written and not (mark or opening) and leads_to(folder, written, place):
            return None
    if new == written and not (mark or opening):
        return None
    return (opening + escape(new + mark + fragment, escapes)).encode(), bool(mark)


_rewrite_cached = lru_cache(maxsize=16384)(_rewrite)


def _dotted(path: str) -> str:
    return path if path.startswith(("./", "../")) else "./" + path


def _path_of(root: str) -> str:
    return re.sub(r"^(?:\w+:)?//[^/]*", "", root)


def redirect_page(href: str) -> bytes:
    """A page that forwards to `href` at once."""
    attribute = escape(href, MARKUP)
    keep_fragment = "" if "#" in href else "+location.hash"
    return (
        '<!DOCTYPE html>\n<html lang="en">\n<meta charset="utf-8">\n<title>Moved</title>\n'
        f'<link rel="canonical" href="{attribute}">\n'
        f'<script>location.replace(document.querySelector("link").href{keep_fragment})</script>\n'
        f'<meta http-equiv="refresh" content="0; url={escape(href, REFRESH + MARKUP)}">\n'
        f'<p>This page has moved to <a href="{attribute}">{html.escape(href)}</a>.</p>\n</html>\n'
    ).encode()
