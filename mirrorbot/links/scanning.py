"""Scan a document: choose the scanner, resolve what it finds, and pack the result."""

from array import array
from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import lru_cache
from typing import TYPE_CHECKING

from mirrorbot.links.charsets import Source, characters
from mirrorbot.links.kinds import Kind, Syntax
from mirrorbot.links.spots import Form, Reference, Spots
from mirrorbot.links.urls import folder_of, resolve

if TYPE_CHECKING:
    from mirrorbot.links.markup import Markup

LONGEST_CACHED = 500
_MOST_PREFIXES = 16  # slashes in a bare specifier at which an import map is asked
_WITHOUT_URL = (Form.EDIT, Form.SCRIPTING, Form.NEEDS_SERVER)


@dataclass(slots=True)
class Scan:
    """What a document refers to. The fields after `import_map` are for `localize` alone."""

    urls: list[str] = field(default_factory=list)
    kinds: bytes = b""
    texts: list[str] = field(default_factory=list)
    labels: list[str] = field(default_factory=list)
    needs_server: bool = False
    script_shell: bool = False
    import_map: dict[str, str] = field(default_factory=dict)  # to hand on to the scans of the page's modules

    # A slot is a distinct way of writing a reference, or a distinct edit.
    slots: str = ""  # a line for each: its form, its escapes, a space, its text
    slot_urls: bytes = b""  # packed: for each slot, its number in `urls`, or -1
    spot_slots: bytes = b""  # packed: for each spot, its slot
    spot_offsets: bytes = b""  # packed: for each spot, its start, the start of its fragment and its end
    convert_before: str = ""
    convert_after: str = ""


def scan(
    body: bytes,
    url: str,
    syntax: Syntax,
    content_type: str = "",
    *,
    page_url: str | None = None,
    texts: bool = False,
    import_map: Mapping[str, str] | None = None,
) -> Scan:
    """Find the references in a document. `page_url` and `import_map` are those of the page that loaded a script."""
    source = Source(body, url, syntax, content_type)
    spots, markup = _find(source, syntax, page_url or url, texts)
    packer = _Packer(url, source, import_map or {})
    result = packer.pack(spots)
    if texts:
        result.texts, result.labels = [""] * len(result.urls), [""] * len(result.urls)
    if markup and texts:
        from mirrorbot.links.wording import text_and_label

        for anchor in markup.anchors:
            number = packer.url_number(spots.references[anchor.spot])
            if number >= 0 and (not result.texts[number] or "method" in anchor.tag.text):
                text, label = text_and_label(anchor, source)
                result.texts[number] = result.texts[number] or text
                if not result.labels[number] or label.startswith("[") or (text and result.labels[number][0] != "["):
                    result.labels[number] = label
    if markup and markup.has_scripts and syntax is not Syntax.SVG and result.kinds.count(Kind.PAGE) < 3:
        from mirrorbot.links.wording import is_script_shell

        result.script_shell = is_script_shell(markup, source)
    return result


def _find(source: Source, syntax: Syntax, page_url: str, anchors: bool) -> "tuple[Spots, Markup | None]":
    """Each scanner is imported when it is first needed, since compiling its patterns takes milliseconds."""
    if syntax is Syntax.CSS:
        from mirrorbot.links.css import scan_css

        return Spots([*source.declare(), *scan_css(source.text)]), None
    if syntax is Syntax.SCRIPT:
        from mirrorbot.links.scripts import Script

        script = Script(source.text, page_url)
        spots = Spots(script.spots())
        # From disk a classic script is read in the charset of whichever page runs it.
        if source.undeclared and not script.is_module and not script.code.isascii():
            source.convert_after = source.charset
        return spots, None
    if syntax is Syntax.MANIFEST:
        from mirrorbot.links.manifests import scan_manifest

        return Spots(scan_manifest(source.text)), None
    if syntax is Syntax.FEED:
        from mirrorbot.links.feeds import scan_feed

        spots = Spots(scan_feed(source.text))
        spots.add(source.declare())
        return spots, None
    from mirrorbot.links.markup import Markup

    markup = Markup(source.text, xml=syntax is not Syntax.HTML, anchors=anchors)
    markup.spots.add(source.declare())
    if syntax is Syntax.HTML and (source.undeclared or source.convert_before):
        markup.spots.add(markup.declarations)
    return markup.spots, markup


def _slot(reference: Reference, base: str, charset: str, query_charset: str) -> tuple[str, str | None]:
    """The line that describes a reference to `localize`, and its URL."""
    text, _, form, escapes, bases, _ = reference
    if form in _WITHOUT_URL:
        return f"{form} {text}", None
    text, document = characters(text, charset), base
    for href in bases:
        base = resolve(base, characters(href, charset), query_charset) or base
    if not text and base == document:
        return f"{Form.FIXED} ", None
    url = resolve(base, text, "utf-8" if form is Form.MODULE else query_charset)
    if url and form is Form.FOLDER:
        origin = "/".join(document.split("/", 3)[:3])
        return f"{form}{escapes} {url.removeprefix(origin) if url.startswith(origin + '/') else url}", url
    return (f"{form}{escapes} {text}" if url else f"{Form.FIXED} "), url


_slot_cached = lru_cache(maxsize=16384)(_slot)


class _Packer:
    def __init__(self, url: str, source: Source, import_map: Mapping[str, str]) -> None:
        self._url = url.partition("#")[0]
        self._source = source
        self._imports = dict(import_map)
        self._slots: dict[Reference, int] = {}
        self._slot_urls = array("i")

    def url_number(self, reference: Reference) -> int:
        return self._slot_urls[self._slots[reference]]

    def pack(self, spots: Spots) -> Scan:
        self._slots = {reference: slot for slot, reference in enumerate(dict.fromkeys(spots.references))}
        own, charset, query_charset = self._url, self._source.charset, self._source.query_charset
        folder = folder_of(own.partition("?")[0])
        numbers: dict[tuple[str, Kind], int] = {}
        lines, add_number = [], self._slot_urls.append
        bare, prefix = Form.BARE, Form.FOLDER
        for found in self._slots:
            reference = self._mapped(found) if found.form is bare else found
            text, kind, form, _, bases, alias = reference
            # What has a path of its own means the same on every page of a folder.
            if text and text[0] != "?" and not bases and len(text) < LONGEST_CACHED:
                line, url = _slot_cached(reference, folder, charset, query_charset)
            else:
                line, url = _slot(reference, own, charset, query_charset)
            if alias and url:
                self._imports.setdefault(characters(alias, charset), url)
            lines.append(line)
            add_number(numbers.setdefault((url, kind), len(numbers)) if url and form is not prefix else -1)
        return Scan(
            urls=[url for url, _ in numbers],
            kinds=bytes([kind for _, kind in numbers]),
            needs_server=Form.NEEDS_SERVER + " " in lines,
            import_map=self._imports if any(key.endswith("/") for key in self._imports) else {},
            slots="\n".join(lines),
            slot_urls=self._slot_urls.tobytes(),
            spot_slots=array("I", map(self._slots.__getitem__, spots.references)).tobytes(),
            spot_offsets=spots.offsets.tobytes(),
            convert_before=self._source.convert_before,
            convert_after=self._source.convert_after,
        )

    def _mapped(self, reference: Reference) -> Reference:
        """A bare specifier as the URL that the longest prefix in the import map makes of it."""
        specifier = prefix = characters(reference.text, self._source.charset)
        for _ in range(0 if specifier in self._imports else _MOST_PREFIXES):
            prefix = folder_of(prefix[:-1])
            if len(address := self._imports.get(prefix, "")) < LONGEST_CACHED and prefix and address:
                return reference._replace(text=address + specifier[len(prefix) :], form=Form.MODULE)
        return Reference("", form=Form.FIXED)
