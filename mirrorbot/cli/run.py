"""Copy a site, or bring its copy up to date.

This is the same crawl as `scrapy crawl mirror`. After an interruption, run it again to continue.

examples:
  mirrorbot run https://example.org/docs/ -o mirrors/docs
  mirrorbot run site.yaml --set limits.depth=2 --set network.delay=1s
  mirrorbot run pictures https://example.org/gallery/

exit status:
  0  the job is done, limits reached and the site's own broken links included
  1  the run failed or was interrupted
  2  the job is wrong, so nothing was requested
  3  the copy is usable, but some URLs failed
"""

import gc
from argparse import ArgumentParser, Namespace

from mirrorbot.cli._job_options import add_job_options, job_from, spider_arguments


def add_arguments(parser: ArgumentParser) -> None:
    add_job_options(parser)
    parser.add_argument("--debug", action="store_true", help="log every request and decision")


def run(options: Namespace) -> int:
    job = job_from(spider_arguments(options))  # Refuses a wrong job without the wait for Scrapy to load.

    gc.set_threshold(100_000)  # Loading Scrapy makes no garbage, and looking for some takes a tenth of the time.
    from mirrorbot.cli._launch import run_crawl

    return run_crawl(job, {"LOG_LEVEL": "DEBUG"} if options.debug else {})
