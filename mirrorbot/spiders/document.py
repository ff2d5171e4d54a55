"""The page that the `transform` hook edits."""

from contextlib import suppress

from parsel import Selector, SelectorList
from w3lib.encoding import html_to_unicode

from mirrorbot.links.charsets import decode


class Document:
    """Set `text` or `body`, or change what `css` and `xpath` find. Each shows what was done through the others."""

    def __init__(self, url: str, content_type: str, body: bytes) -> None:
        self.url = url
        self.content_type = content_type
        self._body = body
        self._tree: Selector | None = None
        self._tree_as_parsed = ""
        self.encoding: str = html_to_unicode(content_type, body + b" ", url=url)[0]

    @property
    def body(self) -> bytes:
        """The page in its own charset."""
        # Writing a tree out changes more than was asked, so that is done only if it has been edited.
        if self._tree is not None and (markup := _markup_of(self._tree)) != self._tree_as_parsed:
            self._body, self._tree_as_parsed = self._encoded(markup), markup
        return self._body

    @body.setter
    def body(self, content: bytes | str) -> None:
        if isinstance(content, bytes) and _is_utf8(content) and not _is_utf8(self._body) and not content.isascii():
            content = content.decode("utf-8-sig")  # as from `text.encode()`, whatever the page's charset
        self._body = self._encoded(content) if isinstance(content, str) else bytes(content)
        self._tree = None

    @property
    def text(self) -> str:
        return decode(self.body, self.content_type, self.url)

    @text.setter
    def text(self, text: str) -> None:
        if text != self.text:
            self.body = text

    @property
    def selector(self) -> Selector:
        if self._tree is None:
            self._tree = Selector(self.text, type="html")
            self._tree_as_parsed = _markup_of(self._tree)
        return self._tree

    def css(self, query: str) -> SelectorList[Selector]:
        return self.selector.css(query)

    def xpath(self, query: str) -> SelectorList[Selector]:
        return self.selector.xpath(query)

    def _encoded(self, text: str) -> bytes:
        with suppress(UnicodeError):
            if decode(body := text.encode(self.encoding), self.content_type, self.url) == text:
                return body
        return text.encode("utf-8-sig", "replace")  # The mark outranks whatever the page and its header declare.


def _markup_of(tree: Selector) -> str:
    """The page with its doctype, which decides how browsers lay it out."""
    doctype: str = tree.root.getroottree().docinfo.doctype
    is_made_up = "REC-html40/loose.dtd" in doctype  # by the parser, for a page that has none
    return tree.get() if is_made_up or not doctype else f"{doctype}\n{tree.get()}"


def _is_utf8(content: bytes) -> bool:
    return content.decode(errors="replace").encode() == content
