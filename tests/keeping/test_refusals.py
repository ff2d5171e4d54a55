"""Outputs that a run must leave as they are, with a message that says why."""

import os
import shutil
import sqlite3
import subprocess
import sys
from contextlib import closing

import pytest

from mirrorbot.errors import MirrorError
from mirrorbot.store.mirror import CATALOG, Mirror
from tests.keeping.runs import Runs
from tests.support import Site, links, program
from tests.support.commands import environment
from tests.support.mirror import Mirror as Copy


@pytest.fixture(scope="module")
def first():
    with Site() as site:
        site.page("/", links("/a.html"))
        site.page("/a.html", "<p>Some text.</p>")
        runs = Runs(site)
        runs()
        yield runs


@pytest.fixture
def runs(first):
    runs = Runs(first.site)
    shutil.copytree(first.folder, runs.folder, dirs_exist_ok=True)
    return runs


def assert_refused(runs, words, **changes):
    before = Copy(runs.folder / "out").tree()
    run = runs(1, **changes)
    assert words in run.text and run.tree() == before and runs.site.hits == []


def execute(catalog, statement):
    with closing(sqlite3.connect(catalog)) as db, db:
        db.execute(statement)


def spoil_a_page(catalog):
    with closing(sqlite3.connect(catalog)) as db:
        (number,) = db.execute("SELECT rootpage FROM sqlite_master WHERE name = 'original'").fetchone()
    with catalog.open("r+b") as file:
        file.seek((number - 1) * 8192)
        file.write(b"\xff" * 8192)


DAMAGE = {
    "missing": lambda catalog: shutil.rmtree(catalog.parent),
    "empty": lambda catalog: catalog.write_bytes(b""),
    "not a database": lambda catalog: catalog.write_bytes(b"Notes" * 1000),
    "cut short": lambda catalog: os.truncate(catalog, 20_000),
    "a page deep inside": spoil_a_page,
    "another program's": lambda catalog: execute(catalog, "PRAGMA application_id = 7"),
    "a lost table": lambda catalog: execute(catalog, "DROP TABLE file"),
    "a garbled job": lambda catalog: execute(catalog, "UPDATE meta SET value = '{'"),
    "a garbled row": lambda catalog: execute(catalog, "UPDATE file SET size = 'large'"),
}


@pytest.mark.parametrize("kind", DAMAGE)
def test_damage_is_named(runs, kind):
    output = runs.folder / "out"
    DAMAGE[kind](output / CATALOG)
    with pytest.raises(MirrorError, match=r"is damaged .* files are untouched"), Mirror.writing(output) as mirror:
        assert mirror.catalog.profile().start and list(mirror.catalog.files.each())


def test_a_damaged_catalog_is_refused(runs):
    spoil_a_page(runs.folder / "out" / CATALOG)
    assert_refused(runs, "is damaged")


def test_a_newer_catalog_is_refused(runs):
    execute(runs.folder / "out" / CATALOG, "PRAGMA user_version = 99")
    assert_refused(runs, "newer mirrorbot")


def test_a_corrupt_original_is_not_written_out_and_fresh_mends_it(runs):
    with Mirror.writing(runs.folder / "out") as mirror:
        packed = mirror.catalog.packed_original(1)
        mirror.catalog.put_original(1, packed[:-9] + bytes([packed[-9] ^ 1]) + packed[-8:])
        mirror.commit()
    good = runs.path("index.html").read_bytes()
    assert "update.state: fresh" in runs(1, files={"remove_scripts": True}).text
    assert runs.path("index.html").read_bytes() == good
    runs(files={"remove_scripts": True}, update={"state": "fresh"})


def test_a_second_run_is_refused(runs):
    lock = "import sys, pathlib; from mirrorbot.store.mirror import Mirror\n"
    lock += "with Mirror.writing(pathlib.Path('out')): print(flush=True); sys.stdin.read()"
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
    with subprocess.Popen([sys.executable, "-c", lock], cwd=runs.folder, env=environment(), **pipes) as holder:
        holder.stdout.readline()
        assert_refused(runs, "Another run is using")


def test_a_job_for_another_site_is_refused(runs, site):
    assert_refused(runs, f"holds a copy of {runs.site.url()}", start=site.url())
    assert site.hits == []


@pytest.mark.parametrize("within", ["", "127.*"], ids=["all of it", "the site's folder"])
def test_a_read_only_output_is_named(runs, within):
    output = runs.folder / "out"
    runs.path("a.html").unlink()
    before = Copy(output).tree()
    paths = list(output.glob(within)) if within else [output, *output.rglob("*")]
    for path in paths:
        path.chmod(0o555)
    # Root obeys permissions only without this capability.
    plain_user = [program("setpriv"), "--bounding-set=-dac_override"] if os.geteuid() == 0 else []
    command = [*plain_user, sys.executable, "-m", "mirrorbot", "run", "job.yaml"]
    run = subprocess.run(command, cwd=runs.folder, env=environment(), capture_output=True, text=True, check=False)
    for path in paths:
        path.chmod(0o755)
    assert run.returncode == 1 and "Cannot write to out" in run.stdout + run.stderr and "Traceback" not in run.stderr
    assert Copy(output).tree() == before
    runs()
    assert runs.path("a.html").exists()
