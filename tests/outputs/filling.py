"""Fills a mirror through the store, as a crawl would, for tests and benchmarks that need no server."""

import contextlib
from hashlib import sha256

from mirrorbot.links import Kind, syntax_of
from mirrorbot.store.catalog import Redirect
from mirrorbot.store.memory import Pass, Profile
from mirrorbot.store.mirror import Mirror
from mirrorbot.store.originals import pack
from mirrorbot.store.records import LINK_BITS, SavedFile, State, Visit, mime_of

HOST = "site.test"
START = f"https://{HOST}/"


class Filler:
    """A `name` is a URL without START."""

    def __init__(self, mirror):
        self.mirror = mirror
        self.catalog = mirror.catalog

    def id(self, name):
        return self.catalog.intern(name if "://" in name else START + name)

    def visit(self, name, state, **facts):
        self.catalog.visits.put(Visit(self.id(name), state, Kind.PAGE, 1, self.id(""), HOST, **facts))

    def file(self, name, body, content_type="text/html; charset=utf-8", *, links=(), state=State.NEW, path=None):
        body = body.encode() if isinstance(body, str) else body
        number, path = self.id(name), path or f"{HOST}/{name or 'index.html'}"
        syntax = syntax_of(mime_of(content_type), START + name, body)
        digest = sha256(body).digest()
        self.catalog.files.put(
            SavedFile(number, path, content_type, syntax, len(body), digest, None, None, 0, disk_size=len(body))
        )
        if syntax:
            self.catalog.put_original(number, pack(body))
            self.catalog.put_links(number, [self.id(link) << LINK_BITS for link in links], "")
        self.visit(name, state, status=200, walked=True)
        (self.mirror.root / path).parent.mkdir(parents=True, exist_ok=True)
        (self.mirror.root / path).write_bytes(body)

    def redirect(self, name, target, is_twin=False):
        self.catalog.put_redirect(self.id(name), Redirect(self.id(target), "", is_twin))
        self.visit(name, State.REDIRECTED, status=301)

    def delete(self, name):
        self.mirror.delete(self.catalog.files.get(self.id(name)))


@contextlib.contextmanager
def filling(root, pass_number=1):
    with Mirror.writing(root) as mirror:
        mirror.catalog.remember(Profile(start=(START,)))
        mirror.catalog.remember(Pass(number=pass_number, began=1_800_000_000))
        yield Filler(mirror)
        mirror.commit()
