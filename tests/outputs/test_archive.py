"""The archive step, and the manifests in its archive."""

import csv
import io
import os
import shutil
import tarfile
from pathlib import Path

import pytest

from mirrorbot.errors import MirrorError
from mirrorbot.outputs.archive import write_archive
from tests.outputs.filling import filling
from tests.support import Site, crawl, links

BASE = "https://data.example.org/copies/"


@pytest.fixture(scope="module")
def origin():
    with Site() as site:
        site.page("/", links("/b", "/=1+1,é", "/b#again", "/old", "http://127.0.0.2:9/away") + '<img src="/p.png">')
        site.page("/b", links("/deep"))
        site.pages("/=1+1,%C3%A9", "/deep")
        site.image("/p.png")
        yield site


@pytest.fixture(scope="module")
def run(origin):
    run = crawl(
        {"start": origin.url(), "steps": ["download", "localize", "index", "archive"], "files": {"base_url": BASE}}
    )
    assert run.status == 0, run.text
    return run


@pytest.fixture
def copy(run, tmp_path):
    return shutil.copytree(run.output, tmp_path / "out")


def members(archive):
    with tarfile.open(archive) as tar:
        return {member.name: tar.extractfile(member).read() for member in tar}


def rows(table):
    return list(csv.DictReader(io.StringIO(table.decode())))


def test_it_holds_the_copy_and_its_notes(run):
    packed = members(run.folder / "out.tar.gz")
    notes = {name: packed.pop(f"out/{name}") for name in ("README.txt", "pages.csv", "links.csv")}
    assert packed == {f"out/{name}": content for name, content in run.tree().items()}
    assert BASE in notes["README.txt"].decode() and str(run.folder / "out.tar.gz") in run.text
    assert sorted(path.name for path in run.folder.iterdir()) == ["job.yaml", "out", "out.tar.gz"]


def test_the_manifests_use_the_base_url(origin, run):
    packed, folder = members(run.folder / "out.tar.gz"), origin.host.replace(":", "_")
    pages, top = rows(packed["out/pages.csv"]), f"{BASE}{folder}/"
    assert [(page["level"], page["url"], page["file"], page["address"]) for page in pages] == [
        ("0", origin.url("/"), f"./{folder}/index.html", f"{top}index.html"),
        ("1", origin.url("/=1+1,%C3%A9"), f"./{folder}/=1+1,é.html", f"{top}%3D1%2B1%2C%C3%A9.html"),
        ("1", origin.url("/b"), f"./{folder}/b.html", f"{top}b.html"),
        ("2", origin.url("/deep"), f"./{folder}/deep.html", f"{top}deep.html"),
    ]
    assert [tuple(link.values()) for link in rows(packed["out/links.csv"])] == [
        (f"{top}index.html", f"{top}b.html", "yes"),
        (f"{top}index.html", f"{top}%3D1%2B1%2C%C3%A9.html", "yes"),
        (f"{top}index.html", origin.url("/old"), "no"),
        (f"{top}index.html", "http://127.0.0.2:9/away", "no"),
        (f"{top}b.html", f"{top}deep.html", "yes"),
    ]


def test_the_same_mirror_gives_the_same_bytes(run, copy):
    os.utime(copy / "_mirrorbot/urls.csv", (1, 1))
    assert write_archive(copy, BASE).read_bytes() == (run.folder / "out.tar.gz").read_bytes()


def test_the_step_runs_later_on_its_own(origin, copy):
    origin.forget()
    later = crawl({"steps": ["archive"], "files": {"base_url": "https://other.example/"}}, folder=copy.parent)
    assert later.status == 0 and origin.hits == []
    assert rows(members(copy.parent / "out.tar.gz")["out/pages.csv"])[0]["address"].startswith("https://other.example/")


def test_only_what_mirrorbot_wrote_is_passed_on(run, copy, tmp_path, monkeypatch):
    (copy / ".env").write_text("mine")
    (tmp_path / "secret").write_text("mine")
    picture = next(copy.glob("*/p.png"))
    picture.unlink()
    picture.symlink_to(tmp_path / "secret")
    monkeypatch.chdir(copy)
    packed = members(write_archive(Path(), None))
    assert set(members(run.folder / "out.tar.gz")) - set(packed) == {picture.relative_to(tmp_path).as_posix()}
    assert b"mine" not in packed.values()


def test_it_replaces_its_own_archive_and_no_other_file(copy, tmp_path):
    assert write_archive(copy, None).read_bytes() != write_archive(copy, BASE).read_bytes()
    theirs = Path(shutil.make_archive(tmp_path / "out", "gztar", tmp_path, "out"))
    for content in (theirs.read_bytes(), b"notes", b""):
        theirs.write_bytes(content)
        with pytest.raises(MirrorError, match="is in the way, and mirrorbot did not write it"):
            write_archive(copy, None)
        assert theirs.read_bytes() == content


def test_a_sites_own_readme_keeps_its_name(tmp_path):
    with filling(tmp_path / "out") as site:
        site.file("readme.txt", "The site's", "text/plain", path="readme.txt")
    packed = members(write_archive(tmp_path / "out", None))
    assert packed["out/readme.txt"] == b"The site's" and b"pages.csv" in packed["out/_mirrorbot/README.txt"]


def test_one_archive_covers_a_batch(run, tmp_path):
    for site in ("one", "two b"):
        shutil.copytree(run.output, tmp_path / "all" / site)
    (tmp_path / "all/index.html").write_text("Overview")
    packed = members(write_archive(tmp_path / "all", BASE, ["one", "dead", "two b"]))
    assert {"all/index.html", "all/one/index.html", "all/two b/_mirrorbot/report.html"} <= set(packed)
    assert not any(".mirrorbot" in name for name in packed)
    assert {page["address"].split("/")[4] for page in rows(packed["all/pages.csv"])} == {"one", "two%20b"}
