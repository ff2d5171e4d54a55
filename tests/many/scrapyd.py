"""Real Scrapyd servers, which know the project only as a deployed egg."""

import functools
import json
import os
import shutil
import signal
import socket
import subprocess
import sys
from contextlib import suppress
from urllib.parse import urlencode
from urllib.request import ProxyHandler, build_opener

from tests.support import ROOT, scratch_folder, wait_until
from tests.support.commands import environment

CHECKOUT = ("README.md", "pyproject.toml", "requirements.txt", "scrapy.cfg", "setup.py", "jobs", "mirrorbot")


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as probe:
        return probe.getsockname()[1]


def clean_environment(extra=None):
    return {k: v for k, v in environment(extra).items() if k not in ("PYTHONPATH", "SCRAPY_SETTINGS_MODULE")}


@functools.cache
def checkout():
    folder = scratch_folder()
    for name in CHECKOUT:
        if (ROOT / name).is_dir():
            shutil.copytree(ROOT / name, folder / name, ignore=shutil.ignore_patterns("__pycache__"))
        else:
            shutil.copy(ROOT / name, folder)
    return folder


def scrapyd_deploy(*args):
    command = [sys.executable, "-c", "from scrapyd_client.deploy import main; main()", *map(str, args)]
    done = subprocess.run(command, cwd=checkout(), env=clean_environment(), capture_output=True, text=True, check=False)
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout


@functools.cache
def egg():
    scrapyd_deploy("--build-egg", checkout() / "built.egg")
    return checkout() / "built.egg"


class Scrapyd:
    def __init__(self, env=None, **settings):
        self.folder = scratch_folder()
        self.port = free_port()
        self.url = f"http://127.0.0.1:{self.port}"
        settings = {"http_port": self.port, "poll_interval": 0.1} | settings
        (self.folder / "scrapyd.conf").write_text("[scrapyd]\n" + "".join(f"{k} = {v}\n" for k, v in settings.items()))
        self._env = clean_environment(env)

    def __enter__(self):
        with (self.folder / "scrapyd.log").open("wb") as log:
            self._process = subprocess.Popen(
                [sys.executable, "-m", "scrapyd"],
                cwd=self.folder,
                env=self._env,
                stdout=log,
                stderr=log,
                start_new_session=True,
            )
        return self

    def __exit__(self, *exception):
        self.kill()

    def kill(self):
        """As a power cut would: the server and its jobs."""
        if self._process.returncode is None:
            os.killpg(self._process.pid, signal.SIGKILL)
            self._process.wait()

    def deploy(self, *args):
        wait_until(self._is_up, 60)
        config = (ROOT / "scrapy.cfg").read_text().replace("http://localhost:6800", self.url)
        (checkout() / "scrapy.cfg").write_text(config)
        assert '"spiders": 1' in scrapyd_deploy(*args)
        return self

    def call(self, path, **fields):
        query = urlencode({"project": "mirrorbot"} | fields)
        is_post = path in ("schedule.json", "cancel.json")
        arguments = (f"{self.url}/{path}", query.encode()) if is_post else (f"{self.url}/{path}?{query}",)
        with build_opener(ProxyHandler({})).open(*arguments) as reply:
            return json.load(reply)

    def schedule(self, **arguments):
        return self.call("schedule.json", spider="mirror", **arguments)["jobid"]

    def log_path(self, job):
        return self.folder / f"logs/mirrorbot/mirror/{job}.log"

    def log_when_finished(self, job):
        wait_until(lambda: self.call("status.json", job=job)["currstate"] == "finished", 120)
        return self.log_path(job).read_text()

    def _is_up(self):
        with suppress(OSError):
            return self.call("daemonstatus.json")
        return None
