"""Find the references in JSON: import maps and web app manifests."""

import re
from collections.abc import Iterator

from mirrorbot.links.escaping import STRING, Unescaped
from mirrorbot.links.kinds import Kind
from mirrorbot.links.spots import Form, Spot, changed, edit, repeated, url_spot
from mirrorbot.links.urls import URL_LIKE

_CONTENT = repeated(r'[^"\\]++', r"\\[\s\S]?")
_TOKEN = re.compile(rf'"({_CONTENT})"?(\s*+:)?|[{{}}]')
_DEEPEST = 8


def _strings(text: str) -> Iterator[tuple[tuple[str, ...], bool, Unescaped]]:
    """Each string, with the keys that lead to it (a key leads to itself) and whether it is a key."""
    keys: list[str] = []
    for token in _TOKEN.finditer(text):
        if token[0] == "{":
            keys.append("")
        elif token[0] == "}":
            del keys[-1:]
        elif 0 < len(keys) <= _DEEPEST:
            string = Unescaped(token[1], token.start(1), STRING)
            if token[2]:
                keys[-1] = string.text
            yield tuple(keys), bool(token[2]), string
            if not token[2]:
                keys[-1] = ""


def scan_manifest(text: str) -> Iterator[Spot]:
    for keys, is_key, string in _strings(text):
        if is_key:
            continue
        if keys[-1] == "src":
            yield from string.lift(url_spot(string.text, Kind.REQUISITE))
        elif keys in (("start_url",), ("shortcuts", "url")):
            yield from string.lift(url_spot(string.text, Kind.MENTION))
        elif keys == ("scope",):
            yield from string.lift(url_spot(string.text, Kind.MENTION, Form.FOLDER))


def scan_import_map(text: str) -> Iterator[Spot]:
    for keys, is_key, string in _strings(text):
        url = string.text
        if keys == ("integrity",) and is_key:
            # Browsers ignore a section that they do not know.
            yield from string.lift([edit(0, 0, "original-")])
        elif keys[0] in ("imports", "scopes") and len(keys) > 1 and URL_LIKE.match(url):
            if url.endswith("/"):
                spots = url_spot(url, Kind.MENTION, Form.FOLDER)
            else:
                # A key has to change just as the imports that name it do.
                spots = url_spot(url, Kind.MENTION if is_key else Kind.REQUISITE, Form.MODULE)
            if not is_key and keys[0] == "imports":
                spots = changed(spots, alias=keys[-1])
            yield from string.lift(spots)
