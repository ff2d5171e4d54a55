"""A large download on its way to disk, which a later try continues."""

import asyncio
import re
from collections.abc import Mapping
from contextlib import suppress
from hashlib import file_digest, sha256
from io import BufferedWriter
from pathlib import Path


class PartialFile:
    def __init__(self, path: str) -> None:
        self.path = Path(path)
        self.hash = sha256()
        self._file: BufferedWriter | None = None

    @property
    def _validator_path(self) -> Path:
        return self.path.with_suffix(".validator")

    def range_headers(self) -> dict[str, str]:
        """The headers that ask for the rest of an earlier try, if there is one to continue."""
        with suppress(OSError, ValueError):
            if (size := self.path.stat().st_size) and (validator := self._validator_path.read_text("ascii")):
                return {"Range": f"bytes={size}-", "If-Range": validator, "Accept-Encoding": "identity"}
        return {}

    def is_continued_by(self, headers: Mapping[str, str]) -> bool:
        """Whether a 206 reply holds all the rest of the same file. Some servers ignore If-Range."""
        asked = self.range_headers()
        span = re.fullmatch(r"bytes (\d{1,19})-(\d{1,19})/(\d{1,19})", headers.get("Content-Range", ""))
        return bool(
            asked
            and span
            and f"bytes={span[1]}-" == asked["Range"]
            and int(span[2]) + 1 == int(span[3])
            and validator_of(headers) in ("", asked["If-Range"])
            and "Content-Encoding" not in headers
        )

    async def resume(self) -> int:
        """Returns the bytes that are already there."""
        with self.path.open("rb") as earlier:
            self.hash = await asyncio.to_thread(file_digest, earlier, "sha256")
        self._file = self.path.open("ab")
        return self._file.tell()

    def begin(self, validator: str) -> None:
        self.discard()
        self._file = self.path.open("wb")
        if validator:
            self._validator_path.write_text(validator, "ascii")

    def write(self, data: bytes) -> None:
        assert self._file
        self._file.write(data)
        self.hash.update(data)

    def close(self) -> None:
        if self._file:
            self._file.close()

    def finish(self) -> None:
        self._validator_path.unlink(missing_ok=True)

    def discard(self) -> None:
        self.finish()
        self.path.unlink(missing_ok=True)


def validator_of(headers: Mapping[str, str]) -> str:
    """What If-Range may carry for this reply, or "". A weak ETag does not promise the same bytes."""
    etag = headers.get("ETag", "")
    validator = etag if etag and not etag.startswith("W/") else headers.get("Last-Modified", "")
    return validator if validator.isascii() else ""
