import json
from base64 import b64encode

import pytest

from tests.many.scrapyd import Scrapyd
from tests.support import Reply, links, page, wait_until

PASSWORD = "only-on-the-node"


@pytest.fixture(scope="module")
def node():
    with Scrapyd({"SITE_PASSWORD": PASSWORD}, items_dir="items") as node:
        yield node.deploy()


def last_item(node, job):
    return json.loads((node.folder / f"items/mirrorbot/mirror/{job}.jl").read_text().splitlines()[-1])


def test_a_bundled_job_runs_from_the_egg_with_search_and_report(node, site):
    targets = [f"/{number}.html" for number in range(30)]
    site.page("/", links(*targets))
    for target in targets:  # enough to start the second process
        site.page(target, "<p>Cumulus clouds.</p>" * 1000 + links("/"))
    job = node.schedule(job="site", start=site.url("/"), output="bundled")
    log = node.log_when_finished(job)

    assert log.splitlines()[-1].endswith("Done. Open bundled/index.html"), log
    assert all((node.folder / "bundled/_mirrorbot" / name).is_file() for name in ("search.html", "report.html"))
    item = last_item(node, job)
    assert (item["outcome"], item["files"], item["output"]) == ("done", 31, str(node.folder / "bundled"))


def test_an_inline_job_reads_its_secret_from_the_node(node, site):
    def for_members(hit):
        if hit.headers["Authorization"] == "Basic " + b64encode(f"me:{PASSWORD}".encode()).decode():
            return page("members")
        return Reply("Who?", status=401, headers={"WWW-Authenticate": 'Basic realm="x"'})

    site["/"] = for_members
    login = {"host": site.host, "user": "me", "password": "${SITE_PASSWORD}"}
    job = node.schedule(job=json.dumps({"start": site.url("/"), "session": {"auth": [login]}}))
    log = node.log_when_finished(job)
    assert last_item(node, job)["outcome"] == "done", log
    assert PASSWORD not in log + (node.folder / "scrapyd.log").read_text()


def test_a_bad_job_is_told_in_the_log_and_in_an_item(node):
    job = node.schedule(job="{strat: example.org}")
    assert "did you mean start?" in node.log_when_finished(job).splitlines()[-1]
    assert last_item(node, job)["status"] == 2


def test_a_cancelled_job_resumes_and_tells_its_outcome_even_if_its_log_was_deleted(node, site):
    site.page("/", links("/slow"))
    site["/slow"] = Reply(page("late"), delay=60)
    job = node.schedule(start=site.url("/"), output="cancelled")
    wait_until(lambda: site.hits_for("/slow"), 60)
    node.log_path(job).unlink()
    node.call("cancel.json", job=job)
    assert "Interrupted. Run the job again" in node.log_when_finished(job).splitlines()[-1]

    site.forget()
    site.pages("/slow")
    job = node.schedule(start=site.url("/"), output="cancelled")
    node.log_when_finished(job)
    assert site.targets == ["/slow"] and last_item(node, job)["files"] == 2
