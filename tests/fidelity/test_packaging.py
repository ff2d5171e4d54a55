"""What is deployed holds the whole project, not its Python files alone."""

import shutil
import subprocess
import sys
import tarfile
import zipfile

import pytest

from tests.outputs.asking import follow, served
from tests.support import ROOT, program, scratch_folder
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


@pytest.fixture(scope="module")
def sources(checkout):
    return {
        f"{package}/{path.relative_to(checkout / folder).as_posix()}"
        for folder, package in [("mirrorbot", "mirrorbot"), ("jobs", "mirrorbot_jobs")]
        for path in (checkout / folder).rglob("*")
        if path.is_file() and path.suffix != ".pyc"
    }


def succeed(*command, **options):
    done = subprocess.run(command, capture_output=True, text=True, check=False, **options)
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout


def wheel_of(checkout):
    folder = scratch_folder()
    succeed(sys.executable, "-m", "build", "--wheel", "--no-isolation", "--outdir", folder, checkout)
    return next(folder.glob("*.whl"))


def git_url_of(checkout):
    """Only what .gitignore lets through is in it."""
    repository = shutil.copytree(checkout, scratch_folder() / "repository", ignore=LITTER)
    shutil.copy(ROOT / ".gitignore", repository)
    git = [program("git"), "-c", "user.name=Test", "-c", "user.email=test@example.org", "-c", "commit.gpgsign=false"]
    for command in (["init"], ["add", "."], ["commit", "-m", "Hold the project"]):
        succeed(*git, *command, cwd=repository)
    return f"git+{repository.as_uri()}"


@pytest.mark.parametrize("package_of", [wheel_of, git_url_of])
def test_an_installation_does_everything_outside_the_checkout(checkout, sources, package_of, site):
    installed, folder = scratch_folder(), scratch_folder()
    install = [
        sys.executable,
        "-m",
        "pip",
        "install",
        "--no-deps",
        "--no-index",
        "--no-build-isolation",
        "--no-compile",
    ]
    succeed(*install, "--target", installed, package_of(checkout))
    assert [name for name in sources if not (installed / name).is_file()] == []

    site.page("/", "Cirrus is falling ice.")
    own = {"PYTHONPATH": str(installed), "SCRAPY_SETTINGS_MODULE": ""}
    command, options = installed / "bin/mirrorbot", {"cwd": folder, "env": environment(own)}
    steps = ("--set", "steps=[download, localize, index, archive]", "--set", "files.warc=true")
    succeed(command, "run", site.url(), "-o", "out", *steps, **options)
    assert "is intact" in succeed(command, "verify", "out", **options)
    assert "falling ice" in succeed(command, "search", "out", "cirrus", **options)
    with tarfile.open(folder / "out.tar.gz") as archive:
        assert {"out/README.txt", "out/_mirrorbot/report.html", "out/_mirrorbot/search.html"} <= set(archive.getnames())
    with served(folder / "out", env=own) as server:
        assert b"falling ice" in follow(server, "/").body


def test_the_egg_holds_every_file_and_names_its_settings(sources, egg):
    with zipfile.ZipFile(egg) as archive:
        assert sources - set(archive.namelist()) == set()
        assert "[scrapy]\nsettings = mirrorbot.settings" in archive.read("EGG-INFO/entry_points.txt").decode()


def test_the_template_job_runs_from_the_zipped_egg(egg):
    command = ("scrapy", "crawl", "mirror", "-a", "job=site.yaml")
    run = Running(*command, env={"PYTHONPATH": str(egg)}, output="mirrors/site").wait()
    assert run.status == 0, run.text
    assert "mirrorbot.localhost/images/cirrus.svg" in run.saved
