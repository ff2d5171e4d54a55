import random
import shutil

import pytest

from mirrorbot.cli import main
from mirrorbot.outputs.search import build_index, building
from mirrorbot.outputs.search.query import parse
from mirrorbot.outputs.search.ranking import Index
from mirrorbot.store import staging
from tests.outputs.filling import HOST, filling
from tests.support import page

PAGES = {f"{name}.html": page(f"All about {name} and fruit.", title=name) for name in ("apple", "pear", "plum", "fig")}


def indexed(root, pages):
    with filling(root) as filler:
        for name, body in pages.items():
            filler.file(name, body, links=list(PAGES)[:2])
        build_index(filler.mirror)
    return root


def found(root, query):
    index = Index(root)
    return [index.page(number).path.removeprefix(f"{HOST}/") for number in index.rank(parse(query))]


def outputs(root):
    folder = root / "_mirrorbot"
    return {path.relative_to(folder): path.read_bytes() for path in folder.rglob("*") if path.is_file()}


def test_titles_outrank_headings_which_outrank_text_and_lists_of_links(tmp_path):
    filler = "Other words. " * 20
    pages = {
        "a.html": page("<a href=x>hail</a> <a href=y>Other words</a>"),
        "b.html": page(f"{filler} hail"),
        "c.html": page(f"<h2>Hail</h2>{filler}"),
        "d.html": page(filler, title="Hail | Weather"),
    }
    assert found(indexed(tmp_path, pages), "hail") == ["d.html", "c.html", "b.html", "a.html"]


def test_words_that_are_written_as_one_name_rank_first(tmp_path):
    pages = {"a.html": page("join a path on any os"), "b.html": page("call os.path.join on any day")}
    assert found(indexed(tmp_path, pages), "os path join") == ["b.html", "a.html"]


def test_the_page_that_others_link_to_wins_a_tie(tmp_path):
    with filling(tmp_path) as filler:
        filler.redirect("old", "b.html")
        for name in "abc":
            filler.file(f"{name}.html", page(f"sleet {name}"), links=["old"])
        build_index(filler.mirror)
    assert found(tmp_path, "sleet") == ["b.html", "a.html", "c.html"]


def test_text_files_and_other_charsets_are_read_and_copies_are_listed_once(tmp_path):
    with filling(tmp_path) as filler:
        filler.file("notes.txt", "drizzle <b>", "text/plain")
        filler.file("latin.html", "drizzle à Orléans".encode("cp1252"), "text/html; charset=iso-8859-1")
        filler.file("latin-again.html", "drizzle à Orléans".encode("cp1252"), "text/html; charset=iso-8859-1")
        filler.file("program", b"drizzle\0\0", "text/plain")
        filler.file("style.css", "/* drizzle */", "text/css")
        filler.file("removed.txt", "drizzle, removed by hand", "text/plain")
        (tmp_path / HOST / "removed.txt").unlink()
        build_index(filler.mirror)
    assert sorted(found(tmp_path, "drizzle")) == ["latin.html", "notes.txt"]
    assert found(tmp_path, "orleans") == ["latin.html"]


def test_the_order_of_the_crawl_changes_no_byte(tmp_path):
    shuffled = dict(random.Random(1).sample(list(PAGES.items()), len(PAGES)))
    assert list(shuffled) != list(PAGES)
    assert outputs(indexed(tmp_path / "a", PAGES)) == outputs(indexed(tmp_path / "b", shuffled))


def test_an_update_reads_only_what_changed_and_ends_as_a_fresh_index_would(tmp_path, monkeypatch):
    changes = {"pear.html": page("Now perry."), "quince.html": page("A new fruit.")}
    kept = {name: body for name, body in PAGES.items() if name != "fig.html"}
    fresh, root = indexed(tmp_path / "fresh", kept | changes), indexed(tmp_path / "updated", PAGES)
    with filling(root) as filler:
        filler.delete("fig.html")
    read, read_html = [], building.read_html
    monkeypatch.setattr(building, "read_html", lambda text, **how: read.append(text) or read_html(text, **how))
    indexed(root, changes)
    assert read == list(changes.values())
    assert (found(root, "fig"), found(root, "perry")) == ([], ["pear.html"])
    assert outputs(root) == outputs(fresh)


def test_an_update_that_stops_at_any_write_leaves_a_whole_index_and_is_finished_later(tmp_path, monkeypatch):
    changes = {"pear.html": page("Now perry, a fruit drink."), "date.html": page("A new fruit.")}
    expected, move = outputs(indexed(tmp_path / "fresh", PAGES | changes)), staging._move
    for writes in range(5):
        root, allowance = indexed(tmp_path / str(writes), PAGES), [move] * writes
        with monkeypatch.context() as patch:
            patch.setattr(staging, "_move", lambda *paths, allowance=allowance: allowance.pop()(*paths))
            with pytest.raises(IndexError):
                indexed(root, changes)
        assert sorted(found(root, "fruit")) == sorted(PAGES)
        assert outputs(indexed(root, changes)) == expected


@pytest.mark.parametrize(
    "damage",
    [
        lambda root: shutil.rmtree(root / "_mirrorbot"),
        lambda root: min((root / "_mirrorbot/search").iterdir()).unlink(),
        lambda root: (root / "_mirrorbot/search/index.js").write_text("shard("),
        lambda root: (root / building.STATE).unlink(),
        lambda root: (root / building.STATE).write_text("not a database" * 100),
    ],
)
def test_lost_or_damaged_files_are_made_again(tmp_path, damage):
    more = {"date.html": page("A new fruit.")}
    root = indexed(tmp_path / "damaged", PAGES)
    damage(root)
    assert outputs(indexed(root, more)) == outputs(indexed(tmp_path / "fresh", PAGES | more))


def test_an_empty_mirror_has_an_empty_index(tmp_path):
    assert found(indexed(tmp_path, {}), "any thing") == []


def test_the_command_lists_pages_without_the_catalog_and_passes_on_no_escapes(tmp_path, capsys):
    indexed(tmp_path, PAGES | {"x.html": page("<h2 id=s>Stones</h2>A \x1b[2Jdamson fruit.", title="\x1b]0;Odd\x07")})
    shutil.rmtree(tmp_path / ".mirrorbot")
    assert main(["search", str(tmp_path), "fruit", "stone"]) == 0
    assert capsys.readouterr().out.splitlines() == [
        "1. \ufffd]0;Odd\ufffd › Stones",
        f"   {tmp_path / HOST / 'x.html'}#s",
        "   A \ufffd[2Jdamson fruit.",
        "",
        "1 page found.",
    ]
    assert main(["search", str(tmp_path), "fruit", "-n", "2"]) == 0
    assert capsys.readouterr().out.endswith("5 pages found; the first 2 shown.\n")


@pytest.mark.parametrize(
    ("folder", "words", "message"),
    [
        ("site", "durian", "No page has “durian”."),
        ("site", '"*', "no word to look for"),
        ("nowhere", "fruit", "There is no folder"),
        (f"site/{HOST}", "fruit", "has no search index"),
        ("", "fruit", "Search one, such as"),
    ],
)
def test_the_command_says_why_it_has_nothing_to_list(tmp_path, capsys, folder, words, message):
    indexed(tmp_path / "site", PAGES)
    assert main(["search", str(tmp_path / folder), words]) == 1
    assert message in "".join(capsys.readouterr())
