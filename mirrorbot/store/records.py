"""The rows of the catalog. Fields are in the order of the columns in schema.sql."""

from enum import IntEnum

from msgspec import Struct

from mirrorbot.links.kinds import Kind, Syntax

# A link is one number: the target's id, then four bits that hold its Kind or a Bar.
LINK_BITS = 4
LINK_CODE = (1 << LINK_BITS) - 1


class Bar(IntEnum):
    """Why a link is not followed, where the link decides that and its target does not."""

    ACTION = 5
    HOOK = 6
    ENDLESS = 7
    NO_TEXT = 8
    UNSAMPLED = 9


class State(IntEnum):
    QUEUED = 0
    NEW = 1
    CHANGED = 2
    UNCHANGED = 3
    REDIRECTED = 4
    REFUSED = 5  # never queued; a better link may still admit it
    SKIPPED = 6  # turned down for good: by robots.txt, as an action, or by a rule on the response
    BROKEN = 7  # the site's own fault, such as a 404
    FAILED = 8  # worth another run
    MISSED = 9  # a guess, taken from a script, that led nowhere


SAVED = (State.NEW, State.CHANGED, State.UNCHANGED)
LEFT_OUT = (State.REFUSED, State.SKIPPED)


class Visit(Struct, array_like=True, gc=False):
    """What the current pass knows of a URL."""

    id: int
    state: State
    kind: Kind
    depth: int
    parent: int | None  # the previous step on the shortest way from a start
    host: str
    is_start: bool = False  # a start URL or a form's result, or where one redirects
    redirects: int = 0  # redirects in a row that led here
    nesting: int = 0  # frames and imports in a row that led here
    walked: bool = False  # its links or its redirect have been followed
    status: int | None = None
    key: str = ""  # the job key that would change the verdict
    detail: str = ""


class SavedFile(Struct, array_like=True, gc=False):
    """The lasting facts about a URL that has a file."""

    id: int
    path: str  # from the output folder, with forward slashes
    content_type: str
    syntax: Syntax | None  # set for documents, whose originals the catalog keeps
    size: int  # as served
    digest: bytes  # SHA-256, as served
    etag: str | None
    modified: float | None  # Last-Modified
    checked: float  # when the server last confirmed this content
    page_url: str | None = None  # the page that loads it; None if it is only linked to
    needs_server: bool = False
    script_shell: bool = False
    disk_size: int | None = None  # None while a document waits to be written
    disk_digest: bytes | None = None
    written_for: bytes | None = None  # a digest of all that went into the written document

    @property
    def mime(self) -> str:
        return mime_of(self.content_type)

    @property
    def is_page(self) -> bool:
        return self.syntax in (Syntax.HTML, Syntax.XHTML)

    @property
    def is_script(self) -> bool:
        return self.syntax == Syntax.SCRIPT


class Gone(Struct, array_like=True, gc=False):
    """A copied file that the site no longer has, or no longer links to."""

    id: int
    path: str
    reason: str
    is_pruned: bool


def mime_of(content_type: str) -> str:
    """Of a header that was sent twice and joined, browsers take the last."""
    return content_type.partition(";")[0].rpartition(",")[2].strip().lower()
