"""The limits that count: URLs admitted in a pass, and files and bytes saved in a run."""

from math import inf
from time import monotonic

from scrapy.http import Headers

from mirrorbot.job import Limits
from mirrorbot.net.fetch import Refused
from mirrorbot.policy.refusal import Refusal

TOO_MANY = Refusal("limits.urls", "found after the limit on URLs was reached")
TOO_LATE = Refusal("limits.discovery_time", "found after the time for discovery had passed")
TOO_LARGE = Refusal("limits.size", "larger than the whole size limit")


class Budget:
    def __init__(self, limits: Limits, admitted: int) -> None:
        self._limits = limits
        self._urls_left = (limits.urls or inf) - admitted
        self._discovery_ends = monotonic() + (limits.discovery_time or inf)
        self.files_left = limits.files or inf
        self._size_left = limits.size or inf

    def admit(self) -> Refusal | None:
        if self._urls_left <= 0:
            return TOO_MANY
        if monotonic() > self._discovery_ends:
            return TOO_LATE
        self._urls_left -= 1
        return None

    def exceeded_by(self, size: int) -> str:
        """The key of the limit that one more file of this size would pass, or ""."""
        return "limits.files" if self.files_left < 1 else "limits.size" if size > self._size_left else ""

    def spend(self, size: int) -> None:
        self.files_left -= 1
        self._size_left -= size

    def begin(self, headers: Headers, size: int | None) -> None:
        """As an inspector of downloads, cut off a file that no run could save."""
        self.advance(size or 0)

    def advance(self, received: int) -> None:
        if received > (self._limits.size or inf):
            raise Refused(TOO_LARGE)
