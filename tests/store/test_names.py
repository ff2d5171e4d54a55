"""Properties of file names, for any URLs in any order."""

import re
import unicodedata
from pathlib import Path, PurePosixPath, PureWindowsPath
from urllib.parse import quote

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from mirrorbot.links import Syntax, join
from mirrorbot.store.database import open_for_writing
from mirrorbot.store.names import Names
from mirrorbot.store.naming import Naming, Resource, safe_path

seeded = settings(derandomize=True, database=None, deadline=None, max_examples=150)

AWKWARD = [
    *("", "a", "A", "a.html", "A.HTML", "index.html", "index", "a.", "a ", " a", "...", "%2e%2e%2f", "%5c..", "%00"),
    *("con", "NUL.txt", "com1 .a", "c:", "a*", "%E9", "é", "É", "e\u0301", "ß", "SS", "ſ", "K", "\u212a", "a\u200c"),
    *(".mirrorbot", "_mirrorbot", "_MirrorBot", "_long", ".git", "x" * 300, "ж" * 150, "y" * 100),
]
TYPES = [("text/html", Syntax.HTML), ("text/css", Syntax.CSS), ("image/png", None), ("text/plain", None), ("", None)]
segments = st.sampled_from(AWKWARD) | st.text(max_size=6).map(lambda text: quote(text, safe=""))


@st.composite
def resources(draw):
    host = draw(
        st.sampled_from(["site.test", "site.test:81", "site.test_81", "site.test.", "[::1]", "con", "_mirrorbot"])
    )
    path = "/".join(draw(st.lists(segments, min_size=1, max_size=5)))
    query = draw(st.sampled_from(["", "", "", "?", "?a=1", "?A=1", "?../../a"]))
    url = join(f"{draw(st.sampled_from(['http', 'https']))}://{host}/", f"./{path}{query}")
    return Resource(url, *draw(st.sampled_from(TYPES)), variant=draw(st.sampled_from(["", "", "", "a page"])))


sites = st.lists(resources(), min_size=2, max_size=25, unique_by=lambda resource: (resource.url, resource.variant))
namings = st.builds(Naming, root_hosts=st.sampled_from([frozenset(), frozenset({"site.test"})]))


def new_names(root=Path("no such folder")):
    return Names(open_for_writing(None), root)


def reserve_all(names, naming, numbered):
    return {id: names.reserve(naming.default_path(each), id, each.url + each.variant) for id, each in numbered}


def as_macos_sees(path):
    return unicodedata.normalize("NFD", str(path)).casefold()


def assert_portable(path):
    assert not PureWindowsPath(path).anchor and len(path.encode()) < 900
    assert as_macos_sees(path.split("/")[0]) not in (".mirrorbot", "_mirrorbot")
    for name in path.split("/"):
        assert name not in ("", ".", "..") and len(name.encode()) <= 255
        assert not re.search(r'[\x00-\x1f<>:"\\|?*]|[ .]$|^(aux|con|nul|prn|com\d|lpt\d) *($|\.)', name, re.IGNORECASE)


@seeded
@given(sites, namings)
def test_distinct_urls_get_distinct_portable_files_inside_the_output(site, naming):
    paths = list(reserve_all(new_names(), naming, enumerate(site, 1)).values())
    for path in paths:
        assert_portable(path)
    everything = [*paths, *{folder for path in paths for folder in PurePosixPath(path).parents}]
    assert len(set(map(as_macos_sees, everything))) == len(everything)
    assert len({str(path).upper() for path in everything}) == len(everything)


@seeded
@given(st.text(max_size=400) | st.lists(segments).map("/".join))
def test_any_path_that_a_subclass_chooses_is_made_safe(chosen):
    assert_portable(new_names().reserve(safe_path(chosen), 1, "seed"))


@seeded
@given(sites, namings, st.randoms())
def test_settled_names_do_not_depend_on_the_order_of_arrival(site, naming, chance):
    def settled(arrivals):
        names = new_names()
        paths = reserve_all(names, naming, arrivals)
        contested = sorted(names.release_contested())
        return paths | reserve_all(names, naming, ((id, site[id - 1]) for id in contested))

    arrivals = list(enumerate(site, 1))
    assert settled(arrivals) == settled(chance.sample(arrivals, len(arrivals)))


@seeded
@given(sites, namings)
def test_names_of_an_earlier_pass_stay_whatever_comes_later(site, naming):
    names, numbered = new_names(), list(enumerate(site, 1))
    earlier = reserve_all(names, naming, numbered[::2])
    names.make_lasting()
    reserve_all(names, naming, numbered[1::2])
    assert not names.release_contested().keys() & earlier.keys()
    assert reserve_all(names, naming, numbered[::2]) == earlier


@pytest.mark.parametrize("obstacle", ["file", "link"])
def test_what_the_user_has_there_is_stepped_around(tmp_path, obstacle):
    mine = tmp_path / "mine"
    mine.write_text("Mine") if obstacle == "file" else mine.symlink_to(tmp_path.parent)
    for wanted in ("mine", "mine/a.html"):
        assert new_names(tmp_path).reserve(wanted, 1, "seed").startswith("mine-")
    assert not new_names(tmp_path).reserve_generated("mine", b"Made up")
