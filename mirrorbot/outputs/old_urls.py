"""Keeping a retired site's URLs alive on a static host, which knows no redirects and ignores queries."""

import re
from collections import defaultdict
from collections.abc import Iterator
from html import escape
from posixpath import dirname, join, splitext
from typing import NamedTuple
from urllib.parse import quote, unquote, urlsplit

from mirrorbot.links import Syntax, redirect_page
from mirrorbot.links.urls import folder_of, relative
from mirrorbot.outputs.places import file_at, place_of
from mirrorbot.policy.urls import authority_of, origin_of
from mirrorbot.store.catalog import Catalog
from mirrorbot.store.memory import Profile
from mirrorbot.store.mirror import Mirror
from mirrorbot.store.names import OUTPUTS_FOLDER
from mirrorbot.store.naming import Naming, Resource, safe_path
from mirrorbot.store.records import SavedFile

NGINX_MAP = f"{OUTPUTS_FOLDER}/redirects.map"
LARGEST_COPY = 5 << 20
_LONGEST_NGINX_TEXT = 4000

# The query counts whatever its order, and the best match wins, so that added trackers do no harm.
_CHOOSER = """\
<!DOCTYPE html>
<html lang="en">
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<title>Moved</title>
<p>The pages at this address have moved.</p>
<ul>
{rows}
</ul>
<script>
const asked = new URLSearchParams(location.search);
let best, most = -1;
for (const link of document.links) {{
  const pairs = [...new URLSearchParams(link.dataset.query)];
  const fits = pairs.every(([name, value]) => asked.getAll(name).includes(value));
  const score = link.dataset.query === location.search ? Infinity : fits ? pairs.length : -1;
  if (score > most) [best, most] = [link, score];
}}
if (best) location.replace(best.hash ? best.href : best.href + location.hash);
</script>
</html>
"""


class Move(NamedTuple):
    """Where an old URL leads now."""

    to: str  # a place in the mirror with any fragment, or a URL on another site
    file: SavedFile | None = None

    def seen_from(self, path: str) -> str:
        if self.to.startswith(("http://", "https://")):
            return self.to
        place, mark, fragment = self.to.partition("#")
        return relative(quote(folder_of(path), safe="/@"), place) + mark + fragment


def write_stubs(mirror: Mirror, home: str | None) -> set[str]:
    """Answer each old URL that no copied file answers, and return the paths written. `/` may lead to `home`."""
    profile = mirror.catalog.profile()
    moves: dict[str, dict[str, Move]] = defaultdict(dict)
    for target, move in _moves(mirror.catalog, profile):
        path, mark, query = target.partition("?")
        moves[path].setdefault(mark + query, move)
    mirror.publish(NGINX_MAP, _nginx_map(moves, profile))
    if home:
        moves["/"].setdefault("", Move(home))

    written = set()
    stubs: dict[str, dict[str, Move]] = defaultdict(dict)
    for path, by_query in moves.items():
        if (copy := _copy_for(path, by_query, mirror)) and mirror.publish(*copy):
            written.add(copy[0])
        elif stub := _stub_path(path, profile):
            stubs[stub] = by_query | stubs[stub]
    return written | {stub for stub, by_query in stubs.items() if mirror.publish(stub, _stub_page(stub, by_query))}


def place_of_stub(catalog: Catalog, profile: Profile, url_id: int) -> str | None:
    """The place that will send visitors on, for a URL of the retired site that redirects to another site."""
    if (
        not _leads_off_site(catalog, profile, url_id)
        or authority_of(url := catalog.url(url_id)) not in profile.root_hosts
    ):
        return None
    path = url.removeprefix(origin_of(url))
    return path[1:] if "?" not in path and _stub_path(path, profile) else None


def _moves(catalog: Catalog, profile: Profile) -> Iterator[tuple[str, Move]]:
    """The path and query of each URL of the root host at which a static host finds no copied file."""
    answered = (
        "SELECT id, url FROM url WHERE variant = '' AND id IN (SELECT id FROM file UNION SELECT id FROM redirect)"
    )
    for url_id, url in catalog.db.execute(f"{answered} ORDER BY id").fetchall():
        if authority_of(url) not in profile.root_hosts:
            continue
        target = url.removeprefix(origin_of(url))
        if "?" not in target and _is_answered(target, catalog, profile):
            continue
        if found := catalog.destination(url_id):
            yield target, Move(place_of(found[0], profile) + found[1], found[0])
        elif elsewhere := _leads_off_site(catalog, profile, url_id):
            yield target, Move(elsewhere)


def _leads_off_site(catalog: Catalog, profile: Profile, url_id: int) -> str | None:
    way = list(catalog.redirects_from(url_id))
    if way and authority_of(elsewhere := catalog.url(way[-1].target)) not in profile.root_hosts:
        return elsewhere + way[-1].fragment
    return None


def _is_answered(path: str, catalog: Catalog, profile: Profile) -> bool:
    name = unquote(path[1:])
    return bool(file_at(catalog, name) or file_at(catalog, join(name, profile.index_name)))


def _copy_for(path: str, by_query: dict[str, Move], mirror: Mirror) -> tuple[str, bytes] | None:
    """A page cannot stand in for /logo.png?v=2 in an <img>, so a small file is repeated under its old name."""
    name, files = unquote(path[1:]), [move.file for move in by_query.values()]
    file = files[0]
    if not file or file.is_page or any(not other or other.disk_digest != file.disk_digest for other in files):
        return None
    # What only programs read does without an extension.
    is_data = file.page_url or file.syntax is Syntax.FEED or file.mime.endswith("json")
    extension = splitext(name)[1].lower()
    keeps_type = extension == splitext(file.path)[1].lower() or (is_data and not extension)
    keeps_links = file.syntax in (None, Syntax.FEED) or dirname(name) == dirname(file.path)
    if keeps_type and keeps_links and name == safe_path(name) and file.size <= LARGEST_COPY and mirror.holds(file):
        return name, (mirror.root / file.path).read_bytes()
    return None


def _stub_path(path: str, profile: Profile) -> str | None:
    """The file that a static host looks for at `path`, unless some system forbids its name."""
    naming = Naming(profile.index_name, root_hosts=frozenset({"host"}))
    stub = naming.default_path(Resource(f"http://host{path}", "text/html", Syntax.HTML))
    name = unquote(path[1:])
    is_faithful = stub in (name, name + profile.index_name, f"{name}/{profile.index_name}")
    return stub if is_faithful and not stub.startswith(f"{OUTPUTS_FOLDER}/") else None


def _stub_page(stub: str, by_query: dict[str, Move]) -> bytes:
    if "" in by_query and len({move.to for move in by_query.values()}) == 1:
        return redirect_page(by_query[""].seen_from(stub))
    rows = (
        f'<li><a href="{escape(move.seen_from(stub))}" data-query="{escape(query)}">{escape(query or move.to)}</a>'
        for query, move in by_query.items()
    )
    return _CHOOSER.format(rows="\n".join(rows)).encode()


def _nginx_map(moves: dict[str, dict[str, Move]], profile: Profile) -> bytes:
    """Patterns, because nginx compares plain keys without regard to case, which would send /About round in circles."""
    root = urlsplit(profile.base_url or "").path.rstrip("/")
    lines = ["# Old URLs and where they lead, for nginx: map $request_uri $moved_to { include THIS_FILE; }"]
    for path, by_query in moves.items():
        for query, move in by_query.items():
            old = re.sub(r"[^\w/%=&-]", lambda sign: f"\\x{ord(sign[0]):02x}", root + path + query)
            new = move.to if move.file is None else f"{root}/{move.to}"
            new = re.sub(r'[$"\\\s]', lambda sign: quote(sign[0]), new)
            if max(len(old), len(new)) <= _LONGEST_NGINX_TEXT:
                lines.append(f'"~^{old}$" "{new}";')
    return "\n".join([*lines, ""]).encode()
