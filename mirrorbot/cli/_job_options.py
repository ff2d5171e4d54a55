"""The options that name a job and change it, for every subcommand that takes one."""

import re
import sys
from argparse import ArgumentParser, Namespace
from pathlib import Path

from mirrorbot.errors import JobError
from mirrorbot.job import Job, load_job
from mirrorbot.job.addresses import looks_like_site
from mirrorbot.job.loader import is_inline
from mirrorbot.wording import printable

_FILE_ENDINGS = (".yaml", ".yml", ".json", ".xml", ".suck", ".txt")
# The job's messages are written for `scrapy crawl`.
_OWN_SPELLINGS = {"job=": "", "target=": "--target ", "target": "--target", "output=": "-o ", "": "--set "}


def add_job_options(parser: ArgumentParser) -> None:
    parser.add_argument(
        "sources",
        nargs="*",
        metavar="JOB|URL",
        help="a job file or the name of one in jobs/, start URLs, or a job and the URLs that replace its start",
    )
    parser.add_argument("-o", "--output", metavar="DIR", help="the copy's folder (default: mirrors/<name>)")
    parser.add_argument(
        "--set",
        action="append",
        default=[],
        metavar="KEY=VALUE",
        help="override a key of the job, such as limits.depth=2; may be repeated",
    )
    parser.add_argument("--target", metavar="NAME", help="pick one of the job's targets")


def spider_arguments(options: Namespace) -> dict[str, str]:
    """The options as `scrapy crawl mirror` takes them after -a."""
    urls = [source for source in options.sources if _is_url(source)]
    jobs = [source for source in options.sources if source not in urls]
    if len(jobs) > 1:
        raise JobError(f"give one job; {jobs[1].partition('=')[0][:80]} is neither a URL nor after --set")
    starts = " ".join(url if "://" in url else f"https://{url}" for url in urls)
    given = {"job": "".join(jobs), "start": starts, "output": options.output, "target": options.target}
    arguments = {key: value for key, value in given.items() if value}
    for setting in options.set:
        key, equals, value = setting.partition("=")
        if not equals or not key.strip():
            raise JobError("--set takes KEY=VALUE, such as --set limits.depth=2")
        arguments[key.strip()] = value
    if not arguments:
        raise JobError("give a job file or a URL, such as site.yaml or https://example.org/docs/")
    return arguments


def job_from(arguments: dict[str, str]) -> Job:
    overrides = dict(arguments)
    source, target = overrides.pop("job", None), overrides.pop("target", None)
    try:
        return load_job(source, overrides, target)
    except JobError as error:
        raise JobError(in_own_words(str(error))) from None


def warn(note: str) -> None:
    print(f"warning: {printable(in_own_words(note))}", file=sys.stderr)


def in_own_words(message: str) -> str:
    return re.sub(r"(?<![^\s(])-a (job=|target=|target\b|output=|)", lambda match: _OWN_SPELLINGS[match[1]], message)


def _is_url(source: str) -> bool:
    if is_inline(source):
        return False
    if "://" in source:
        return True
    if source.lower().endswith(_FILE_ENDINGS) or not looks_like_site(source):
        return False
    return not any(Path(name).is_file() for name in (source, f"jobs/{source}.yaml"))
