"""Receiving a response's body: into memory or onto disk, within the stated limits."""

from math import inf
from time import monotonic

from aiohttp import ClientResponse
from scrapy import Request
from scrapy.http import BodyFileResponse, HtmlResponse, Response, TextResponse

from mirrorbot.links.kinds import Syntax, syntax_of
from mirrorbot.net.codings import Decoding, is_gzipped_once, names_an_archive
from mirrorbot.net.fetch import Failed, Fetch
from mirrorbot.net.network import Network
from mirrorbot.net.partial import PartialFile, validator_of
from mirrorbot.net.replies import headers_of
from mirrorbot.policy import bounds
from mirrorbot.store.records import mime_of

IN_MEMORY = 1 << 20  # a larger file that is no document goes to disk
ERROR_PAGE = 1 << 18  # how much is read of a body that is not content
SNIFFED = 1024
_LIVE_TYPES = ("text/event-stream", "multipart/x-mixed-replace")
_RESPONSE_CLASSES = {None: Response, Syntax.HTML: HtmlResponse, Syntax.XHTML: HtmlResponse}


class Body:
    def __init__(self, request: Request, reply: ClientResponse, network: Network) -> None:
        self._url = request.url
        self._fetch = Fetch.of(request)
        self._reply = reply
        self._network = network
        self._headers = headers_of(reply.raw_headers)
        self._mime = mime_of(reply.headers.get("Content-Type", ""))
        self._is_content = 200 <= reply.status < 300
        self._decoding = Decoding(",".join(reply.headers.getall("Content-Encoding", ())))
        self._pieces: list[bytes] = []
        self._head = b""
        self._partial: PartialFile | None = None
        self._size = 0  # after decoding
        self._on_the_wire = 0

    async def receive(self, continued: PartialFile | None) -> Response:
        """`continued` holds the first part of the body, if the reply has only the rest."""
        try:
            if continued:
                self._partial = continued
                self._size = await continued.resume()
            await self._read()
        finally:
            if self._partial:
                self._partial.close()
        if self._partial:
            self._partial.finish()
            self._fetch.digest = self._partial.hash.digest()
            self._headers.pop(b"Content-Range", None)
            self._headers[b"Content-Length"] = self._size
            return BodyFileResponse(self._url, headers=self._headers, body_file=self._partial.path)
        body = b"".join(self._pieces)
        response_class = _RESPONSE_CLASSES.get(self._syntax, TextResponse)
        if response_class is Response and (self._mime.startswith("text/") or self._mime.endswith(("json", "xml"))):
            response_class = TextResponse
        response = response_class(self._url, status=self._reply.status, body=body)
        response.headers = self._headers  # The constructor would copy them.
        return response

    async def _read(self) -> None:
        stream, bandwidth = self._reply.content, self._network.pacing.bandwidth
        chunk = b""
        if self._decoding and self._is_content and names_an_archive(self._url, self._mime):
            while len(chunk) < SNIFFED and (more := await stream.readany()):
                chunk += more
            if is_gzipped_once(chunk):
                self._decoding = Decoding("")
        self._begin()
        enough = self._fetch.keep_at_most if self._is_content else ERROR_PAGE
        pace = _Pace(self._network.job.network.timeout, self._timeouts_allowed())
        while chunk := chunk or await (stream.read(bandwidth.chunk_size) if bandwidth else stream.readany()):
            self._on_the_wire += len(chunk)
            self._network.received += len(chunk)
            for piece in self._decoding.decode(chunk):
                self._take(piece)
                if enough is not None and self._size >= enough:
                    return
            pace.note(len(chunk), await bandwidth.spend(len(chunk)) if bandwidth else 0)
            chunk = b""
        self._decoding.finish()

    def _timeouts_allowed(self) -> float:
        """How many times the timeout the whole body may take."""
        if self._reply.content_length is not None:
            return inf
        is_document = syntax_of(self._mime, self._url, b"") not in (None, Syntax.FEED)
        return bounds.MAX_UNSIZED_DOCUMENT_TIMEOUTS if is_document else bounds.MAX_UNSIZED_TIMEOUTS

    def _begin(self) -> None:
        declared = self._reply.content_length
        if "Content-Encoding" in self._reply.headers:
            del self._headers[b"Content-Encoding"]
        if self._decoding:
            self._headers.pop(b"Content-Length", None)
        if not self._is_content:
            return
        if declared is None and (self._mime in _LIVE_TYPES or "icy-name" in self._reply.headers):
            raise Failed("it is a live stream, which never ends")
        size = None if declared is None or self._decoding else self._size + declared
        self._fetch.is_size_declared = size is not None
        for inspector in self._fetch.inspectors:
            inspector.begin(self._headers, size)
        if size and size > bounds.MAX_DOCUMENT_SIZE and not self._fetch.keep_at_most:
            self._check_size(size)

    def _take(self, piece: bytes) -> None:
        self._size += len(piece)
        if self._is_content:
            for inspector in self._fetch.inspectors:
                inspector.advance(self._size)
        if self._partial:
            self._partial.write(piece)
        else:
            self._pieces.append(piece)
            self._head += piece[: SNIFFED - len(self._head)]
        if self._size > IN_MEMORY:
            self._check_size(self._size)
            if not self._partial and self._fetch.partial and not self._stays_in_memory():
                self._spill(PartialFile(self._fetch.partial))

    @property
    def _syntax(self) -> Syntax | None:
        return syntax_of(self._mime, self._url, self._head)

    def _stays_in_memory(self) -> bool:
        syntax = self._syntax
        # XML is only read for its links, and may as well be a database dump.
        return syntax is not None and (syntax is not Syntax.FEED or self._size <= bounds.MAX_DOCUMENT_SIZE // 4)

    def _check_size(self, size: int) -> None:
        is_too_large = size > bounds.MAX_DOCUMENT_SIZE and not self._partial
        if is_too_large and not (self._fetch.partial and self._syntax in (None, Syntax.FEED)):
            raise Failed(f"the document is larger than the limit of {bounds.MAX_DOCUMENT_SIZE >> 20} MiB")
        if self._decoding and size > max(bounds.RATIO_FLOOR, self._on_the_wire * bounds.MAX_DECOMPRESSION_RATIO):
            raise Failed(f"the body unpacks to over {bounds.MAX_DECOMPRESSION_RATIO} times its size")
        if size > bounds.MAX_UNSIZED_SIZE and self._reply.content_length is None:
            raise Failed(f"the body has no declared length and passed {bounds.MAX_UNSIZED_SIZE >> 30} GiB")

    def _spill(self, partial: PartialFile) -> None:
        self._partial = partial
        partial.begin("" if "Content-Encoding" in self._reply.headers else validator_of(self._reply.headers))
        partial.write(b"".join(self._pieces))
        self._pieces.clear()


class _Pace:
    """Ends a transfer that drips or never ends. Time spent waiting for our own bandwidth does not count."""

    def __init__(self, timeout: float, timeouts: float) -> None:
        self._window = 2 * timeout
        self._window_start = monotonic()
        self._window_bytes = 0
        self._longest = timeouts * timeout
        self._deadline = self._window_start + self._longest

    def note(self, size: int, waited: float) -> None:
        self._window_bytes += size
        self._window_start += waited
        self._deadline += waited
        now = monotonic()
        if now - self._window_start < self._window:
            return
        if self._window_bytes < bounds.MIN_TRANSFER_RATE * (now - self._window_start):
            raise Failed(f"the server sends less than {bounds.MIN_TRANSFER_RATE} bytes a second")
        if now > self._deadline:
            raise Failed(
                f"the body has no declared length and is still coming after {self._longest:g} s", key="network.timeout"
            )
        self._window_start, self._window_bytes = now, 0
