"""How the catalog keeps a document as it was served."""

import sys

from mirrorbot.store.database import Damage

if sys.version_info >= (3, 14):
    from compression import zstd
else:
    from backports import zstd

__all__ = ["pack", "unpack", "zstd"]

_OPTIONS: dict[int, int] = {zstd.CompressionParameter.compression_level: 1, zstd.CompressionParameter.checksum_flag: 1}


def pack(body: bytes) -> bytes:
    return zstd.compress(body, options=_OPTIONS)


def unpack(packed: bytes) -> bytes:
    try:
        return zstd.decompress(packed)
    except zstd.ZstdError:
        raise Damage("a stored page is corrupt; update.state: fresh fetches it again") from None
