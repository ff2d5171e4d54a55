"""Full-text search of a mirror, from a page that needs no server and from the terminal."""

from mirrorbot.outputs.search.building import build_index

__all__ = ["build_index"]
