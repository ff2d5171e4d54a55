"""Resolve the references that a scanner found, and pack them into a few flat values that are cheap to store."""

from array import array
from collections import defaultdict
from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import lru_cache
from itertools import count

from mirrorbot.links.charsets import Source, characters
from mirrorbot.links.kinds import Kind
from mirrorbot.links.spots import Form, Reference, Spots
from mirrorbot.links.urls import folder_of, resolve

LONGEST_CACHED = 500
_MOST_PREFIXES = 16  # slashes in a bare specifier at which an import map is asked
_WITHOUT_URL = (Form.EDIT, Form.SCRIPTING, Form.NEEDS_SERVER)


@dataclass(slots=True)
class Scan:
    """What a document refers to. The fields after `base` are for `localize` alone."""

    urls: list[str] = field(default_factory=list)  # without fragments, in order; once for each kind that it has
    kinds: bytes = b""  # a Kind for each URL
    texts: list[str] = field(default_factory=list)  # if asked for: for each URL, the visible text of a link to it
    labels: list[str] = field(default_factory=list)  # the same, else its title or alt; "[post] ..." if it is no GET
    needs_server: bool = False  # it uses something that browsers refuse on file://
    script_shell: bool = False  # it shows nothing but what its scripts will build
    import_map: dict[str, str] = field(default_factory=dict)  # to hand on to the scans of the page's modules
    base: str = ""  # the URL in its <base>, to hand on to the scans of its scripts

    # A slot is a distinct way of writing a reference, or a distinct edit.
    slots: str = ""  # a line for each: its form, its escapes, a space, its text (a variable's way to the root)
    slot_urls: bytes = b""  # packed: for each slot, its number in `urls`, or -1
    spot_slots: bytes = b""  # packed: for each spot, its slot
    spot_offsets: bytes = b""  # packed: for each spot, its start, the start of its fragment and its end
    convert_before: str = ""
    convert_after: str = ""


def _slot(reference: Reference, base: str, charset: str, query_charset: str) -> tuple[str, str | None]:
    """The line that describes a reference to `localize`, and its URL."""
    text, _, form, escapes, bases, _ = reference
    if form in _WITHOUT_URL:
        return f"{form}{escapes if text else ''} {text}", None
    text, document = characters(text, charset), base
    for href in bases:
        base = resolve(base, characters(href, charset), query_charset) or base
    if not text and base == document:
        return f"{Form.FIXED} ", None
    url = resolve(base, text, "utf-8" if form is Form.MODULE else query_charset)
    if url and form is Form.VARIABLE:
        return f"{form}{escapes} {'../' * (base.partition('?')[0].count('/') - 2)}", url
    if url and form is Form.FOLDER:
        origin = "/".join(document.split("/", 3)[:3])
        return f"{form}{escapes} {url.removeprefix(origin) if url.startswith(origin + '/') else url}", url
    return (f"{form}{escapes} {text}" if url else f"{Form.FIXED} "), url


_slot_cached = lru_cache(maxsize=16384)(_slot)


class Packer:
    def __init__(self, url: str, source: Source, import_map: Mapping[str, str]) -> None:
        self._url = url.partition("#")[0]
        self._source = source
        self._imports = dict(import_map)
        self._spot_slots = array("I")
        self._slot_urls = array("i")

    def url_number(self, spot: int) -> int:
        """The place in `Scan.urls` of a packed spot's URL, or -1."""
        return self._slot_urls[self._spot_slots[spot]]

    def pack(self, spots: Spots) -> Scan:
        slots: defaultdict[Reference, int] = defaultdict(count().__next__)
        self._spot_slots.extend(map(slots.__getitem__, spots.references))
        own, charset, query_charset = self._url, self._source.charset, self._source.query_charset
        folder = folder_of(own.partition("?")[0])
        numbers: dict[tuple[str, Kind], int] = {}
        lines, add_number = [], self._slot_urls.append
        bare, prefix = Form.BARE, Form.FOLDER
        for found in slots:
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
            spot_slots=self._spot_slots.tobytes(),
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
