"""Spiders of a user's own, run as a user would."""

import json
import shutil
from functools import cache
from textwrap import dedent

from tests.support import scrapy, scratch_folder
from tests.support.commands import Running

OUTSIDE = {"SCRAPY_SETTINGS_MODULE": ""}
HEAD = "import scrapy\nfrom scrapy import Request\nfrom mirrorbot.spiders import MirrorSpider\n"
SETTINGS = {"SCRAPY_SETTINGS_MODULE": "theirs.settings"}


@cache
def _template():
    return scrapy("startproject", "theirs", ".", env=OUTSIDE).folder


def new_project(code, settings=""):
    """What `scrapy startproject` makes, with `code` in theirs/spiders/mine.py."""
    folder = shutil.copytree(_template(), scratch_folder() / "project")
    (folder / "theirs/spiders/mine.py").write_text(HEAD + dedent(code), "utf-8")
    with (folder / "theirs/settings.py").open("a") as file:
        file.write(dedent(settings))
    return folder


def crawl_in(folder, *args, **arguments):
    """Run the spider named mine. A traceback does not fail the test, since it may be the user's own."""
    named = [part for name, value in ({"output": "out"} | arguments).items() for part in ("-a", f"{name}={value}")]
    with Running("scrapy", "crawl", "mine", *named, *args, folder=folder, env=SETTINGS) as running:
        running.process.wait(120)
        running.status = running.process.returncode
        return running


def saved(run, name):
    (path,) = run.output.glob(f"127.*/{name}")
    return path.read_bytes()


def rows_in(path):
    return [json.loads(line) for line in path.read_text("utf-8").splitlines()]
