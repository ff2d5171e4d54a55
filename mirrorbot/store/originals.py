"""How the catalog keeps a document as it was served."""

import sys

if sys.version_info >= (3, 14):
    from compression import zstd
else:
    from backports import zstd

__all__ = ["pack", "unpack", "zstd"]


def pack(body: bytes) -> bytes:
    return zstd.compress(body, level=1)


def unpack(packed: bytes) -> bytes:
    return zstd.decompress(packed)
