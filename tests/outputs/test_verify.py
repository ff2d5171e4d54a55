"""`mirrorbot verify`, on sound and on damaged copies."""

import shutil

import pytest

from mirrorbot.cli import main
from mirrorbot.outputs import verify
from tests.support import Reply, Site, crawl, links

AWAY = "http://127.0.0.2:9"


@pytest.fixture(scope="module")
def origin():
    with Site() as site:
        body = (
            links("/a b/", "/list?page=2", "/broken", "/sample.js", "/feed", f"{AWAY}/page")
            + f'<img src="/p.png"><img src="{AWAY}/q.png">'
        )
        site.page("/", body + '<script>var guess = "/none.png"</script>', '<link rel="stylesheet" href="/s.css?v=1">')
        site["/s.css?v=1"] = Reply("p { background: url(/p.png) }", "text/css")
        site.page("/a%20b/", links("/", "../list?page=2#end"))
        site["/sample.js"] = Reply('import "/unseen.js"', "text/javascript")
        site["/feed"] = Reply('<?xml-stylesheet href="/feed.css"?><rss/>', "application/rss+xml")
        site.pages("/list?page=2")
        site.image("/p.png")
        yield site


@pytest.fixture(scope="module")
def job(origin):
    return {"start": origin.url(), "scope": {"requisites": "in_scope"}}


@pytest.fixture(scope="module")
def run(job):
    return crawl(job)


@pytest.fixture
def copy(run, tmp_path):
    return shutil.copytree(run.output, tmp_path / "out")


@pytest.fixture
def check(capsys):
    return lambda *arguments: (main(["verify", *map(str, arguments)]), "".join(capsys.readouterr()))


def test_a_sound_copy_passes_and_what_needs_the_network_is_listed(origin, copy, check):
    status, text = check(copy)
    assert status == 0 and "is intact: 7 files" in text, text
    linked, loaded = text.split("What pages still load from the network (1):")
    assert f"{AWAY}/q.png  in " in loaded
    assert f"{AWAY}/page" in linked and origin.url("/broken") in linked


def test_a_change_that_keeps_the_size_is_found(copy, check):
    for file in (next(copy.glob("*/p.png")), next(copy.glob("*/a b/index.html"))):
        file.write_bytes(file.read_bytes()[:-1] + b"!")
    status, text = check(copy)
    assert status == 1 and text.count("  changed: ") == 2 and "lead nowhere" not in text


def test_a_missing_file_is_named_with_the_files_that_need_it(copy, check):
    (picture := next(copy.glob("*/p.png"))).unlink()
    name = picture.relative_to(copy).as_posix()
    status, text = check(copy)
    assert (
        status == 1 and f"missing: {name}" in text and f"{name}  in {picture.parent.name}/index.html and 1 more" in text
    )


@pytest.mark.parametrize("address", ["nothing.html", "/index.html", "../../index.html", "a%20b/", "a%00b"])
def test_a_link_that_a_browser_could_not_follow_from_disk_dangles(copy, address):
    next(copy.glob("*/index.html")).write_text(links(address))
    assert len(verify.verify(copy).dangling) == 1


def test_several_processes_find_the_same(copy, monkeypatch):
    next(copy.glob("*/p.png")).unlink()
    alone = verify.verify(copy)
    monkeypatch.setattr(verify, "_WORTH_PROCESSES", 0)
    monkeypatch.setattr(verify, "_BATCH", 2)
    assert verify.verify(copy) == alone


def test_the_advice_repairs_the_copy(job, copy, check):
    for file in (next(copy.glob("*/p.png")), next(copy.glob("*/a b/index.html")), copy / "index.html"):
        file.unlink()
    assert check(copy)[1].count("missing: ") == 3
    crawl(job, folder=copy.parent)
    assert check(copy)[0] == 0


def test_links_are_not_judged_before_they_are_localized(job, check):
    status, text = check(crawl(job | {"steps": ["download"]}).output)
    assert status == 0 and "Links were not checked" in text


def test_each_site_of_a_batch_is_checked(run, tmp_path, check):
    for site in ("one", "two", "three"):
        shutil.copytree(run.output, tmp_path / site)
    assert check(tmp_path)[1].endswith("Checked 3 sites: no damage.\n")
    next(tmp_path.glob("two/*/p.png")).unlink()
    (tmp_path / "one/.mirrorbot/catalog.sqlite").write_text("Something else" * 100)
    status, text = check(tmp_path)
    assert status == 1 and text.endswith("Checked 3 sites: damage in one, two.\n")


def test_another_folder_is_refused(tmp_path, check):
    assert check(tmp_path) == (
        1,
        f"mirrorbot: {tmp_path} holds no mirror: there is no .mirrorbot/catalog.sqlite in it.\n",
    )
    assert "Cannot read the folder" in check(tmp_path / "absent")[1]
