"""`mirrorbot why`, on one mirror that has every sort of verdict."""

import shutil

import pytest

from mirrorbot.cli import main
from tests.choosing.web import HOME, Web, images
from tests.support import Reply, links, page, redirect

DOCS = f"{HOME}/docs/"


@pytest.fixture(scope="module")
def output():
    with Web() as web:
        web.robots("User-agent: *\nDisallow: /docs/private/\n")
        web["/docs/old"], web["/docs/away"] = redirect("guide/"), redirect("/blog/")
        web["/docs/film"] = Reply(b"film", "video/mp4")
        web.image("/logo.png")
        targets = ["old", "away", "film", "private/", "missing", "menu", "now.cgi", "caf%C3%A9.html?id=1&utm_source=x"]
        web.page("/docs/", links("faq/", *targets))
        web["/docs/faq/"] = web["/docs/faq/index.html"] = page(links("index.html"))
        web.page("/docs/guide/", links("big.zip", "second.html", "../now.cgi") + images("/logo.png"))
        web.page("/docs/guide/second.html", links("third.html"))
        web.pages("/docs/menu", "/docs/now.cgi", f"/docs/{targets[-1]}")
        rules = {
            "follow": [{"deny": "*.zip"}],
            "download": [{"deny": {"type": "video/*"}}],
            "save": [{"deny": "*/menu"}],
        }
        return web.copy("/docs/", rules=rules, limits={"depth": 2}, scope={"revisit": "*.cgi"}).output


@pytest.fixture
def why(output, capsys):
    def ask(url, folder=output):
        assert main(["why", str(folder), url]) == 0
        return capsys.readouterr().out

    return ask


def test_the_verdict_the_rule_and_the_way(why):
    assert why(f"{DOCS}guide/big.zip").splitlines() == [
        f"{DOCS}guide/big.zip",
        "  verdict:  skipped, never requested",
        "  reason:   rules.follow: denied by rule 1 (deny: *.zip)",
        f"  path:     start    {DOCS}",
        f"            click    {DOCS}old",
        f"            redirect {DOCS}guide/",
        f"            click    {DOCS}guide/big.zip",
        "  depth:    2",
    ]


@pytest.mark.parametrize(
    ("url", "expected"),
    [
        ("/logo.png", ["saved", "logo.png (", "image/png", f"loads    {HOME}/logo.png"]),
        ("old", ["redirected", "saved", "index.html ("]),
        ("away", ["redirected", f"{HOME}/blog/", "scope.within: outside the start folder"]),
        ("faq/index.html", ["the same page as another URL", "index.html ("]),
        ("film", ["skipped", "rules.download", "video/*"]),
        ("menu", ["skipped", "rules.save"]),
        ("private/", ["skipped", "robots.txt"]),
        ("missing", ["broken", "404"]),
        ("guide/third.html", ["limits.depth", "depth:    3"]),
        ("guide/secnod.html", ["never met", f"similar:  {DOCS}guide/second.html", "limits.depth"]),
        ("private/plans.html", ["never met", f"its folder {DOCS}private/", "robots.txt"]),
        ("http://other.test/", ["never met", f"a copy of {DOCS}"]),
    ],
)
def test_verdicts(why, url, expected):
    answer = why(url)
    assert [part for part in expected if part not in answer] == [], answer


def test_a_revisited_url_has_an_answer_for_each_page(why):
    assert why("now.cgi").count("verdict:  saved") == 2


def test_a_url_however_it_is_typed(why, output):
    file = output / "site.test" / "docs" / "guide" / "index.html"
    spellings = ["site.test/docs/guide", "https://WWW.site.test/docs/guide/index.html#top", "/docs/guide", " <guide/> "]
    spellings += ["site.test/docs/guide/index.html", str(file), file.as_uri(), "http://me:pw@site.test:80/docs/guide/"]
    assert {why(spelling) for spelling in spellings} == {why(f"{DOCS}guide/")}
    assert "saved" in why("café.html?id=1&fbclid=2")


def test_the_output_of_a_batch(why, output, tmp_path):
    shutil.copytree(output, tmp_path / "first")
    assert str(tmp_path / "first" / "site.test" / "logo.png") in why(f"{HOME}/logo.png", tmp_path)


def test_what_is_no_url(output, capsys):
    assert main(["why", str(output), "ftp://site.test/"]) == 1
    assert "expected a URL" in capsys.readouterr().err
