"""How a run ended, for the summary, the report, the mail and the exit status."""

from enum import IntEnum

from msgspec import Struct


class Status(IntEnum):
    """The exit status of `mirrorbot run`. Scrapy has only 1 for all that is not 0."""

    DONE = 0
    FAILED = 1
    BAD_JOB = 2
    SOME_FAILED = 3


class Outcome(Struct):
    status: Status
    headline: str  # one sentence: how it went and, unless it went well, what to do
    output: str = ""  # an absolute path
    lines: list[str] = []  # the summary above the headline
    files: int = 0
    size: int = 0
    archive: str = ""  # an absolute path, once the archive step has run

    def text(self) -> str:
        return "\n".join([*self.lines, self.headline])
