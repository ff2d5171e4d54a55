"""Load a job from a file in the working folder."""

from pathlib import Path

import pytest

from mirrorbot.errors import JobError
from mirrorbot.job import load_job

START = "start: https://example.org/\n"


def load(content, overrides=None, target=None, *, name="site.yaml"):
    Path(name).write_bytes(content if isinstance(content, bytes) else content.encode())
    return load_job(name, overrides or {}, target)


def refusal(call, *arguments, **options):
    """The message of the JobError that the call raises."""
    with pytest.raises(JobError) as caught:
        call(*arguments, **options)
    return str(caught.value)
