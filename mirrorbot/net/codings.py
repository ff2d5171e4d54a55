"""Undoing Content-Encoding as a body arrives, in bounded pieces, and noticing when it is cut short."""

import zlib
from collections.abc import Iterator
from typing import Protocol

import brotli

from mirrorbot.net.fetch import Failed
from mirrorbot.store.originals import zstd

ACCEPTED = "gzip, deflate, br, zstd"
PIECE = 1 << 20
MOST_CODINGS = 3
GZIP_MAGIC = b"\x1f\x8b"
_GZIP_TYPES = ("application/gzip", "application/x-gzip", "application/x-gunzip", "application/x-tgz")


class Decoder(Protocol):
    is_whole: bool

    def decode(self, data: bytes) -> Iterator[bytes]: ...


class _Zlib:
    """gzip with any number of members, and deflate with or without its zlib wrapper."""

    def __init__(self) -> None:
        self.is_whole = True
        self._stream: zlib._Decompress | None = None

    def decode(self, data: bytes) -> Iterator[bytes]:
        while data or not self.is_whole:
            if self.is_whole:
                if self._stream and data[0] != GZIP_MAGIC[0]:
                    return  # Browsers ignore what trails the last member.
                is_wrapped = data[0] == GZIP_MAGIC[0] or data[0] & 0x8F == 0x08
                self._stream = zlib.decompressobj(32 + zlib.MAX_WBITS if is_wrapped else -zlib.MAX_WBITS)
            assert self._stream
            piece = self._stream.decompress(data, PIECE)
            self.is_whole = self._stream.eof
            data = self._stream.unused_data if self.is_whole else self._stream.unconsumed_tail
            yield piece
            if not data and len(piece) < PIECE:
                return


class _Brotli:
    def __init__(self) -> None:
        self.is_whole = True
        self._stream = brotli.Decompressor()

    def decode(self, data: bytes) -> Iterator[bytes]:
        while (piece := self._stream.process(data, output_buffer_limit=PIECE)) or data:
            data = b""
            yield piece
        self.is_whole = self._stream.is_finished()


class _Zstd:
    def __init__(self) -> None:
        self.is_whole = True
        self._stream = zstd.ZstdDecompressor()

    def decode(self, data: bytes) -> Iterator[bytes]:
        while data or not self._stream.needs_input:
            yield self._stream.decompress(data, PIECE)
            self.is_whole, data = self._stream.eof, b""
            if self.is_whole:
                data, self._stream = self._stream.unused_data, zstd.ZstdDecompressor()


_DECODERS: dict[str, type[Decoder]] = {"gzip": _Zlib, "x-gzip": _Zlib, "deflate": _Zlib, "br": _Brotli, "zstd": _Zstd}


class Decoding:
    """All the codings of one response. Names that are no compression, such as "utf-8", are ignored."""

    def __init__(self, content_encoding: str) -> None:
        names = [name.strip() for name in reversed(content_encoding.lower().split(","))]
        self._decoders = [_DECODERS[name]() for name in names if name in _DECODERS]
        if len(self._decoders) > MOST_CODINGS:
            raise Failed(f"the body is compressed more than {MOST_CODINGS} times over")

    def __bool__(self) -> bool:
        return bool(self._decoders)

    def decode(self, data: bytes, stage: int = 0) -> Iterator[bytes]:
        if stage == len(self._decoders):
            yield data
            return
        try:
            for piece in filter(None, self._decoders[stage].decode(data)):
                yield from self.decode(piece, stage + 1)
        except (zlib.error, brotli.error, zstd.ZstdError):
            raise Failed("the compressed body is corrupt", transient=True) from None

    def finish(self) -> None:
        if not all(decoder.is_whole for decoder in self._decoders):
            raise Failed("the compressed body is cut short", transient=True)


def names_an_archive(url: str, mime: str) -> bool:
    """Whether this is a gzip file, which many servers send as if its compression were theirs."""
    has_gzip_name = url.partition("?")[0].lower().endswith((".gz", ".tgz"))
    return mime in _GZIP_TYPES or (has_gzip_name and not mime.endswith(("html", "css", "javascript")))


def is_gzipped_once(head: bytes) -> bool:
    try:
        return head.startswith(GZIP_MAGIC) and zlib.decompressobj(31).decompress(head, 2) != GZIP_MAGIC
    except zlib.error:
        return False
