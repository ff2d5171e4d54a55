"""The example jobs do what their comments say."""

import pytest

from tests.choosing.web import HOME, images, saved
from tests.support import ROOT, Reply, links, mirrorbot

JOBS = ROOT / "jobs"


@pytest.mark.parametrize(("name", "extension"), [("pictures", "svg"), ("pdfs", "pdf")])
def test_a_job_runs_unedited(name, extension):
    run = mirrorbot("run", JOBS / f"{name}.yaml", output=f"mirrors/{name}")
    assert run.status == 0, run.text
    assert {path.rpartition(".")[2] for path in run.saved} == {extension}


def test_pdfs(web):
    web["/reports/get?id=7"] = Reply(b"%PDF", "application/pdf")
    web["http://other.test/b.pdf"] = Reply(b"%PDF", "application/octet-stream")
    web["/reports/a.zip"] = Reply(b"PK", "application/zip")
    web.page("/reports/", links("older.html", "a.zip") + images("logo.png"))
    web.hub("/reports/older.html", "/reports/get?id=7", "http://other.test/b.pdf", "/reports/viewer.pdf")
    run = web.run(JOBS / "pdfs.yaml", f"{HOME}/reports/")
    assert [(name[-4:], (run.output / name).read_bytes()) for name in run.saved] == [(".pdf", b"%PDF")] * 2
    assert "/reports/logo.png" not in web.asked


def test_listing(web):
    web.page("/pub/", links("?C=N;O=D", "?sort=size", "../", "v1/", "SHA256SUMS"))
    web.page("/pub/v1/", links("?C=M&O=A", "/pub/", "a.tar.gz"))
    web["/pub/SHA256SUMS"] = Reply("sums", "text/plain")
    web["/pub/v1/a.tar.gz"] = Reply(b"archive", "application/gzip")
    run = web.run(JOBS / "listing.yaml", f"{HOME}/pub/")
    assert web.asked == ["/pub/", "/pub/SHA256SUMS", "/pub/v1/", "/pub/v1/a.tar.gz"]
    assert saved(run) == ["/pub/SHA256SUMS", "/pub/index.html", "/pub/v1/a.tar.gz", "/pub/v1/index.html"]


def test_wiki(web):
    articles = ["/wiki/Cloud", "/wiki/Category:Sky", "/wiki/Special_relativity"]
    clutter = ["Cloud?action=edit", "Cloud?oldid=7", "Special:Random", "Special%3ASearch", "Talk:Cloud", "User_talk:Me"]
    web.page("/wiki/Main_Page", links(*articles, *(f"./{name}" for name in clutter)) + images("./Special:File/a.png"))
    web.pages(*articles)
    web.image("/wiki/Special:File/a.png")
    web.run(JOBS / "wiki.yaml", f"{HOME}/wiki/Main_Page")
    assert web.asked == sorted(["/wiki/Main_Page", "/wiki/Special:File/a.png", *articles])
