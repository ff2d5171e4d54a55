import json
import signal
import tarfile
from itertools import pairwise

import pytest
from aiosmtpd.controller import Controller

from tests.many.scrapyd import free_port
from tests.support import (
    ROOT,
    Reply,
    Site,
    closed_port,
    crawl,
    links,
    mirrorbot,
    page,
    redirect,
    scratch_folder,
    start_crawl,
    wait_until,
)


def folder_with_list(text):
    folder = scratch_folder()
    (folder / "sites.txt").write_bytes(text.encode())
    return folder


def add_site(server, name, pages=2):
    targets = [f"/{name}/{number}.html" for number in range(pages)]
    server.page(f"/{name}/", links(*targets))
    server.pages(*targets)
    return f"{name}|{server.url(f'/{name}/')}\n"


def pages_of(run, name):
    return sorted(path.name for path in (run.output / name).glob(f"127.*/{name}/*"))


@pytest.fixture(scope="module")
def server():
    with Site() as server:
        yield server


@pytest.fixture(scope="module")
def run(server):
    lines = [add_site(server, "one"), add_site(server, "two", pages=5), f"dead|http://127.0.0.1:{closed_port()}/\n"]
    server["/one/"] = Reply(page(links("0.html", "1.html", "/two/4.html")), headers={"Set-Cookie": "a=1; Path=/"})
    folder = folder_with_list("\ufeffid|URL\n# ours\n\n" + "".join(lines).replace("\n", "\r\n"))
    job = {
        "batch": "sites.txt",
        "steps": ["download", "localize", "index", "archive"],
        "limits": {"urls": 4},
        "network": {"retries": 0},
        "files": {"base_url": "https://copies.example/all/"},
    }
    return crawl(job, "-o", "items.jsonl", folder=folder)


def test_each_site_has_its_own_scope_and_limits(run):
    assert pages_of(run, "one") == ["0.html", "1.html", "index.html"]
    assert pages_of(run, "two") == ["0.html", "1.html", "2.html", "index.html"]


def test_each_site_has_its_own_cookies(run, server):
    assert server.hits_for("/one/0.html")[0].headers["Cookie"] == "a=1"
    assert not any(hit.headers["Cookie"] for hit in server.hits if hit.target.startswith("/two/"))


def test_the_last_lines_name_the_dead_site(run):
    assert run.status == 1
    assert "3 sites: 2 done, 1 failed." in run.text and "  dead: The start page" in run.text
    assert run.text.splitlines()[-1].startswith("1 of 3 sites had failures")


def test_one_feed_has_a_row_for_every_file(run):
    rows = [json.loads(line) for line in (run.folder / "items.jsonl").read_text().splitlines()]
    assert len(rows) == 7 and all((run.output / row["path"]).is_file() for row in rows)


def test_the_overview_leads_to_each_site(run):
    overview = (run.output / "index.html").read_text()
    assert 'href="./one/index.html"' in overview and 'href="./two/_mirrorbot/search.html"' in overview
    assert 'href="./dead/index.html"' not in overview and "badge bad" in overview


def test_one_archive_covers_the_batch(run):
    assert list(run.folder.rglob("*.tar.gz")) == [run.folder / "out.tar.gz"]
    with tarfile.open(run.folder / "out.tar.gz") as archive:
        names = archive.getnames()
    assert {"out/index.html", "out/one/index.html", "out/two/index.html"} <= set(names)
    assert not any(".mirrorbot" in name for name in names)


def test_a_rerun_updates_the_others_although_one_is_dead(run, server):
    server.forget()
    again = mirrorbot("run", "job.yaml", folder=run.folder)
    assert again.status == 3
    assert {hit.status for hit in server.hits_for("/two/0.html")} == {304}


def test_later_steps_need_only_the_output(run):
    (run.folder / "out.tar.gz").unlink()
    later = mirrorbot("run", "-o", "out", "--set", "steps=archive", folder=run.folder)
    assert later.status == 0 and (run.folder / "out.tar.gz").is_file()
    with tarfile.open(run.folder / "out.tar.gz") as archive:
        assert b'"https://copies.example/all/one/127.' in archive.extractfile("out/pages.csv").read()
    assert 'badge bad">failed' in (run.output / "index.html").read_text()


def test_a_job_for_one_site_is_refused_there(run, server):
    again = mirrorbot("run", server.url("/one/"), "-o", "out", folder=run.folder)
    assert again.status == 1 and "holds a batch" in again.text


def test_an_interrupted_batch_resumes_and_leaves_finished_sites_alone(site):
    folder = folder_with_list(add_site(site, "quick") + add_site(site, "slow") + add_site(site, "last"))
    site["/slow/1.html"] = Reply(page("late"), delay=30)
    job = {"batch": "sites.txt", "network": {"parallel_sites": 1}}
    with start_crawl(job, folder=folder) as running:
        wait_until(lambda: site.hits_for("/slow/1.html"))
        running.signal(signal.SIGINT)
        first = running.wait()
    assert first.status == 1 and "Stopped with 2 sites to go" in first.text
    mirrorbot("run", "-o", "out", "--set", "steps=index", folder=folder)
    assert (first.output / "index.html").read_text().count(">unfinished<") == 2

    site.forget()
    site.pages("/slow/1.html")
    second = crawl(job, folder=folder)
    assert second.status == 0, second.text
    assert not [target for target in site.targets if target.startswith("/quick/") or target == "/slow/"]
    assert len(pages_of(second, "slow")) == len(pages_of(second, "last")) == 3


def test_sites_of_one_host_share_its_connections_and_delay(site):
    site.delay = 0.02
    site["/list"] = redirect("/list.txt")
    site["/list.txt"] = Reply("".join(add_site(site, name, pages=1) for name in "abcd"), "text/plain")
    run = crawl({"batch": site.url("/list"), "network": {"connections": 1, "delay": "100ms", "robots": False}})
    assert run.status == 0, run.text
    times = [hit.time for hit in site.hits[2:]]
    assert site.peak == 1 and len(times) == 8
    assert sum(later - earlier for earlier, later in pairwise(times)) > 0.55


def test_sites_run_side_by_side(site):
    def when_all_have_asked(hit):
        wait_until(lambda: all(site.hits_for(f"/{name}/") for name in "abc"))
        return page("here")

    folder = folder_with_list("".join(add_site(site, name) for name in "abc"))
    site.routes |= {f"/{name}/": when_all_have_asked for name in "abc"}
    (folder / "out").mkdir()
    (folder / "out/index.html").write_text("mine")
    run = crawl({"batch": "sites.txt"}, folder=folder)
    assert run.status == 0, run.text
    assert (run.output / "index.html").read_text() == "mine"
    assert 'href="../a/index.html"' in (run.output / "_mirrorbot/overview.html").read_text()


def test_a_batch_in_memory_leaves_no_state_and_a_whole_archive(site):
    job = {"batch": "sites.txt", "steps": ["download", "localize", "archive"], "update": {"state": "memory"}}
    run = crawl(job, folder=folder_with_list(add_site(site, "a")))
    assert run.status == 0, run.text
    assert not list(run.output.rglob(".mirrorbot"))
    with tarfile.open(run.folder / "out.tar.gz") as archive:
        assert any(name.endswith("/a/1.html") for name in archive.getnames())


def test_bad_lines_are_named_before_anything_starts(site):
    folder = folder_with_list(add_site(site, "a") + f"A|{site.url('/b/')}\n../up|{site.url('/c/')}\n")
    run = mirrorbot("run", "{batch: sites.txt, output: out}", folder=folder)
    assert run.status == 2 and "line 2" in run.text and "line 3" in run.text
    assert not site.hits and not run.output.exists()


def test_a_list_that_cannot_be_fetched_is_named(site):
    run = crawl({"batch": site.url("/missing.txt")})
    assert run.status == 1 and "missing.txt could not be fetched: it answers 404" in run.text


def test_a_public_list_cannot_name_private_sites(site):
    """`site` plays a proxy that answers for the public servers, and records whatever else is asked of it."""
    with Site("127.0.0.2") as private:
        site["http://list.test/"] = Reply(f"in|{private.url()}\nout|http://public.test/\n", "text/plain")
        site["http://public.test/"] = page("Public")
        run = crawl({"batch": "http://list.test/", "network": {"proxy": site.host}})
    assert "1 done, 1 failed" in run.text or "1 failed, 1 done" in run.text, run.text
    assert "private address" in run.text
    assert not private.hits and not [hit for hit in site.hits if private.host in hit.target]


def test_an_id_that_the_locale_cannot_spell_stops_no_other_site(site):
    folder = folder_with_list(add_site(site, "a") + f"café|{site.url('/a/')}\n")
    ascii_only = {"LC_ALL": "C", "PYTHONUTF8": "0", "PYTHONCOERCECLOCALE": "0"}
    run = crawl({"batch": "sites.txt", "steps": ["download", "archive"]}, folder=folder, env=ascii_only)
    assert len(pages_of(run, "a")) == 3 and (folder / "out.tar.gz").is_file(), run.text
    assert "use a UTF-8 locale" in run.text or (run.output / "café").is_dir()  # macOS names files in UTF-8 always.


@pytest.mark.parametrize("name", ["sample", "batch"])
def test_an_example_job_runs_unedited(name):
    run = mirrorbot("run", ROOT / f"jobs/{name}.yaml", output=f"mirrors/{name}")
    assert run.status == 0, run.text
    assert list(run.output.rglob("cirrus.html"))


def test_a_killed_batch_resumes(site):
    folder = folder_with_list(add_site(site, "quick") + add_site(site, "slow"))
    site["/slow/1.html"] = Reply(page("late"), delay=30)
    with start_crawl({"batch": "sites.txt"}, folder=folder) as running:
        wait_until(lambda: site.hits_for("/slow/1.html") and "quick: 3 files" in running.text)
        assert "Another run is using" in crawl({"batch": "sites.txt"}, folder=folder).text
    site.forget()
    site.pages("/slow/1.html")
    run = crawl({"batch": "sites.txt"}, folder=folder)
    assert run.status == 0 and len(pages_of(run, "slow")) == 3, run.text
    assert not [target for target in site.targets if target.startswith("/quick/")]


def test_one_mail_covers_the_batch(site):
    class Inbox(list):
        async def handle_DATA(self, server, session, envelope):  # noqa: N802
            self.append(envelope.content.decode())
            return "250 OK"

    folder, inbox = folder_with_list(add_site(site, "a") + add_site(site, "b")), Inbox()
    server = Controller(inbox, "127.0.0.1", free_port())
    server.start()
    try:
        notify = {"email": "me@example.org", "smtp": f"smtp://127.0.0.1:{server.port}"}
        crawl({"batch": "sites.txt", "notify": notify}, folder=folder)
    finally:
        server.stop()
    assert len(inbox) == 1 and "2 sites: 2 done" in inbox[0]
