import signal
import threading
from pathlib import Path

import pytest

from mirrorbot.dispatch.backlog import Backlog
from mirrorbot.dispatch.plan import Plan
from mirrorbot.errors import JobError
from mirrorbot.job.batch import BatchSite
from tests.many.scrapyd import Scrapyd, egg
from tests.many.test_batch import add_site, folder_with_list
from tests.support import closed_port, mirrorbot, page, start_mirrorbot, wait_until

JOB = "batch: sites.txt\nsession: {auth: [{host: example.org, user: me, password: '${SITE_PASSWORD}'}]}\n"


def new_node():
    return Scrapyd({"SITE_PASSWORD": "only-on-the-node"})


@pytest.fixture(scope="module")
def node():
    with new_node() as node:
        yield node.deploy("--egg", egg())


def hold(site, target):
    """Keep `target` from answering until the returned event is set."""
    released = threading.Event()
    site[target] = lambda hit: released.wait(120) and page("late")
    return released


def rows_of(run):
    return {cells[0]: cells for cells in map(str.split, run.text.splitlines()) if len(cells) == 6 and "/" in cells[-1]}


def test_a_dead_nodes_sites_go_to_the_other(node, site):
    names = "abcde"  # one more than a node is given at once
    folder = folder_with_list("".join(add_site(site, name) for name in names))
    (folder / "five.yaml").write_text(JOB)
    holds = [hold(site, f"/{name}/1.html") for name in names]
    with new_node() as doomed:
        doomed.deploy("--egg", egg())
        command = ("dispatch", "five.yaml", "--node", doomed.url, node.url, "--patience", "1s")
        with start_mirrorbot(*command, folder=folder) as running:
            wait_until(lambda: all(site.hits_for(f"/{name}/1.html") for name in names), 120)
            assert list(doomed.folder.glob("mirrors/five/*"))
            doomed.kill()
            for released in holds:
                released.set()
            run = running.wait()

    assert run.status == 0, run.text
    assert f"Going on without {doomed.url}" in run.text
    for name in names:
        _, verdict, _, _, place, output = rows_of(run)[name]
        assert (verdict, place, Path(output)) == ("done", node.url, node.folder / "mirrors/five" / name)
        assert len(list(Path(output).glob(f"127.*/{name}/*.html"))) == 3
    assert "only-on-the-node" not in (node.folder / "scrapyd.log").read_text()


def test_an_interrupted_dispatch_continues_and_reports_a_dead_site(node, site):
    folder = folder_with_list(add_site(site, "quick") + add_site(site, "slow") + f"gone|{site.url('/gone/')}\n")
    released = hold(site, "/slow/1.html")
    command = ("dispatch", "--set", "batch=sites.txt", "--node", node.url)
    with start_mirrorbot(*command, folder=folder) as running:
        wait_until(lambda: "quick: done" in running.text and site.hits_for("/slow/1.html"), 120)
        running.signal(signal.SIGINT)
        first = running.wait()
    assert first.status == 1 and "to go" in first.text
    wait_until(lambda: not node.call("daemonstatus.json")["running"], 60)

    released.set()
    site.forget()
    second = mirrorbot(*command, folder=folder)
    assert second.status == 3, second.text
    assert [rows_of(second)[name][1] for name in ("quick", "slow", "gone")] == ["done", "done", "failed"]
    assert not [target for target in site.targets if target.startswith("/quick/") or target == "/slow/"]


def test_a_killed_dispatch_takes_up_the_jobs_that_it_left(node, site):
    folder = folder_with_list(add_site(site, "left"))
    released = hold(site, "/left/1.html")
    command = ("dispatch", "--set", "batch=sites.txt", "--node", node.url)
    with start_mirrorbot(*command, folder=folder):
        wait_until(lambda: site.hits_for("/left/1.html"), 120)
    released.set()
    run = mirrorbot(*command, folder=folder)
    assert run.status == 0 and rows_of(run)["left"][1:3] == ["done", "3"], run.text
    assert len(site.targets) == 3


def test_nodes_that_cannot_work_are_named(node, site):
    nodes = ("--node", f"127.0.0.1:{closed_port()}", node.url, "--project", "other")
    run = mirrorbot("dispatch", "--set", "batch=sites.txt", *nodes, folder=folder_with_list(add_site(site, "a")))
    assert run.status == 1
    assert "it does not answer" in run.text and "run scrapyd-deploy" in run.text and "No node is left" in run.text


@pytest.mark.parametrize(
    ("job", "problem"),
    [
        (JOB.replace("${SITE_PASSWORD}", "hunter22"), "Scrapyd would log"),
        ("{start: example.org}", "needs a job with batch"),
        ("{batch: sites.txt, limits: {dept: 1}}", "did you mean depth"),
        ("{batch: sites.txt, network: {headers: {X-Key: '${PATH}'}}}", "not with batch"),
    ],
)
def test_a_job_that_cannot_be_sent_is_refused(job, problem, monkeypatch):
    monkeypatch.chdir(folder_with_list("example.org"))
    with pytest.raises(JobError, match=problem):
        Plan({"job": job})


def test_a_site_waits_for_the_node_that_holds_its_copy_and_a_paced_host_stays_in_one_job():
    held, first, other, second = (BatchSite(str(n), f"https://{host}.example/{n}") for n, host in enumerate("haba"))
    backlog = Backlog(16, keeps_hosts_together=True)
    backlog.add([(held, "north"), (first, ""), (other, ""), (second, "")])
    assert [backlog.take("south", 8) for _ in range(3)] == [[first, second], [other], []]
    backlog.release("north")
    assert backlog.take("south", 8) == [held]
