"""Pages whose copies must look exactly like their originals in Chromium."""

import contextlib
from dataclasses import dataclass, field

from tests.support import Reply, links, png
from tests.support.browser import Browser

TYPES = {"css": "text/css", "html": "text/html", "js": "text/javascript", "svg": "image/svg+xml"}
BOXES = "<style>b { display: inline-block; width: 16px; height: 16px }</style>"


@dataclass
class Case:
    """A page at /<name>/page.html. In its text and its files', `~` stands for /<name>, and ORIGIN for the site."""

    body: str
    pictures: str  # the PNG targets below /<name>/ that it refers to, separated by spaces
    head: str = ""
    files: dict = field(default_factory=dict)  # text by target below /<name>/; the extension gives the type


def serve_cases(site, cases):
    site.page("/", links(*(f"/{name}/page.html" for name in cases)))
    for name, case in cases.items():

        def filled(text, name=name):
            return text.replace("~", f"/{name}").replace("ORIGIN", site.url(""))

        site.page(f"/{name}/page.html", filled(case.body), BOXES + filled(case.head))
        site.image(*picture_targets(name, case))
        for target, text in case.files.items():
            extension = target.partition("?")[0].rpartition(".")[2]
            site[f"/{name}/{target}"] = Reply(filled(text), TYPES.get(extension, "application/json"))


def picture_targets(name, case):
    return [f"/{name}/{picture}" for picture in case.pictures.split()]


def missing_pictures(copy, name, case):
    saved = set(copy.tree().values())
    return [target for target in picture_targets(name, case) if png(target) not in saved]


def assert_same_look(chromium, original, copied, served_from=None):
    """The copy draws the same pixels as the original, with no request that fails or leaves the copy."""
    pictures = []
    for place in original, copied:
        with contextlib.closing(Browser(chromium, viewport={"width": 320, "height": 240})) as browser:
            tab = browser.open(place)
            tab.evaluate("document.fonts.ready")
            pictures.append(tab.screenshot())
            assert (browser.failed, browser.errors) == ([], []), place
    assert [url for url in browser.online_requests if not (served_from and url.startswith(served_from))] == []
    assert pictures[0] == pictures[1]
