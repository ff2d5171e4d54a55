import pytest

from mirrorbot.links.charsets import decode
from mirrorbot.spiders import Document

URL = "https://example.org/"
MARKUP = "<!DOCTYPE html>\n<html><body><div id=ad>Ad</div><P>{}</P></body></html>"
PAGES = [("utf-8", "café"), ("iso-8859-1", "café"), ("shift_jis", "日本語"), ("utf-16", "café")]


def by_text(document):
    document.text = document.text.replace("<div id=ad>Ad</div>", "Ω")


def by_encoded_text(document):
    document.body = document.text.replace("<div id=ad>Ad</div>", "Ω").encode()


def by_selector(document):
    document.css("#ad").drop()
    document.css("p")[0].root.tail = "Ω"


@pytest.mark.parametrize("edit", [by_text, by_encoded_text, by_selector])
@pytest.mark.parametrize(("charset", "word"), PAGES)
def test_an_edit_keeps_the_text_right_in_any_charset(charset, word, edit):
    content_type = f"text/html; charset={charset}"
    document = Document(URL, content_type, MARKUP.format(word).encode(charset))
    edit(document)
    text = decode(document.body, content_type, URL)
    assert text.startswith("<!DOCTYPE html>") and word in text and "Ω" in text and "Ad" not in text


def test_a_page_that_is_only_looked_at_keeps_its_bytes():
    body = MARKUP.format("caf\xe9 \x81").encode("latin-1")
    document = Document(URL, "text/html; charset=utf-8", body)
    assert document.css("#ad::text").get() == "Ad"
    document.text = document.text
    assert document.body == body


def test_a_page_without_a_doctype_is_given_none():
    document = Document(URL, "text/html", b"<p>One<p id=ad>Two")
    document.css("#ad").drop()
    assert document.body == b"<html><body><p>One</p></body></html>"
