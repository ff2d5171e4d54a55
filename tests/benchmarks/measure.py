"""Timing a command, and serving a folder to it from nginx."""

import os
import socket
import subprocess
import sys
import tempfile
from collections import Counter
from contextlib import contextmanager
from pathlib import Path
from typing import NamedTuple

from tests.support.commands import environment
from tests.support.machine import program, wait_until

SCRAPY = (sys.executable, "-m", "scrapy")
MIRRORBOT = (sys.executable, "-m", "mirrorbot")
ECHO_MODULE = "/usr/lib/nginx/modules/ngx_http_echo_module.so"
# Memory, where there is such a folder, so that the disk's moods stay out of the figures.
SCRATCH = "/dev/shm" if os.path.isdir("/dev/shm") else None


class Cost(NamedTuple):
    seconds: float
    megabytes: float  # the peak of the largest process


def measure(*command, folder):
    # A child of this process would start with this process's memory as its peak, so GNU time stands between.
    timed = [program("time"), "--format=%e %M", *map(str, command)]
    finished = subprocess.run(timed, cwd=folder, env=environment(), capture_output=True, check=False)
    seconds, kilobytes = map(float, finished.stderr.splitlines()[-1].split())
    return Cost(seconds, kilobytes / 1024)


@contextmanager
def scratch():
    with tempfile.TemporaryDirectory(dir=SCRATCH) as folder:
        yield Path(folder)


class Server(NamedTuple):
    url: str
    log: Path

    def take_log(self):
        """The number of distinct URLs that were served since the last call, and the count of each status."""
        replies = [line.split(" ", 1) for line in self.log.read_text().splitlines()]
        self.log.write_text("")
        return len({url for status, url in replies if status in ("200", "304")}), Counter(row[0] for row in replies)


@contextmanager
def nginx(site, *, delay=0.0, most_per_second=None):
    """Serve the folder `site`, with every reply `delay` seconds late, and 429 beyond `most_per_second` requests."""
    with socket.create_server(("127.0.0.1", 0)) as probe:
        port = probe.getsockname()[1]
    with scratch() as home:
        main = [f"load_module {ECHO_MODULE}"] if delay else []
        main += ["daemon off", f"pid {home}/pid", f"error_log {home}/errors"] + ["user root"] * (os.geteuid() == 0)
        http = ["include /etc/nginx/mime.types", "sendfile on", "keepalive_requests 1000000"]
        http += ["log_format brief '$status $request_uri'", f"access_log {home}/log brief"]
        answer = ["try_files $uri $uri/index.html =404"]
        gate = [f"echo_sleep {delay}", "echo_exec @answer"] if delay else answer
        if most_per_second:
            http += [f"limit_req_zone all zone=all:1m rate={most_per_second}r/s", "limit_req_status 429"]
            gate = ["limit_req zone=all burst=20 nodelay", *gate]
        server = _lines([f"listen 127.0.0.1:{port}", f'root "{Path(site).resolve()}"'])
        server += f"location / {{ {_lines(gate)} }} location @answer {{ {_lines(answer)} }}"
        (home / "conf").write_text(f"{_lines(main)} events {{}} http {{ {_lines(http)} server {{ {server} }} }}")
        with subprocess.Popen([program("nginx"), "-c", home / "conf"]) as process:
            try:
                wait_until((home / "pid").exists)
                yield Server(f"http://127.0.0.1:{port}/index.html", home / "log")
            finally:
                process.terminate()


def _lines(directives):
    return "".join(f"{directive};\n" for directive in directives)
