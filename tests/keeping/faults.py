"""Scrapy's command with a fault: `python -m tests.keeping.faults FAULT NUMBER PATTERN ARGS...`.

The fault comes just before the NUMBERth change to a file whose path has the regular expression PATTERN in it. FAULT is
the name of a signal, or ENOSPC, after which the disk stays full.
"""

import errno
import os
import re
import signal
import sys

from scrapy.cmdline import execute

from tests.keeping.tangle import CRAWL
from tests.support.commands import Running

MARK = "The fault has come."


def start_with_fault(fault, number, pattern, folder):
    """Run the job.yaml in `folder`."""
    return Running(__name__, fault, number, pattern, *CRAWL, folder=folder)


def _changed_path(event, arguments):
    if event == "open":
        return arguments[0] if arguments[2] & (os.O_WRONLY | os.O_RDWR) else None
    if event == "os.rename":
        return arguments[1]
    return arguments[0] if event in ("os.remove", "os.mkdir", "os.rmdir") else None


def _arm(fault, number, pattern):
    left = int(number)

    def audit(event, arguments):
        nonlocal left
        path = _changed_path(event, arguments)
        if path is None or "__pycache__" in str(path) or not re.search(pattern, str(path)):
            return
        left -= 1
        if left == 0:
            print(MARK, flush=True)
        if fault == "ENOSPC" and left <= 0 and event in ("open", "os.mkdir"):
            raise OSError(errno.ENOSPC, os.strerror(errno.ENOSPC), str(path))
        if fault != "ENOSPC" and left == 0:
            os.kill(os.getpid(), signal.Signals[fault])

    sys.addaudithook(audit)


if __name__ == "__main__":
    _arm(*sys.argv[1:4])
    execute(["scrapy", *sys.argv[4:]])
