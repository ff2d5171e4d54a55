import csv
import json

from tests.many.projects import OUTSIDE
from tests.support import ROOT, Reply, links, page, scrapy

EXAMPLES = ROOT / "docs/examples"


def run_example(name, site, *args, env=None, folder=None):
    arguments = ("-a", f"start={site.url('/')}", "-a", "output=out", *args)
    return scrapy("runspider", EXAMPLES / name, *arguments, env=OUTSIDE | (env or {}), folder=folder)


def test_the_guide_shows_the_examples_as_they_are():
    guide = (ROOT / "docs/subclassing.md").read_text()
    for name in ("catalogue.py", "intranet.py"):
        assert (EXAMPLES / name).read_text().split('"""\n\n', 1)[1] in guide


def test_the_catalogue_is_scraped_while_it_is_mirrored_and_again_when_unchanged(site):
    product = '<div class="product"><h2>{}</h2><p class="price">{}</p><a href="/add">Add to basket</a></div>'
    site.page("/", product.format("Thé", 3) + '<button data-next-page="/2">More</button>')
    site.page("/2", product.format("Café", 4))
    folder = None
    for status in (200, 304):
        site.forget()
        run = run_example("catalogue.py", site, "-a", "currency=EUR", "-O", "products.csv", folder=folder)
        folder = run.folder
        assert run.status == 0 and "Warning" not in run.text, run.text
        with (folder / "products.csv").open(encoding="utf-8") as file:
            rows = {(row["name"], row["price"], row["currency"]) for row in csv.DictReader(file)}
        assert rows == {("Thé", "3", "EUR"), ("Café", "4", "EUR")}
        assert site.targets == ["/", "/2"] and site.hits_for("/2")[0].status == status


def test_the_intranet_is_logged_in_to_again_and_loses_its_banner(site):
    sessions = []

    def log_in(hit):
        if json.loads(hit.body) != {"user": "me", "password": "sesame"}:
            return Reply("No", status=403)
        sessions.append(f"s={len(sessions)}")
        return Reply("{}", "application/json", headers={"Set-Cookie": f"{sessions[-1]}; Path=/"})

    def for_members(hit):
        is_expired = hit.headers["Cookie"] == "s=0" and site.hits_for("/news")
        if is_expired or hit.headers["Cookie"] not in sessions:
            return Reply("Log in", status=401)
        return page('<div id="cookie-banner">We use cookies</div><p>Nouveautés</p>' + links("/news"))

    site.routes |= {"/api/session": log_in, "/": for_members, "/news": for_members}
    run = run_example("intranet.py", site, "-a", "user=me", env={"INTRANET_PASSWORD": "sesame"})
    assert run.status == 0, run.text
    assert len(sessions) == 2
    news = run.file(site.url("/news.html")).read_text("utf-8")
    assert news.lower().startswith("<!doctype html>") and "Nouveautés" in news and "cookie" not in news

    refused = run_example("intranet.py", site, env={"INTRANET_PASSWORD": "wrong"})
    assert refused.status == 1 and "refused the login of archivist" in refused.text.splitlines()[-1]
