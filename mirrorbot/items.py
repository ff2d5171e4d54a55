"""What a run yields to feeds and pipelines."""

from dataclasses import dataclass
from typing import Any


@dataclass(slots=True)
class FileItem:
    """A file of the copy that this run saved or found unchanged."""

    url: str
    path: str  # from the job's output folder
    state: str  # new, changed or unchanged
    type: str
    size: int  # as served
    sha256: str  # as served
    depth: int


@dataclass(slots=True)
class OutcomeItem:
    """The last item of a Scrapyd job."""

    outcome: str  # done, some_failed, failed or bad_job
    status: int  # what `mirrorbot run` would exit with
    headline: str
    output: str
    files: int
    size: int
    archive: str
    sites: list[dict[str, Any]]  # those of a batch
