"""The real commands, each run in a process and a working folder of its own."""

import os
import subprocess
import sys
from dataclasses import dataclass
from pathlib import Path

import yaml

from tests.support.machine import scratch_folder
from tests.support.mirror import Mirror

ROOT = Path(__file__).resolve().parents[2]


@dataclass
class Run(Mirror):
    """A finished command. The methods of Mirror read its `output` folder."""

    folder: Path  # the working folder; pass it as `folder=` to run again on the same output
    status: int
    text: str  # stdout and stderr together


class Running:
    """A command in the background. Use it in `with`, which kills what is still running at the end.

    The working folder is `folder`, or a new one. `env` adds variables. `output` is where the result looks for the
    mirror, relative to the working folder.
    """

    def __init__(self, module, *args, folder=None, env=None, output="out"):
        self.folder = Path(folder or scratch_folder())
        self.output = self.folder / output
        self._log = scratch_folder() / "log"
        with self._log.open("wb") as log:
            self.process = subprocess.Popen(
                [sys.executable, "-m", module, *map(str, args)],
                cwd=self.folder,
                env=environment(env),
                stdin=subprocess.DEVNULL,
                stdout=log,
                stderr=subprocess.STDOUT,
            )

    def __enter__(self):
        return self

    def __exit__(self, *exception):
        self.process.kill()
        self.process.wait()

    @property
    def text(self):
        """What has been printed so far."""
        return self._log.read_text("utf-8", "replace")

    def signal(self, number):
        self.process.send_signal(number)

    def wait(self, timeout=120):
        """The finished Run. A traceback in its output fails the test."""
        with self:
            try:
                status = self.process.wait(timeout)
            except subprocess.TimeoutExpired:
                raise AssertionError(f"still running after {timeout} s:\n{self.text}") from None
        assert "Traceback" not in self.text, self.text
        return Run(self.output, self.folder, status, self.text)


def environment(extra=None):
    """This process's environment without proxies or forced colours, and with the project importable."""
    kept = {name: value for name, value in os.environ.items() if not name.lower().endswith(("_proxy", "force_color"))}
    project = {"PYTHONPATH": str(ROOT), "SCRAPY_SETTINGS_MODULE": "mirrorbot.settings", "PYTHONUNBUFFERED": "1"}
    return kept | project | {"PYTHONIOENCODING": "utf-8"} | (extra or {})


def start_crawl(job, *args, folder=None, **options):
    """`scrapy crawl mirror -a job=job.yaml ARGS` in the background; see Running for the options.

    `job` is YAML text, or a dict, which gets `output: out` unless it has an output.
    """
    folder = Path(folder or scratch_folder())
    if isinstance(job, dict):
        job = {"output": "out"} | job
        options.setdefault("output", job["output"])
        job = yaml.safe_dump(job, allow_unicode=True, sort_keys=False)
    (folder / "job.yaml").write_text(job, "utf-8")
    return Running("scrapy", "crawl", "mirror", "-a", "job=job.yaml", *args, folder=folder, **options)


def start_mirrorbot(*args, **options):
    """`mirrorbot ARGS` in the background."""
    return Running("mirrorbot", *args, **options)


def crawl(job, *args, **options):
    """Run a job to its end, as start_crawl starts it."""
    return start_crawl(job, *args, **options).wait()


def mirrorbot(*args, **options):
    """Run `mirrorbot ARGS` to its end."""
    return start_mirrorbot(*args, **options).wait()


def scrapy(*args, **options):
    """Run `scrapy ARGS` to its end."""
    return Running("scrapy", *args, **options).wait()
