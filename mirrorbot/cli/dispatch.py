"""Spread a batch over Scrapyd nodes.

Deploy the project to each node first, with scrapyd-deploy. The copies are made on the nodes, and ${NAME} in the job
is read from their environment. After an interruption, dispatch again to continue.

examples:
  mirrorbot dispatch batch.yaml --node http://crawler1:6800 --node http://crawler2:6800
  mirrorbot dispatch --set batch=sites.txt --set sample=true --node crawler1:6800 crawler2:6800
"""

from argparse import ArgumentParser, Namespace

from mirrorbot.cli._job_options import add_job_options, in_own_words, spider_arguments
from mirrorbot.errors import JobError
from mirrorbot.job.values import parse_duration
from mirrorbot.wording import printable


def add_arguments(parser: ArgumentParser) -> None:
    add_job_options(parser)
    parser.add_argument(
        "--node", action="extend", nargs="+", required=True, metavar="URL", help="a Scrapyd server; may be repeated"
    )
    parser.add_argument("--project", default="mirrorbot", help="the deployed project (default: %(default)s)")
    parser.add_argument("--spider", default="mirror", help="its spider, if you have a subclass (default: %(default)s)")
    parser.add_argument(
        "--patience",
        default="15s",
        metavar="DURATION",
        help="how long a node may be silent before its sites go to the others (default: %(default)s)",
    )


def run(options: Namespace) -> int:
    import asyncio

    from mirrorbot.dispatch.plan import Plan
    from mirrorbot.dispatch.run import dispatch

    try:
        patience = parse_duration(options.patience)
    except ValueError as error:
        raise JobError(f"--patience: {error}") from None
    try:
        plan = Plan(spider_arguments(options))
    except JobError as error:
        raise JobError(in_own_words(str(error))) from None
    outcome = asyncio.run(dispatch(plan, options.node, options.project, options.spider, patience))
    print(printable(outcome.text()))
    return outcome.status
