"""The scanners agree with independent parsers on seeded jumbles of troublesome pieces."""

import random
import re
from itertools import count

import pytest
import tinycss2
import turbohtml

from mirrorbot.links import Style, Syntax, join
from tests.links.documents import ORIGIN, URL, found, localized, place_of

ROUNDS = 1500
# In a piece, ~ becomes a URL of its own. Left out are a stray </a> inside SVG, which takes a tree to judge, and a
# backslash before a line break in a bare url(), which tinycss2 accepts though the standard does not.
HTML = [
    *('<a href="~">', "<a href=~>", "<A class='x' HREF='~#f'>", '<a href="~?a&amp;b&copy=1" href="~">', "</p>"),
    *('<img src="~">', "<img/src=~ ", '<img alt=">" src = "~"/>', '<a title="', ' href="~"', " src=~ ", "<img "),
    *("<!--", "-->", "--!>", "<!-->", "<!", "<?", "</", "<![CDATA[", "]]>", "<", ">", '"', "'", "=", "/", " ", "\n"),
    *("<script>", "</script>", "</SCRIPT ", "<script ", "<style>", "</style>", "<textarea>", "</textarea>"),
    *("<title>", "</title>", "<title/>", "<xmp>", "</xmp>", "<iframe>", "</iframe>", "<p>", "<br>", "é", "&"),
    *("<svg>", "</svg>", "<svg/>", "<math>", "</math>", ' onclick="f()"', "<p onload=f ", '<a href="javascript:f()">'),
]
CSS = [
    *("url(~)", "url( '~' )", 'URL("~")', "u\\72l(~)", "url(~\\))", "url(~\\20 x)", "url(", "xurl(~)", "#url(~)"),
    *("'~'", '"~"', "image-set(", "image-set('~' 1x,", "type(", "var(", "(", ")", ")", "/*", "*/", "'", '"', "\\x"),
    *("'~\\\nx'", "\\'", "\n", " ", ",", ":", "é", "1", "-", "@", "~"),
]


def jumbles(pieces, seed):
    chance, numbers = random.Random(seed), count()
    for _ in range(ROUNDS):
        text = "".join(chance.choices(pieces, k=chance.randint(1, 14)))
        yield re.sub("~", lambda _: f"/u{next(numbers)}", text)


def resolved(references, base=URL):
    urls = (join(base, text) for text in references if text.strip().partition("#")[0])
    return {url.partition("#")[0].removeprefix(ORIGIN) for url in urls if url}


def html_references(markup):
    tree = turbohtml.parse(markup)
    wanted = (("a", "href"), ("img", "src"), ("script", "src"), ("script", "href"), ("iframe", "src"))
    return [node.attrs[name] or "" for tag, name in wanted for node in tree.select(tag) if name in node.attrs]


def css_references(nodes, strings_count=False):
    for node in nodes:
        if node.type == "url" or (node.type == "string" and strings_count):
            yield node.value
        elif node.type == "function":
            yield from css_references(node.arguments, node.lower_name in ("url", "image-set"))
        elif node.type == "() block":
            yield from css_references(node.content)


@pytest.mark.parametrize("seed", range(3))
def test_html_references_are_those_of_turbohtml(seed):
    for markup in jumbles(HTML, seed):
        assert set(found(markup)) == resolved(html_references(markup)), markup


def test_localized_html_has_the_same_text_and_leads_to_the_places():
    for markup in jumbles(HTML, "localize"):
        copy = localized(markup)
        places = {f"/{place_of(url if url[0] != '/' else ORIGIN + url)}" for url in found(markup)}
        assert resolved(html_references(copy), f"{ORIGIN}/site.test/dir/page.html") == places, markup
        assert turbohtml.parse(copy).text == turbohtml.parse(markup).text, markup


def test_no_script_is_left_after_removal():
    for markup in jumbles(HTML, "remove"):
        for node in turbohtml.parse(localized(markup, style=Style(remove_scripts=True))).select("*"):
            assert node.tag != "script" and not {"onclick", "onload"} & set(node.attrs), markup
            assert node.tag != "a" or not (node.attrs.get("href") or "").startswith("javascript:"), markup


@pytest.mark.parametrize("seed", range(3))
def test_css_references_are_those_of_tinycss2(seed):
    for css in jumbles(CSS, seed):
        assert set(found(css, Syntax.CSS)) == resolved(css_references(tinycss2.parse_component_value_list(css))), css
