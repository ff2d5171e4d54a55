"""A run's WARC file, which holds whole records only, however the run ends."""

import gzip
import threading
import time
from contextlib import suppress
from io import BytesIO, FileIO
from pathlib import Path
from tempfile import SpooledTemporaryFile
from typing import IO, Any, NamedTuple

from warcio import StatusAndHeaders, WARCWriter

from mirrorbot import __version__
from mirrorbot.store.names import OUTPUTS_FOLDER, STATE_FOLDER

WARC_FOLDER = f"{OUTPUTS_FOLDER}/warc"
_BOOKMARK = f"{STATE_FOLDER}/warc-bookmark"  # while a file is open: its name, and where its last whole record ends
_IN_MEMORY = 8 << 20
_LEVEL = 4  # warcio's own level, 9, takes five times as long to save a tenth
_NOT_MODIFIED = "http://netpreserve.org/warc/1.1/revisit/server-not-modified"

HeaderList = list[tuple[str, str]]  # one character for each byte


class Exchange(NamedTuple):
    url: str
    request_line: str
    request_headers: HeaderList
    status_line: str
    response_headers: HeaderList
    body: bytes | Path
    is_truncated: bool = False


class _Head(StatusAndHeaders):  # type: ignore[misc]
    """Keeps the bytes of headers, where warcio would percent-encode all of a Location with an accent in it."""

    def to_ascii_bytes(self, filter_func: object = None) -> Any:
        return self.to_bytes(encoding="latin-1")


class WarcFile:
    """Threads may share it. The file is made for the first exchange, by when the run holds the mirror's lock."""

    def __init__(self, root: Path, description: dict[str, str]) -> None:
        self._root = root
        self._description = description
        self._records = WARCWriter(None, warc_version="1.1")
        self._lock = threading.Lock()
        self._files: tuple[FileIO, FileIO] | None = None
        self._name = ""
        self._length = 0

    def add(self, exchange: Exchange) -> None:
        # The records are packed aside, so that a kill can hardly fall within their writing.
        with SpooledTemporaryFile(_IN_MEMORY, dir=str(self._root / STATE_FOLDER)) as packed:
            with exchange.body.open("rb") if isinstance(exchange.body, Path) else BytesIO(exchange.body) as body:
                for record in self._records_of(exchange, body):
                    _pack(record, packed)
            with self._lock:
                self._append(packed, *(self._files or self._open()))

    def close(self) -> None:
        with self._lock:
            if self._files:
                for file in self._files:
                    file.close()
                self._files = None
                (self._root / _BOOKMARK).unlink(missing_ok=True)

    def _records_of(self, exchange: Exchange, body: IO[bytes]) -> tuple[Any, Any]:
        length = body.seek(0, 2)
        body.seek(0)
        if exchange.status_line.split()[1] == "304":
            kind, fields = "revisit", {"WARC-Profile": _NOT_MODIFIED, "WARC-Refers-To-Target-URI": exchange.url}
            headers = exchange.response_headers
        else:
            kind, fields = "response", {"WARC-Truncated": "length"} if exchange.is_truncated else {}
            headers = [*exchange.response_headers, ("Content-Length", str(length))]
        create = self._records.create_warc_record
        head = _Head(exchange.status_line, headers)
        response = create(exchange.url, kind, body, length, warc_headers_dict=fields, http_headers=head)
        own = response.rec_headers
        fields = {"WARC-Date": own["WARC-Date"], "WARC-Concurrent-To": own["WARC-Record-ID"]}
        head = _Head(exchange.request_line, exchange.request_headers)
        return response, create(exchange.url, "request", warc_headers_dict=fields, http_headers=head)

    def _open(self) -> tuple[FileIO, FileIO]:
        folder = self._root / WARC_FOLDER
        folder.mkdir(parents=True, exist_ok=True)
        self._mend()
        self._name = f"{time.strftime('%Y%m%d-%H%M%S', time.gmtime())}-{time.time_ns() // 1000 % 10**6:06}.warc.gz"
        self._files = FileIO(folder / self._name, "x"), FileIO(self._root / _BOOKMARK, "w")
        about = {"software": f"mirrorbot/{__version__}", "format": "WARC File Format 1.1"} | self._description
        packed = BytesIO()
        _pack(self._records.create_warcinfo_record(self._name, about), packed)
        self._length = 0
        self._append(packed, *self._files)
        return self._files

    def _mend(self) -> None:
        """Cut off the record that a killed run was writing. Its URL is still in the queue."""
        with suppress(FileNotFoundError, ValueError):
            name, length = (self._root / _BOOKMARK).read_text("ascii").split()
            with (self._root / WARC_FOLDER / Path(name).name).open("r+b") as file:
                file.truncate(min(int(length), file.seek(0, 2)))

    def _append(self, packed: IO[bytes], file: FileIO, bookmark: FileIO) -> None:
        end = self._length + packed.tell()
        try:
            file.seek(self._length)
            while (done := file.tell()) < end:  # An unbuffered write may be short.
                packed.seek(done - self._length)
                file.write(packed.read(_IN_MEMORY))
        except OSError:
            file.truncate(self._length)
            raise
        self._length = end
        bookmark.seek(0)
        bookmark.write(f"{self._name} {end}".encode())


def _pack(record: Any, packed: IO[bytes]) -> None:
    with gzip.GzipFile("", "wb", _LEVEL, packed, mtime=0) as member:
        WARCWriter(member, gzip=False).write_record(record)
