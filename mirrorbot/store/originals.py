"""How the catalog keeps a document as it was served."""

import sys

from mirrorbot.store.database import Damage

if sys.version_info >= (3, 14):
    from compression import zstd
else:
    from backports import zstd

__all__ = ["pack", "unpack", "zstd"]

_OPTIONS: dict[int, int] = {zstd.CompressionParameter.compression_level: 1, zstd.CompressionParameter.checksum_flag: 1}
_compressor = zstd.ZstdCompressor(options=_OPTIONS)  # Making one for each page would add a quarter.


def pack(body: bytes) -> bytes:
    return _compressor.compress(body, zstd.ZstdCompressor.FLUSH_FRAME)


def unpack(packed: bytes) -> bytes:
    try:
        return zstd.decompress(packed)
    except zstd.ZstdError:
        raise Damage("a stored page is corrupt; update.state: fresh fetches it again") from None
