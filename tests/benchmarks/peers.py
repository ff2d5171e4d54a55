"""mirrorbot beside wget, wget2 and HTTrack: `python -m tests.benchmarks.peers [RACE...]`.

The sites are Debian's HTML manuals, served by nginx on loopback. No tool is allowed off that host.
"""

import argparse
import shutil
import statistics
from pathlib import Path
from typing import NamedTuple

from tests.benchmarks.measure import SCRAPY, measure, nginx, scratch

PACKAGES = "nginx-light libnginx-mod-http-echo wget wget2 httrack time"
# name: (its Debian package, its folder)
MANUALS = {
    "postgres": ("postgresql-doc-15", "/usr/share/doc/postgresql-doc-15/html"),
    "sqlite": ("sqlite3-doc", "/usr/share/doc/sqlite3"),
    "python": ("python3.11-doc", "/usr/share/doc/python3.11/html"),
    "jdk": ("openjdk-17-doc", "/usr/share/doc/openjdk-17-jre-headless/api"),
}
FAR = 0.04


class Race(NamedTuple):
    site: str
    peers: tuple[str, ...]
    delay: float = 0
    connections: int | None = None
    most_per_second: int | None = None
    is_update: bool = False


RACES = {
    "postgres-far": Race("postgres", ("wget2", "wget", "httrack"), FAR),
    "sqlite-far": Race("sqlite", ("wget2",), FAR),
    "postgres-far-8": Race("postgres", ("wget2",), FAR, connections=8),
    "postgres-update": Race("postgres", ("wget2",), FAR, is_update=True),
    "postgres-busy": Race("postgres", ("wget2",), FAR, most_per_second=100),
    "python-near-8": Race("python", ("wget2", "wget", "httrack"), connections=8),
    "jdk-near-8": Race("jdk", ("wget2", "wget"), connections=8),
}


def command(tool, url, race):
    """Each peer has the options that bring it closest to a whole, localized copy, with its throttles off."""
    many = race.connections
    if tool == "mirrorbot":
        job = f"{{start: '{url}', output: copy, scope: {{requisites: in_scope}}}}"
        return [*SCRAPY, "crawl", "mirror", "-a", f"job={job}", "-a", f"network.connections={many or 'auto'}"]
    if tool == "httrack":
        unlimited = ["--disable-security-limits", "--connection-per-second=0", "--max-rate=0"]
        return [tool, url, "--quiet", *unlimited, *[f"--sockets={many}"] * bool(many), "-*", "+127.0.0.1*"]
    options = ["--quiet", "--recursive", "--page-requisites", "--convert-links", "--adjust-extension"]
    options += ["--timestamping", "--backup-converted"] * race.is_update
    if tool == "wget":
        return [tool, *options, "--level=inf", url]
    return [tool, *options, "--level=0", *[f"--max-threads={many}"] * bool(many), url]


def lap(tool, server, race):
    with scratch() as folder:
        if race.is_update:
            measure(*command(tool, server.url, race), folder=folder)
        server.take_log()
        cost = measure(*command(tool, server.url, race), folder=folder)
    urls, statuses = server.take_log()
    return *cost, urls, statuses["200"], statuses["429"]


def run(name, race, site, runs):
    tools = ["mirrorbot", *filter(shutil.which, race.peers)]
    with nginx(site, delay=race.delay, most_per_second=race.most_per_second) as server:
        rounds = [{tool: lap(tool, server, race) for tool in tools} for _ in range(runs)]
    medians = {tool: list(map(statistics.median, zip(*(laps[tool] for laps in rounds), strict=True))) for tool in tools}
    for tool, (seconds, megabytes, urls, downloads, refusals) in medians.items():
        print(
            f"{name:16} {tool:10} {seconds:6.2f} s {seconds / medians['mirrorbot'][0]:6.2f}x {megabytes:4.0f} MB "
            f"{urls:6.0f} URLs {downloads:6.0f} downloads {refusals:5.0f} refused",
            flush=True,
        )


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("races", nargs="*", metavar="RACE", help=f"any of {', '.join(RACES)}; all by default")
    parser.add_argument("--runs", type=int, default=3)
    parser.add_argument("--sites", type=Path, help=f"a folder that holds {', '.join(MANUALS)}, if not installed")
    options = parser.parse_args()
    for name in options.races or RACES:
        if name not in RACES:
            parser.error(f"there is no race {name}")
        package, folder = MANUALS[RACES[name].site]
        site = options.sites / RACES[name].site if options.sites else Path(folder)
        if not site.is_dir():
            parser.error(f"{site} is missing: apt-get install {package} {PACKAGES}")
        run(name, RACES[name], site, options.runs)


if __name__ == "__main__":
    main()
