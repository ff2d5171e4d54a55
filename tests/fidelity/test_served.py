"""Modules and SVG sprites, which Chromium refuses on file://, work from any folder of a plain web server."""

import mimetypes
from urllib.parse import unquote

import pytest

from tests.fidelity.appearance import Case, assert_same_look, serve_cases
from tests.support import Reply, Site

MAIN = '<script type="module" src="~/main.js"></script>'
SHOW = "document.body.textContent = document.title = word"
MODULES = {
    "static-imports": Case(
        MAIN,
        "",
        files={
            "main.js": f"import'~/effect.js';import {{\n word\n}} from 'ORIGIN~/lib/all.js?v=9';{SHOW}",
            "effect.js": "window.ending = 'ed'",
            "lib/all.js?v=9": 'export*from"../word.js"',
            "word.js": "export const word = 'load' + ending",
        },
    ),
    "dynamic-import": Case(
        MAIN,
        "",
        files={
            "main.js": f"const {{word}} = await import('~/w.js?late');{SHOW}",
            "w.js?late": "export const word = 'loaded'",
        },
    ),
    "inline-module": Case(
        f'<script type="module">import word from "~/w.js?inline";{SHOW}</script>',
        "",
        files={"w.js?inline": "export default 'loaded'"},
    ),
    "import-map": Case(
        '<script type="importmap">{"imports": {"words": "ORIGIN~/vendor/words.js?v=1"}}</script>' + MAIN,
        "",
        files={
            "main.js": f"import word from 'words';{SHOW}",
            "vendor/words.js?v=1": "export {default} from './inner.js'",
            "vendor/inner.js": "export default 'loaded'",
        },
    ),
}
SPRITE = Case(
    '<svg width="30" height="30"><use xlink:href="~/sheet.svg?v=5#box"/></svg>',
    "",
    files={"sheet.svg?v=5": '<svg xmlns="http://www.w3.org/2000/svg"><rect id="box" width="20" height="20"/></svg>'},
)


def serve(site, other):
    serve_cases(site, MODULES | {"sprite": SPRITE})


@pytest.fixture(scope="module")
def published(origin, copy):
    """The address of the origin's folder on a static server."""

    def static_file(hit):
        file = copy.output / unquote(hit.path).removeprefix("/sub/folder/")
        if not (hit.path.startswith("/sub/folder/") and file.is_file()):
            return Reply(status=404)
        return Reply(file.read_bytes(), mimetypes.guess_type(file.name)[0])

    with Site() as server:
        server.fallback = static_file
        yield server.url(f"/sub/folder/{copy.file(origin.url()).parent.name}")


@pytest.mark.parametrize("name", MODULES)
def test_modules_run(published, browser, name):
    tab = browser.open(f"{published}/{name}/page.html")
    tab.wait_for_function("document.title == 'loaded'")
    assert [url for url in browser.requests if not url.startswith(published)] == []


def test_a_sprite_is_drawn(origin, published, chromium):
    assert_same_look(chromium, origin.url("/sprite/page.html"), f"{published}/sprite/page.html", served_from=published)
