"""A successful reply, described as a file that has no name yet."""

from hashlib import sha256
from os.path import getsize
from time import time

from scrapy.http import BodyFileResponse, Response

from mirrorbot.crawl.documents import Reading
from mirrorbot.links import Kind, Syntax, syntax_of
from mirrorbot.net.fetch import Fetch
from mirrorbot.net.replies import header, is_attachment, last_modified
from mirrorbot.store.records import SavedFile, Visit, mime_of


class Arrival:
    def __init__(self, visit: Visit, fetch: Fetch, response: Response) -> None:
        self.visit, self.fetch, self.response = visit, fetch, response
        self.body: bytes | None = None  # None if it is on disk
        self.reading: Reading | None = None
        self.links: list[int] = []
        headers, content_type = response.headers, header(response.headers, b"Content-Type")
        if isinstance(response, BodyFileResponse):
            syntax, size, digest = None, getsize(response.body_file), fetch.digest or b""
        else:
            self.body = body = response.body
            syntax, size = syntax_of(mime_of(content_type), fetch.url, body), len(body)
            if syntax is Syntax.HTML and is_attachment(headers) and visit.kind == Kind.PAGE and not visit.is_start:
                syntax = None
            digest = b"" if syntax else sha256(body).digest()  # Reading a document gives its digest.
        etag, modified = header(headers, b"ETag") or None, last_modified(headers)
        self.file = SavedFile(visit.id, "", content_type, syntax, size, digest, etag, modified, time())
