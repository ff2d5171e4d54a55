"""A mirror on disk: its catalog, the names of its files, and writes that survive a kill."""
