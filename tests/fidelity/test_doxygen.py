"""A manual in Doxygen's layout keeps the files whose names its scripts put together."""

import pytest

from tests.support import Reply, crawl, page

TREE = """/* a licence */
var NAVTREE =
[
  [ "Home", "index.html", [
    [ "Say \\"hi\\"", "hi.html#top", null ],
    [ "Elsewhere", "^https://example.org/", null ],
    [ "Group", null, "groups" ],
    [ "Classes", "index.html", "d1/d2f/classes" ]
  ] ]
];

var NAVTREEINDEX =
[
"hi.html",
"index.html"
];
"""
CLASSES = 'var classes =\n[\n    [ "Pump", "d3/d00/pump.html", "d3/d00/pump" ]\n];'
SEARCH = """var indexSectionsWithContent =
{
  0: "abcdefghijk",
  1: "p"
};

var indexSectionNames =
{
  0: "all",
  1: "classes"
};
"""
PAGES = ["hi.html", "d3/d00/pump.html", "search/classes_0.html", "search/nomatches.html"]
PLAIN_SCRIPTS = ["groups", "d3/d00/pump", "navtreeindex0", "navtreeindex1", "search/all_a", "search/classes_0"]


@pytest.mark.parametrize("line_end", ["\n", "\r\n"])
def test_the_tree_and_the_search_box_have_their_files(site, line_end):
    scripts = dict.fromkeys(PLAIN_SCRIPTS, "var data = [];")
    scripts |= {"navtreedata": TREE, "d1/d2f/classes": CLASSES, "search/searchdata": SEARCH}
    scripts = {f"{name}.js": text.replace("\n", line_end).encode() for name, text in scripts.items()}
    site["/api/"] = page('<script src="navtreedata.js"></script><script src="search/searchdata.js"></script>')
    for name, text in scripts.items():
        site[f"/api/{name}"] = Reply(text, "text/javascript")
    for name in PAGES:
        site[f"/api/{name}"] = page(name)
    run = crawl({"start": site.url("/api/")})
    assert run.status == 0 and "broken" not in run.text
    assert sorted(run.names(site)) == sorted(f"api/{name}" for name in ["index.html", *PAGES, *scripts])
    assert {name: run.file(site.url(f"/api/{name}")).read_bytes() for name in scripts} == scripts
