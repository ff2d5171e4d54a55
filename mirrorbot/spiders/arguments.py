"""Telling a subclass's own arguments from the job's, and making the job."""

import inspect
import json
from collections.abc import Callable, Iterator, Mapping, Sequence
from pathlib import Path
from typing import Any

from msgspec.structs import replace
from scrapy import Spider

from mirrorbot.errors import JobError
from mirrorbot.job import Job, Limits, Network, Scope, load_job
from mirrorbot.job.values import as_key, did_you_mean

_JOB_ARGUMENTS = (*Job.__struct_fields__, "job", "target")
_OFTEN_BARE = {name for section in (Limits, Network, Scope) for name in section.__struct_fields__}
_NO_START = "no-start.invalid"


def is_for_spider(name: str, spider_class: type[Spider], base: type[Spider]) -> bool:
    """A subclass gets what it declares, and all else that is neither a job key nor a slip for one."""
    if name.startswith("_") or name in ("name", "start_urls"):
        return True
    if spider_class is base or name in ("job", "target"):
        return False
    if name in _parameters(spider_class):
        return True
    if as_key(name) in _JOB_ARGUMENTS or "." in name:
        return False
    return hasattr(spider_class, name) or not (name in _OFTEN_BARE or did_you_mean(name, _JOB_ARGUMENTS))


def job_for(
    source: Any, arguments: Mapping[str, Any], start_urls: Sequence[str], configure: Callable[[Job], Job] | None
) -> Job:
    """`start_urls`, and then `configure`, may give the start that the job lacks."""
    overrides = dict(arguments)
    source, target = overrides.pop("job", source), overrides.pop("target", None)
    try:
        job = _load(source, overrides, target)
    except JobError:
        if "start" in overrides or not (start_urls or configure):
            raise
        # Any fault other than the missing start shows again.
        job = _load(source, {"start": start_urls or _NO_START} | overrides, target)
        if not start_urls:
            job = replace(job, start=(), output=Path(str(job.output).replace(_NO_START, "<name>")))
    if configure is None:
        return job
    job = configure(job)
    if "download" in job.steps and not (job.start or job.batch):
        raise JobError("nothing to download; add -a job=site.yaml or -a start=https://example.org/")
    if "<name>" in str(job.output):
        sites = {"batch": job.batch} if job.batch else {"start": job.start}
        job = replace(job, output=_load(None, {**sites, "output": job.output}, None).output)
    return job


def _load(source: Any, overrides: Mapping[str, Any], target: str | None) -> Job:
    if isinstance(source, Job):
        return source.changed(overrides)
    if isinstance(source, Mapping):
        source = json.dumps(source, default=str, ensure_ascii=False)
    return load_job(source and str(source), overrides, target)


def _parameters(spider_class: type[Spider]) -> Iterator[str]:
    for ancestor in spider_class.__mro__[:-1]:
        if "__init__" in vars(ancestor):
            yield from inspect.signature(vars(ancestor)["__init__"]).parameters
