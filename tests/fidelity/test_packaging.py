"""What is deployed holds the whole project, not its Python files alone."""

import shutil
import subprocess
import sys
import zipfile

import pytest

from tests.support import ROOT, scratch_folder
from tests.support.commands import Running, environment

LITTER = shutil.ignore_patterns(".*", "__pycache__", "*.egg-info", "build", "mirrors")


@pytest.fixture(scope="module")
def checkout():
    return shutil.copytree(ROOT, scratch_folder() / "checkout", ignore=LITTER)


@pytest.fixture(scope="module")
def egg(checkout):
    egg = scratch_folder() / "mirrorbot.egg"
    command = [sys.executable, "-m", "scrapyd_client.deploy", "--build-egg", egg]
    subprocess.run(command, cwd=checkout, env=environment(), check=True)
    return egg


def test_the_egg_holds_every_file_and_names_its_settings(checkout, egg):
    sources = {
        f"{package}/{path.relative_to(checkout / folder).as_posix()}"
        for folder, package in [("mirrorbot", "mirrorbot"), ("jobs", "mirrorbot_jobs")]
        for path in (checkout / folder).rglob("*")
        if path.is_file() and path.suffix != ".pyc"
    }
    with zipfile.ZipFile(egg) as archive:
        assert sources - set(archive.namelist()) == set()
        assert "[scrapy]\nsettings = mirrorbot.settings" in archive.read("EGG-INFO/entry_points.txt").decode()


def test_the_template_job_runs_from_the_zipped_egg(egg):
    command = ("scrapy", "crawl", "mirror", "-a", "job=site.yaml")
    run = Running(*command, env={"PYTHONPATH": str(egg)}, output="mirrors/site").wait()
    assert run.status == 0, run.text
    assert "mirrorbot.localhost/images/cirrus.svg" in run.saved
