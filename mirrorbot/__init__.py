"""Turn a website into a folder that looks and clicks like the original with no network."""

__version__ = "1.0.0"
