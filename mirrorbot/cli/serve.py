"""Show a mirror through a web server that only this machine can reach.

Use it for pages that need script modules or fetch(), which browsers refuse on files. Files have the content types
that the site gave them, and the site's own paths and queries work too.

examples:
  mirrorbot serve mirrors/site
  mirrorbot serve mirrors/site --port 8080
"""

from argparse import ArgumentParser, ArgumentTypeError, Namespace
from contextlib import suppress
from pathlib import Path

from mirrorbot.wording import printable


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("folder", metavar="DIR", type=Path, help="the output folder of a job or a batch")
    parser.add_argument("-p", "--port", type=_port, help="0 takes any free port (default: 8000, if it is free)")


def run(options: Namespace) -> int:
    from mirrorbot.outputs.serve import serve

    with suppress(KeyboardInterrupt):
        serve(options.folder, options.port, _say)
    return 0


def _port(text: str) -> int:
    if not (text.isdecimal() and len(text) <= 5 and int(text) < 1 << 16):
        raise ArgumentTypeError("expected a number from 0 to 65535")
    return int(text)


def _say(line: str) -> None:
    with suppress(BrokenPipeError):  # The server outlives a reader that wanted only its address.
        print(printable(line), flush=True)
