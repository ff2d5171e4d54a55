import random

import pytest

from mirrorbot.outputs.search.extraction import LONGEST_PASSAGE, MOST_CHARACTERS, read_html, read_text
from mirrorbot.outputs.search.words import words_in

STORY = "A story of some length, which outweighs the rest."


def text_of(markup, **options):
    return " ".join(passage.text for passage in read_html(markup, **options).passages)


@pytest.mark.parametrize(
    "surrounding",
    [
        "<nav>Home</nav>",
        "<div role=navigation>Home</div>",
        "<footer>Copyright</footer>",
        "<header><a href=/>Home</a></header>",
        "<ul class='MainMenu'><li><a href=/>Home</a></ul>",
        "<div id=topnav><a href=/>Home</a></div>",
        "<script>code()</script><style>p {}</style><!-- note --><template>later</template>",
    ],
)
def test_what_surrounds_every_page_is_left_out(surrounding):
    assert text_of(f"<body>{surrounding}<p>{STORY}</p>") == STORY


@pytest.mark.parametrize(
    "markup",
    [
        "<div class=menu>Onion soup, kept hot</div>",
        "<div class='in-stock protocol'><a href=a>kept</a></div>",
        "<article><footer>kept</footer></article>",
        "<div hidden>kept for a tab</div>",
        "<button>kept</button>",
        "<img alt=kept>",
        "<table><caption>kept</caption><tr><td>Cell</table>",
        "<center>kept</center><center>apart</center>",
        "<pre>kept<br>apart</pre>",
        "<main>Short.</main><div>kept</div>",
    ],
)
def test_content_that_only_resembles_navigation_is_kept(markup):
    assert "kept" in text_of(f"{markup}<p>{STORY}</p>").replace(",", " ").split()


def test_the_main_element_is_preferred():
    assert text_of(f"<div>Advert</div><main>{STORY}</main>") == STORY


def test_a_missing_end_tag_does_not_hide_the_page():
    assert STORY in text_of(f"<nav><a href=/>Up</a><p>{STORY}")


def test_blocks_part_words_and_inline_elements_do_not():
    markup = (
        "<ol><li>one<li>t<b>w</b>o</ol><table><tr><td>three<td>four</table>five<br>s<wbr>ix <ruby>漢<rt>kan</ruby>字"
    )
    assert text_of(markup) == "one two three four five six 漢字"


def test_empty_elements_of_xhtml_swallow_nothing():
    assert text_of('<html><head><title/><script src="a.js"/></head><body>Seen</body></html>', is_xml=True) == "Seen"


@pytest.mark.parametrize(
    ("markup", "anchor", "heading"),
    [
        ("<h2 id=a>Rain<a class=headerlink href=#a>¶</a></h2>", "a", "Rain"),
        ("<h2><a name=a></a>Rain</h2>", "a", "Rain"),
        ("<a id=a></a>\n<h2>Rain</h2>", "a", "Rain"),
        ("<section id=a><div><h2>Rain</h2></div>", "a", "Rain"),
        ("<div id=far>Earlier.<h2>Rain</h2>", "", "Rain"),
        ("<a name=a></a>", "a", ""),
        ("<dl><dt id=sky.Cloud.burst>burst(<i>now</i>)<dd>", "sky.Cloud.burst", "sky.Cloud.burst"),
        ("<dl><dt id=GUC-MEM>work_mem (integer)<dd>", "GUC-MEM", "work_mem"),
    ],
)
def test_a_passage_knows_its_anchor_and_heading(markup, anchor, heading):
    last = read_html(f"<p>Opening.</p>{markup}<p>The end.").passages[-1]
    assert (last.anchor, last.heading) == (anchor, heading)
    assert last.text.endswith("The end.")


def test_the_first_heading_stands_in_for_a_title():
    assert read_html("<svg><title>Icon</title></svg><h1>Rain\n gauge</h1>").title == "Rain gauge"


@pytest.mark.parametrize("text", ["word " * 2000, "One sentence. " * 500, "雨" * 5000])
def test_long_text_is_cut_into_passages_and_none_is_lost(text):
    passages = read_text(text).passages
    assert max(len(passage.text) for passage in passages) <= LONGEST_PASSAGE + 1
    assert words_of(" ".join(passage.text for passage in passages)) == words_of(text)


def test_tag_soup_loses_no_word():
    chance = random.Random(1)
    names = ["h1", "h2", "a", "dt", "dl", "table", "tr", "td", "ol", "li", "p", "button", "b", "pre", "div", "caption"]
    for _ in range(500):
        forms = ["<{}>", "</{}>", "<{} id=a.b name=c>"]
        pieces = (f"{chance.choice(forms).format(chance.choice(names))} w{number} " for number in range(30))
        passages = read_html("".join(pieces)).passages
        read = words_of(" ".join(f"{passage.heading} {passage.text}" for passage in passages))
        assert set(read) >= {f"w{number}" for number in range(30)}


def test_text_past_the_limit_is_not_read():
    assert "late" not in read_text("x" * MOST_CHARACTERS + " late").passages[-1].text


def words_of(text):
    return [word.text for word in words_in(text)]
