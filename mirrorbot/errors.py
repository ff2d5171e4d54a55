"""Errors that are shown to the user as they are, with no traceback."""


class MirrorError(Exception):
    """The run cannot go on. The message names the cause and the place."""


class JobError(MirrorError):
    """The job is wrong, so nothing was requested."""
