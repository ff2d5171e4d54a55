import random
import shutil
from urllib.parse import unquote

import pytest

from mirrorbot.outputs.search import build_index, building
from mirrorbot.outputs.search.excerpts import Finder
from mirrorbot.outputs.search.query import parse
from mirrorbot.outputs.search.ranking import Index
from tests.outputs.filling import HOST, filling
from tests.support import page

HOSTILE = "</script><img src=x onerror=\"document.title='run'\"> & <!--"
TEXTS = {
    "french": "Un café à Besançon, en Œuvre.",
    "decomposed": "Ein Mu\u0308sli auf der Straße.",
    "greek": "Ο ΟΔΥΣΣΕΥΣ και η Ёлка",
    "chinese": "我们的数据库需要每天备份。",
    "tokyo": "東京タワーとガラスのAPI設計",
    "kyoto": "京都の東にカラスがいる",
    "korean": "서울에서 만나요",
    "hindi": "हिन्दी भाषा",
    "rare": "𠮷野家 﨎",
    "code": "Set work_mem in C++, with the __proto__ constructor libraries.",
    "apart": "Work on a mem, in C.",
}
SYLLABLES = ["ba", "ko", "mi", "zu", "ré", "s", "雨", "雲"]


def babble(chance, words):
    return " ".join("".join(chance.choices(SYLLABLES, k=chance.randint(1, 3))) for _ in range(words))


@pytest.fixture(scope="module")
def root(tmp_path_factory):
    root, chance = tmp_path_factory.mktemp("search"), random.Random(1)
    with filling(root) as filler, pytest.MonkeyPatch.context() as patch:
        patch.setattr(building, "USUAL_SHARD_BYTES", 1000)
        patch.setattr(building, "PAGES_A_LIST", 100)
        filler.file("", page("Welcome"))
        for name, text in TEXTS.items():
            filler.file(f"{name}.html", page(text))
        body = f"<h2 id='a\"b %41'>Trap</h2>{HOSTILE.replace('<', '&lt;')}"
        filler.file("odd", page(body, title=HOSTILE), path=f"{HOST}/a #%41&'ü.html")
        for number in range(300):
            sections = "".join(f"<h2 id=s{at}>{babble(chance, 2)}</h2>{babble(chance, 70)}" for at in range(2))
            links = [f"{chance.randrange(30)}.html"]
            filler.file(f"{number}.html", page(f"{sections} everywhere", title=babble(chance, 2)), links=links)
        build_index(filler.mirror)
    return root


@pytest.fixture
def tab(browser, root):
    yield settled(browser.open(root / "_mirrorbot/search.html"))
    assert (browser.errors, browser.failed, browser.online_requests) == ([], [], [])


def settled(tab):
    tab.wait_for_selector("#results[aria-busy=false]", state="attached")
    return tab


def search(tab, query):
    """The addresses of the results, from the site's folder."""
    tab.fill("#query", query)
    addresses = settled(tab).eval_on_selector_all("#results a", "links => links.map(link => link.href)")
    return [unquote(address.partition(f"/{HOST}/")[2]) for address in addresses]


def test_spellings_scripts_and_prefixes_find_their_page_and_are_marked(tab, root):
    index = Index(root)
    for query, name, marks in [
        ("CAFE besanc", "french", ["café", "Besançon"]),
        ("oeuvre", "french", ["Œuvre"]),
        ("müsli strasse", "decomposed", ["Mu\u0308sli", "Straße"]),
        ("οδυσσεύς елка", "greek", ["ΟΔΥΣΣΕΥΣ", "Ёлка"]),
        ("数据库", "chinese", ["数据库"]),
        ("数据库备份", "chinese", ["数据库", "备份"]),
        ("库", "chinese", ["库"]),
        ("東京", "tokyo", ["東京"]),
        ("ｶﾞﾗｽ ａｐｉ", "tokyo", ["ガラス", "API"]),
        ("カラス", "kyoto", ["カラス"]),
        ("서울", "korean", ["서울"]),
        ("हिन्दी", "hindi", ["हिन्दी"]),
        ("𠮷野 﨎", "rare", ["𠮷野", "﨎"]),
        ("work_me", "code", ["work_mem"]),
        ("c++ library", "code", ["C++", "libraries"]),
        ("__proto__ constructor", "code", ["proto", "constructor"]),
    ]:
        assert search(tab, query) == [f"{name}.html"], query
        assert tab.locator("#results p mark").all_text_contents() == marks
        assert [index.page(number).path for number in index.rank(parse(query))] == [f"{HOST}/{name}.html"]
        assert [TEXTS[name][start:end] for start, end in Finder(parse(query)).spans(TEXTS[name])] == marks


def test_the_page_and_the_terminal_agree(tab, root):
    index, chance = Index(root), random.Random(2)
    for typed in ["b", "every", *(babble(chance, chance.randint(1, 3)) for _ in range(14))]:
        numbers, finder = index.rank(parse(typed)), Finder(parse(typed))
        pages = [index.page(number) for number in numbers[:10]]
        passages = [finder.best_passage(found) for found in pages]
        expected = [
            f"{found.path}#{best.anchor}".removesuffix("#") for found, best in zip(pages, passages, strict=True)
        ]
        assert [f"{HOST}/{address}" for address in search(tab, typed)] == expected, typed
        assert tab.inner_text("#status").startswith(f"{len(numbers)} page" if numbers else "No page")
        for shown, best in zip(tab.locator("#results p").all_text_contents(), passages, strict=True):
            assert shown.endswith(finder.excerpt(best.text)), typed


def test_hostile_text_stays_text_and_an_odd_name_opens(tab):
    assert search(tab, "trap") == ["a #%41&'ü.html#a\"b %41"]
    assert tab.text_content("#results a") == HOSTILE
    assert tab.text_content("#results p") == f"Trap · {HOSTILE}"
    assert search(tab, f"{HOSTILE} (nothing[\\") == []
    assert HOSTILE in tab.text_content("#status")
    assert (tab.locator("img").count(), tab.title()) == (0, f"Search {HOST}")
    search(tab, "trap")
    with tab.expect_navigation(url="**/a%20*"):
        tab.click("#results a")
    assert tab.text_content(":target") == "Trap"


def test_only_the_shards_that_a_query_needs_are_loaded(tab, browser, root):
    assert [url.rpartition("/")[2] for url in browser.requests] == ["search.html", "index.js"]
    assert search(tab, "welcome") == ["index.html"]
    assert len(browser.requests) <= 7
    assert len(list((root / "_mirrorbot/search").iterdir())) > 400


def test_the_keyboard_does_everything(tab):
    tab.keyboard.type("everywhere")
    links = settled(tab).locator("#results a")
    for key in ["ArrowDown"] * 11 + ["Enter"]:
        tab.keyboard.press(key)
    tab.wait_for_selector("#results li:nth-child(11) a:focus")
    assert links.count() == 20
    tab.keyboard.press("ArrowUp")
    tab.wait_for_selector("#results li:nth-child(10) a:focus")
    tab.keyboard.press("/")
    tab.keyboard.type("besancon")
    with tab.expect_navigation(url="**/french.html"):
        tab.keyboard.press("Enter")
    tab.go_back()
    assert settled(tab).input_value("#query") == "besancon"
    assert links.count() == 1


def test_a_narrow_window_needs_no_sideways_scrolling(tab):
    tab.set_viewport_size({"width": 320, "height": 600})
    search(tab, "trap")
    assert tab.evaluate("document.documentElement.scrollWidth") <= 320


def test_a_missing_index_is_reported(browser, root, tmp_path):
    shutil.copy(root / "_mirrorbot/search.html", tmp_path)
    assert "Cannot read search/index.js" in settled(browser.open(tmp_path / "search.html")).inner_text("#status")
