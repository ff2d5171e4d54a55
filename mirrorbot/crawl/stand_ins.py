"""Replies that claim success but must not take the place of a saved file.

Deleting the saved file by hand lets such a reply in.
"""

import re
from hashlib import sha256
from posixpath import splitext

from mirrorbot.crawl.verdicts import PAGE_FOR_FILE, Verdict
from mirrorbot.links import Kind
from mirrorbot.policy.refusal import Refusal
from mirrorbot.policy.urls import origin_of, path_and_query
from mirrorbot.store.mirror import Mirror
from mirrorbot.store.records import SavedFile, State, Visit

EMPTY = Refusal("", "it answers with nothing in place of the file")
CUT_SHORT = Refusal("", "the body was cut short")
ERROR_PAGE = Refusal("", "it answers with an error page")
ERROR_MESSAGE = Refusal("", "it answers with an error message")
LOGIN_PAGE = Refusal("session.forms", "it answers with a login page")
FRONT_PAGE = Refusal("", "it now leads to the front page")

_TITLE = re.compile(rb"<(?:title|h1)\b[^<>]{0,200}>([^<]{0,200})", re.IGNORECASE)
_PASSWORD = re.compile(rb"\btype ?= ?[\"']?password\b", re.IGNORECASE)
_TITLE_PARTS = re.compile(r" - |[|:,.!()·–—]|&[mn]dash;")
# A whole part of a title, so that "Fixing a 404" is an article.
_TROUBLE = re.compile(
    r"(?:(?:http )?(?:error )?(?:40[134]|429|50[0234]) ?)?(?:"
    r"|(?:an? |internal |server |database |application |fatal )*error(?: (?:has )?occurred| page)?"
    r"|(?:page |file )?not found|forbidden|access denied|bad gateway|gateway time-?out|too many requests"
    r"|(?:service |site )?(?:temporarily )?unavailable|something went wrong"
    r"|(?:site )?(?:is )?(?:under |down for |scheduled )?maintenance(?: mode)?"
    r"|error establishing a database connection|(?:this )?account (?:has been )?suspended)"
)
_COMPLAINT = re.compile(rb"error|unavailable|not found|denied|forbidden|maintenance|too many|rate.limit", re.IGNORECASE)
_LONGEST_MESSAGE = 1024
_PIECE = 1 << 20


class StandIns:
    def __init__(self, mirror: Mirror) -> None:
        self._mirror = mirror
        self._catalog = mirror.catalog

    def flaw_of(
        self, file: SavedFile, body: bytes | None, known: SavedFile, visit: Visit, *, has_end: bool
    ) -> Refusal | None:
        """What makes `file` worse than `known`. `has_end` says that the server marked where the body ends."""
        if file.digest == known.digest or not self._mirror.has(known):
            return None
        if file.size == 0:
            # A style sheet or a list may well become empty.
            may_be_empty = not known.is_page and (known.is_script or known.mime.startswith("text/"))
            return None if may_be_empty and has_end and file.mime == known.mime else EMPTY
        if self._is_cut_short(file, body, known, has_end):
            return CUT_SHORT
        if not (file.is_page and body):
            return ERROR_MESSAGE if body and file.mime != known.mime and _is_error_message(file, body) else None
        return PAGE_FOR_FILE if self._was_a_file(known, visit) else self._flaw_of_page(body, known)

    def undo_bad_redirects(self) -> None:
        """Keep links on a saved file whose URL now leads to a stand-in.

        This waits for the end of the download, because many redirects to a login page only set a cookie and come back.
        """
        catalog = self._catalog
        for visit in catalog.visits.each("state = ? AND id IN (SELECT id FROM file)", State.REDIRECTED):
            known, found = catalog.files.get(visit.id), catalog.destination(visit.id)
            if not (known and found and found[0].is_page and self._mirror.has(known)):
                continue
            if found[0].digest != known.digest and (verdict := self._verdict_on_move(visit, known, found[0])):
                catalog.drop(visit.id, "redirect")
                visit.state, (visit.key, visit.detail) = verdict
                catalog.visits.put(visit)

    def _verdict_on_move(self, visit: Visit, known: SavedFile, page: SavedFile) -> Verdict | None:
        if flaw := self._flaw_of_page(self._catalog.original(page.id), known):
            return State.FAILED, flaw
        if self._was_a_file(known, visit):
            return State.BROKEN, PAGE_FOR_FILE
        url = self._catalog.url(page.id)
        is_front_page = url == f"{origin_of(url)}/" or url in self._catalog.profile().start
        was_front_page = visit.is_start or path_and_query(self._catalog.url(visit.id)) == ("/", "")
        return (State.BROKEN, FRONT_PAGE) if is_front_page and not was_front_page else None

    def _flaw_of_page(self, body: bytes, known: SavedFile) -> Refusal | None:
        is_trouble, has_password = _names_trouble(body), _PASSWORD.search(body)
        if not (is_trouble or has_password):
            return None
        earlier = self._catalog.original(known.id) if known.is_page else b""
        if is_trouble and not _names_trouble(earlier):
            return ERROR_PAGE
        # A login box that a site adds to its pages leaves their titles, and makes them longer.
        is_another_page = _title(body) != _title(earlier) or len(body) < len(earlier)
        return LOGIN_PAGE if has_password and is_another_page and not _PASSWORD.search(earlier) else None

    def _was_a_file(self, known: SavedFile, visit: Visit) -> bool:
        ending = splitext(path_and_query(self._catalog.url(visit.id))[0])[1]
        return not known.is_page and (visit.kind != Kind.PAGE or bool(ending and known.path.endswith(ending)))

    def _is_cut_short(self, file: SavedFile, body: bytes | None, known: SavedFile, has_end: bool) -> bool:
        if known.is_page and file.is_page and body:
            if _is_closed(body):
                return False
            earlier = self._catalog.original(known.id)
            return _is_closed(earlier) and (not has_end or earlier.startswith(body))
        if has_end or file.size >= known.size:
            return False
        if known.syntax:
            return body is not None and self._catalog.original(known.id).startswith(body)
        digest, left = sha256(), file.size
        with (self._mirror.root / known.path).open("rb") as disk:
            while piece := disk.read(min(left, _PIECE)):
                digest.update(piece)
                left -= len(piece)
        return digest.digest() == file.digest


def _title(body: bytes) -> str:
    found = _TITLE.search(body)
    return " ".join(found[1].decode(errors="replace").lower().split()) if found else ""


def _names_trouble(body: bytes) -> bool:
    parts = (part.strip() for part in _TITLE_PARTS.split(_title(body)))
    return any(_TROUBLE.fullmatch(part) for part in parts if part)


def _is_error_message(file: SavedFile, body: bytes) -> bool:
    is_text = file.mime == "text/plain" or file.mime.endswith(("json", "/xml"))
    return is_text and len(body) <= _LONGEST_MESSAGE and bool(_COMPLAINT.search(body))


def _is_closed(body: bytes) -> bool:
    return b"</html>" in body or b"</HTML>" in body
