"""Validate a job and print it as it would run, with its secrets hidden.

Nothing is requested. The job's cookie file and batch list are checked too.

examples:
  mirrorbot check site.yaml
  mirrorbot check site.yaml --target nightly --changed
"""

from argparse import ArgumentParser, Namespace
from pathlib import Path

from mirrorbot.cli._job_options import add_job_options, job_from, spider_arguments, warn
from mirrorbot.job import dump_job


def add_arguments(parser: ArgumentParser) -> None:
    add_job_options(parser)
    parser.add_argument("--changed", action="store_true", help="print only the keys that differ from the defaults")


def run(options: Namespace) -> int:
    job = job_from(spider_arguments(options))
    if job.batch and "://" not in job.batch:
        from mirrorbot.job.batch import read_batch_file

        read_batch_file(Path(job.batch))
    for note in job.notes:
        warn(note)
    print(dump_job(job, everything=not options.changed), end="")
    return 0
