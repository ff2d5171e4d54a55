"""What a visitor reads: the text of links, and whether a page says anything without its scripts."""

import html
import re
from collections.abc import Iterable
from functools import lru_cache

from mirrorbot.links.charsets import Source, characters
from mirrorbot.links.markup import Anchor, Markup
from mirrorbot.links.tags import Tag

LONGEST_TEXT = 200
_REACH = 4000  # characters of markup that are read for the text of a link
_LINK_END = re.compile(r"</?a[\s/>]", re.IGNORECASE)
_UNSEEN = re.compile(r"<!--.*?(?:-->|\Z)|<(script|style|title)\b.*?(?:</\1|\Z)[^>]*>?", re.IGNORECASE | re.DOTALL)
_BREAK = re.compile(r"</?(?:br|p|div|li|h[1-6]|td|tr)\b", re.IGNORECASE)
_TAG = re.compile(r"""<[/!?a-zA-Z](?>[^>=]++|=\s*+(?:"[^"]*+"?|'[^']*+'?)?)*+>?""")
_IMAGE = re.compile(r"<img[\s/][^<>]*+>", re.IGNORECASE)
_MOUNT = re.compile(r"""id=["']?(?:root|app|__next|__nuxt|___gatsby)\b[^<>]{0,200}>\s*+</|<app-root""", re.IGNORECASE)
_CONTENT = re.compile(
    r"<(?:a|img|svg|video|audio|form|input|i?frame|object|embed)[\s>]|http-equiv=.?refresh", re.IGNORECASE
)
_WAITING = re.compile(r"^$|^loading\b|please wait|(?:enable|requires?|needs?) javascript", re.IGNORECASE)


def _visible(markup: str, charset: str) -> str:
    if "<" in markup:
        markup = _TAG.sub(lambda tag: " " if _BREAK.match(tag[0]) else "", _UNSEEN.sub("", markup))
    # Python refuses to convert numbers of thousands of digits.
    return " ".join(html.unescape(re.sub(r"&#\d{9,}", "\ufffd", characters(markup, charset))).split())


_visible_cached = lru_cache(maxsize=4096)(_visible)


def texts_and_labels(count: int, anchors: Iterable[tuple[int, Anchor]], source: Source) -> tuple[list[str], list[str]]:
    """For each of `count` URLs, the first text and the most telling label of the anchors that bear its number."""
    texts, labels = [""] * count, [""] * count
    for number, anchor in anchors:
        if number < 0:
            continue
        method = (tag.keyword("data-method") or tag.keyword("data-turbo-method")) if (tag := anchor.tag) else ""
        acts = method not in ("", "get")
        if acts or not texts[number]:
            text, label = _text_and_label(anchor, source)
            if acts:
                labels[number] = f"[{characters(method, source.charset)}] {label}"[:LONGEST_TEXT]
            elif not labels[number] or (text and not labels[number].startswith("[")):
                labels[number] = label
            texts[number] = texts[number] or text
    return texts, labels


def _text_and_label(anchor: Anchor, source: Source) -> tuple[str, str]:
    """The visible text of a link, and the best name that it has."""
    content = ""
    if not anchor.tag or anchor.tag.name != "area":
        end = _LINK_END.search(source.text, anchor.content, anchor.content + _REACH)
        content = source.text[anchor.content : end.start() if end else anchor.content + _REACH]
    label = text = _visible_cached(content, source.charset)
    if not text:
        tag = anchor.tag or Tag(source.text[anchor.start : anchor.content])
        image = _IMAGE.search(content)
        names = [tag.value("aria-label"), tag.value("title"), (Tag(image[0]) if image else tag).value("alt")]
        label = next((words for name in names if name and (words := " ".join(name.text.split()))), "")
    return text[:LONGEST_TEXT], characters(label, source.charset)[:LONGEST_TEXT]


def is_script_shell(markup: Markup, source: Source) -> bool:
    """Whether a page with few links has nothing to show but what its scripts will build."""
    pieces, position = [], 0
    for start, end in markup.unseen:
        pieces.append(source.text[position:start])
        position = max(position, end)
    shown = "".join([*pieces, source.text[position:]])
    if len(shown) > 50_000:
        return False
    text = _visible(shown, source.charset).strip("\ufeff ")
    if len(text) > LONGEST_TEXT:
        return False
    return bool(_MOUNT.search(shown) or (_WAITING.search(text) and not _CONTENT.search(shown)))
