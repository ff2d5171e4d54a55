"""What a run shows while it lasts."""

import contextlib
import os
import re
import subprocess
import sys

import pytest

from tests.support import Reply, links
from tests.support.commands import environment

pty = pytest.importorskip("pty")


def test_a_terminal_gets_a_live_line_and_then_the_summary(site, tmp_path):
    site.page("/", links("/slow"))
    site["/slow"] = Reply("<p>At last.", delay=2)
    screen, terminal = pty.openpty()
    command = [sys.executable, "-m", "mirrorbot", "run", site.url(), "-o", "out"]
    with subprocess.Popen(command, cwd=tmp_path, env=environment({"TERM": "xterm"}), stderr=terminal) as process:
        os.close(terminal)
        shown = b""
        with contextlib.suppress(OSError), open(screen, "rb", buffering=0) as output:
            while chunk := output.read(4096):
                shown += chunk
    live, _, summary = shown.decode().rpartition("\x1b[2K")
    assert process.returncode == 0
    assert re.search(r"1 saved, 1 queued, 0 failed, \d+ bytes at .*/s", live)
    assert "queued" not in summary and "out/index.html" in summary
