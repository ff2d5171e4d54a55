"""docs/choosing.md keeps up with the code."""

import re
from itertools import chain
from pathlib import Path

import pytest

from mirrorbot.job import load_job
from mirrorbot.policy import actions, identity, sampling

GUIDE = (Path(__file__).parents[2] / "docs" / "choosing.md").read_text(encoding="utf-8")
EXAMPLES = re.findall(r"(?s)```yaml\n(.*?)```", GUIDE) + re.findall(r"\| `(\w+: \{.*\})` \|", GUIDE)


def test_every_word_is_listed():
    words = chain(
        *(actions.LOG_OUT, actions.DESTRUCTIVE, actions.CHANGING, actions.COMMANDS, actions.COMMAND_PARAMETERS),
        *(identity.TOKEN_PARAMETERS, actions.READING_FOLDERS, identity.TRACKERS, identity.SESSION_NAMES),
        *sampling.SKIP_WORDS.values(),
    )
    assert [word for word in words if f"`{word}`" not in GUIDE] == []


@pytest.mark.parametrize("example", EXAMPLES)
def test_examples_are_jobs_that_change_something(example):
    start = "start: example.org\n"
    assert load_job(start + example) != load_job(start)
