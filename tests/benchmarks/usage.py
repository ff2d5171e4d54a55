"""The CPU time and memory of a crawl together with its worker. It reads Linux's /proc."""

import json
import os
import re
import subprocess
import time
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from tests.benchmarks.measure import MIRRORBOT
from tests.support.commands import environment


class Usage(NamedTuple):
    seconds: float
    cpu_seconds: float
    megabytes: float  # the sum of each process's peak

    def __str__(self):
        return f"{self.seconds:6.1f} s, {self.cpu_seconds:6.1f} s of CPU, {self.megabytes:4.0f} MB"


def usage_of(job, folder):
    began, peaks = time.perf_counter(), {}
    command = [*MIRRORBOT, "run", json.dumps({"output": "out"} | job)]
    with (folder / "log").open("w") as log:
        process = subprocess.Popen(command, cwd=folder, env=environment(), stdout=log, stderr=log)
    while not (ended := os.wait4(process.pid, os.WNOHANG))[0]:
        with suppress(OSError, TypeError):  # A process has just ended.
            for pid in (process.pid, *Path(f"/proc/{process.pid}/task/{process.pid}/children").read_text().split()):
                peaks[pid] = int(re.search(r"VmHWM:\s*(\d+)", Path(f"/proc/{pid}/status").read_text())[1])
        time.sleep(0.05)
    _, process.returncode, used = ended
    assert process.returncode == 0, (folder / "log").read_text()
    peaks[process.pid] = used.ru_maxrss
    return Usage(time.perf_counter() - began, used.ru_utime + used.ru_stime, sum(peaks.values()) * 1024 / 1e6)
