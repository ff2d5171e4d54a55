"""Search the text of a mirror.

The mirror needs an index: run its job with index among the steps. Pages that have all the words are listed, the best
first, as in _mirrorbot/search.html. The exit status is 1 if there is none.

examples:
  mirrorbot search mirrors/python asyncio gather
  mirrorbot search mirrors/postgres work_mem -n 3
"""

import os
import sys
from argparse import ArgumentParser, ArgumentTypeError, Namespace
from pathlib import Path

from mirrorbot.errors import MirrorError
from mirrorbot.wording import counted, printable

_BOLD, _DIM, _MARK, _PLAIN = "\x1b[1m", "\x1b[2m", "\x1b[1;33m", "\x1b[0m"


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("folder", metavar="DIR", type=Path, help="the output folder of a job")
    parser.add_argument("words", metavar="WORDS", nargs="+", help="what to look for")
    parser.add_argument("-n", "--limit", metavar="N", type=_count, default=10, help="show this many pages (10)")


def run(options: Namespace) -> int:
    from mirrorbot.outputs.search.excerpts import Finder
    from mirrorbot.outputs.search.query import parse
    from mirrorbot.outputs.search.ranking import Index

    index = Index(options.folder)
    typed = " ".join(options.words)
    if not (query := parse(typed)):
        raise MirrorError(f"There is no word to look for in “{typed}”.")
    finder = Finder(query)
    has_colour = sys.stdout.isatty() and not os.environ.get("NO_COLOR")

    def styled(text: str, style: str = "", *, marked: bool = True) -> str:
        text = printable(text)
        if not has_colour:
            return text
        for start, end in reversed(finder.spans(text) if marked else []):
            text = f"{text[:start]}{_MARK}{text[start:end]}{_PLAIN}{style}{text[end:]}"
        return style + text + _PLAIN

    found = index.rank(query)
    for place, number in enumerate(found[: options.limit], 1):
        page = index.page(number)
        anchor, heading, text = finder.best_passage(page)
        print(f"{place}. {styled(page.title, _BOLD)}{'' if heading in page.title else ' › ' + styled(heading)}")
        address = f"{options.folder / page.path}{'#' + ' '.join(anchor.split()) if anchor else ''}"
        print(f"   {styled(address, _DIM, marked=False)}")
        print(f"   {styled(finder.excerpt(text))}\n" if text else "")
    rest = f"; the first {options.limit:,} shown" if len(found) > options.limit else ""
    print(f"{counted(len(found), 'page')} found{rest}." if found else printable(f"No page has “{typed}”."))
    return 0 if found else 1


def _count(text: str) -> int:
    if not text.isdecimal() or int(text) < 1:
        raise ArgumentTypeError("expected a number from 1 up")
    return int(text)
