"""The `mirrorbot` command.

Each module here whose name starts with a letter is the subcommand of that name. Its docstring is its help, and it has
`add_arguments(parser)` and `run(options)`, which returns the exit status. `--help` imports them all, so each imports
what is heavy inside `run`.
"""

import io
import os
import sys
from argparse import ArgumentParser, RawDescriptionHelpFormatter
from collections.abc import Sequence
from importlib import import_module

from mirrorbot import __version__
from mirrorbot.errors import JobError, MirrorError
from mirrorbot.wording import printable

_EXAMPLES = """\
examples:
  mirrorbot run https://example.org/docs/ -o mirrors/docs
  mirrorbot run site.yaml --set limits.depth=2
  mirrorbot why mirrors/docs https://example.org/docs/big.zip

mirrorbot COMMAND --help says more about a command."""


def main(arguments: Sequence[str] | None = None) -> int:
    if isinstance(sys.stdout, io.TextIOWrapper):
        # A terminal may lack some characters. A file gets UTF-8 on every system, since it may be read back as a job.
        sys.stdout.reconfigure(encoding=None if sys.stdout.isatty() else "utf-8", errors="backslashreplace")
    try:
        status = _run(list(sys.argv[1:] if arguments is None else arguments))
        sys.stdout.flush()
    except MirrorError as error:
        print(f"mirrorbot: {printable(str(error))}", file=sys.stderr)
        return 2 if isinstance(error, JobError) else 1
    except KeyboardInterrupt:
        print("mirrorbot: interrupted", file=sys.stderr)
        return 1
    except BrokenPipeError:
        # The reader has gone, as `head` does. Python would flush again at exit, and complain.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        return 1
    return status


def _run(arguments: list[str]) -> int:
    name = arguments[0] if arguments else ""
    if name not in _commands():
        overview = _overview()
        if name and not name.startswith("-"):
            from mirrorbot.job.values import did_you_mean

            hint = did_you_mean(name, _commands()) or "; to copy a site, use mirrorbot run JOB|URL"
            overview.error(f"unknown command{hint}")
        overview.parse_args(arguments or ["--help"])
    command = import_module(f"{__name__}.{name}")
    parser = ArgumentParser(f"mirrorbot {name}", None, command.__doc__, formatter_class=RawDescriptionHelpFormatter)
    command.add_arguments(parser)
    return int(command.run(parser.parse_intermixed_args(arguments[1:])))


def _commands() -> list[str]:
    from pkgutil import iter_modules

    names = (module.name for module in iter_modules(__path__) if not module.name.startswith("_"))
    return sorted(names, key=lambda name: (name != "run", name))


def _overview() -> ArgumentParser:
    parser = ArgumentParser(
        "mirrorbot",
        description="Turn a website into a folder that looks and clicks like the original with no network.",
        epilog=_EXAMPLES,
        formatter_class=RawDescriptionHelpFormatter,
    )
    parser.add_argument("--version", action="version", version=f"mirrorbot {__version__}")
    commands = parser.add_subparsers(title="commands", metavar="COMMAND", required=True)
    for name in _commands():
        commands.add_parser(name, help=(import_module(f"{__name__}.{name}").__doc__ or "").partition("\n")[0])
    return parser
