"""The pages about jobs, and the example jobs, keep up with the schema."""

import re

import pytest

from mirrorbot.job import load_job
from mirrorbot.job.assembly import TARGET_KEYS
from tests.job.reference import PAGE, current_page

REFERENCE = PAGE.read_text("utf-8")


def test_the_reference_is_current():
    assert current_page() == REFERENCE, "run: python -m tests.job.reference"


@pytest.mark.parametrize("example", re.findall(r"(?s)```yaml\n(.*?)```", REFERENCE))
def test_the_references_examples_are_jobs(example):
    assert load_job(example).limits.depth


@pytest.mark.parametrize("path", sorted((PAGE.parents[1] / "jobs").glob("*.yaml")), ids=lambda path: path.name)
def test_the_example_jobs_load(path, monkeypatch):
    for name in ("PASSWORD", "PROXY_PASSWORD"):
        monkeypatch.setenv(name, "secret")
    job = load_job(str(path))
    assert job.start or job.batch


def test_every_key_in_the_older_tools_table_exists():
    keys = re.findall(r"(?m)^\|[^|]+\|[^|]+\| `([\w.]+)` \|", PAGE.with_name("older-tools.md").read_text("utf-8"))
    assert len(keys) > 70
    assert [key for key in keys if f"`{key}`" not in REFERENCE and key not in TARGET_KEYS] == []
