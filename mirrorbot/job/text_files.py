"""The text of the files that users give."""

import codecs
from typing import TYPE_CHECKING

from mirrorbot.errors import JobError

if TYPE_CHECKING:
    from importlib.resources.abc import Traversable


MAX_JOB_BYTES = 2 * 10**6


def read_bytes(file: "Traversable", name: str, most: int) -> bytes:
    try:
        with file.open("rb") as stream:
            data = stream.read(most + 1)
    except OSError as error:
        raise JobError(f"{name}: cannot be read: {error.strerror}") from None
    check_size(len(data), name, most)
    return data


def check_size(size: int, name: str, most: int) -> None:
    if size > most:
        raise JobError(f"{name}: larger than the limit of {most // 10**6} MB")


def decode(data: bytes, name: str) -> str:
    """UTF-8, or UTF-16 with its byte order mark, which is what Windows calls Unicode."""
    encoding = "utf-16" if data.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)) else "utf-8-sig"
    try:
        return data.decode(encoding)
    except UnicodeDecodeError as error:
        line = data.count(b"\n", 0, error.start) + 1
        raise JobError(f"{name}, line {line}: not UTF-8 text; save the file as UTF-8") from None


def lines_of(data: bytes, name: str) -> list[str]:
    return decode(data, name).replace("\r\n", "\n").replace("\r", "\n").split("\n")
