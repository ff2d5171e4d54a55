"""Small pages and pictures."""

import hashlib
import struct
import zlib
from html import escape


def page(body="", head="", title="Page"):
    """A whole UTF-8 HTML document, as text."""
    return (
        f'<!doctype html>\n<html><head><meta charset="utf-8"><title>{escape(title)}</title>{head}</head>\n'
        f"<body>{body}</body></html>\n"
    )


def links(*targets):
    """An <a> for each target. Its text is the target, so it can be found again after localizing."""
    return "".join(f'<a href="{escape(target)}">{escape(target)}</a>\n' for target in targets)


def png(seed="", width=16, height=16):
    """A valid PNG of one colour. Different seeds give different bytes."""

    def chunk(kind, data):
        return struct.pack(">I", len(data)) + kind + data + struct.pack(">I", zlib.crc32(kind + data))

    row = b"\0" + hashlib.sha256(seed.encode()).digest()[:3] * width
    header = struct.pack(">IIBBBBB", width, height, 8, 2, 0, 0, 0)
    return (
        b"\x89PNG\r\n\x1a\n"
        + chunk(b"IHDR", header)
        + chunk(b"IDAT", zlib.compress(row * height))
        + chunk(b"IEND", b"")
    )
