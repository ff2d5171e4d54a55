"""The reason that a URL was left out."""

from typing import NamedTuple


class Refusal(NamedTuple):
    key: str
    """The job key that would change the verdict; empty for a fixed limit."""
    detail: str
    """A short phrase for the user. It does not vary with the URL, so reports can group by it."""
