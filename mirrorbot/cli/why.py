"""Say what became of a URL: the verdict, the rule or limit that decided it, and the clicks that led there.

examples:
  mirrorbot why mirrors/site https://example.org/docs/big.zip
  mirrorbot why mirrors/site /docs/big.zip
"""

from argparse import ArgumentParser, Namespace
from pathlib import Path

from mirrorbot.wording import printable


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("folder", metavar="DIR", type=Path, help="the output folder of a run")
    parser.add_argument("url", metavar="URL", help="a whole URL, one without its scheme or host, or a saved file")


def run(options: Namespace) -> int:
    from mirrorbot.cli._verdicts import explain

    print(printable("\n".join(explain(options.folder.expanduser(), options.url))))
    return 0
