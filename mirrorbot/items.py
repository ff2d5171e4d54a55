"""What a run yields to feeds and pipelines."""

from dataclasses import dataclass


@dataclass(slots=True)
class FileItem:
    """A file of the copy that this run saved or found unchanged."""

    url: str
    path: str  # from the output folder
    state: str  # new, changed or unchanged
    type: str
    size: int  # as served
    sha256: str  # as served
    depth: int
