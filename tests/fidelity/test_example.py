"""The template job works unedited, with no network."""

import pytest

from mirrorbot.example import EXAMPLE_URL
from tests.support import ROOT, closed_port, scrapy
from tests.support.browser import broken_images, style
from tests.support.mirror import local_file, parse, title

COMMAND = ("crawl", "mirror", "-a", f"job={ROOT / 'jobs' / 'site.yaml'}")


@pytest.fixture(scope="module")
def example():
    run = scrapy(*COMMAND, output="mirrors/site")
    assert run.status == 0, run.text
    return run


def test_all_its_pages_are_saved(example):
    titles = [title(example.output / name).partition(" · ")[0] for name in example.saved if name.endswith(".html")]
    assert sorted(titles) == [
        "A field guide to clouds",
        "About this site",
        "Cirrus",
        "Cumulonimbus",
        "Cumulus",
        "High clouds",
        "Low clouds",
        "Middle clouds",
        "Stratus",
        "Which cloud is it?",
    ]


def test_only_the_dead_and_the_disallowed_link_stay_online(example):
    online = set()
    for file in (example.output / name for name in example.saved if name.endswith(".html")):
        for address in parse(file).xpath("//@href | //@src | //@srcset").getall():
            if address.startswith("http"):
                online.add(address)
            else:
                local_file(file, address)
    assert online == {f"{EXAMPLE_URL}clouds/fog", f"{EXAMPLE_URL}drafts/"}


def test_the_summary_names_what_was_left_out_and_the_file_to_open(example):
    assert "robots.txt" in example.text
    assert "404" in example.text
    assert "mirrors/site/index.html" in example.text.replace("\\", "/")


def test_it_can_be_browsed_from_disk(example, browser):
    tab = browser.open(example.output / "index.html")
    tab.get_by_role("link", name="Bright heaps").click()
    tab.get_by_role("link", name="thundercloud").click()
    tab.wait_for_url("**/cumulonimbus*")
    assert style(tab, "body", "background-color") == "rgb(251, 250, 246)"
    assert broken_images(tab) == browser.online_requests == browser.failed == []


def test_a_run_behind_a_proxy_gives_the_same_files(example):
    run = scrapy(*COMMAND, output="mirrors/site", env={"http_proxy": f"http://127.0.0.1:{closed_port()}"})
    assert run.status == 0, run.text
    assert run.saved == example.saved


def test_editing_the_start_replaces_the_example(site, tmp_path):
    site.pages("/")
    scrapy(*COMMAND, folder=tmp_path)
    run = scrapy(*COMMAND, "-a", f"start={site.url()}", folder=tmp_path, output="mirrors/site")
    assert run.status == 0, run.text
    assert run.saved == [f"{site.host.replace(':', '_')}/index.html"]
