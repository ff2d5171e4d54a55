"""The readable, portable path that a URL asks for. names.py settles clashes between such paths."""

import re
import unicodedata
from dataclasses import dataclass
from hashlib import sha256
from urllib.parse import unquote

from mirrorbot.links.kinds import Syntax
from mirrorbot.store.extensions import missing_extension

MAX_NAME_BYTES = 200  # file systems allow 255, and a hash or two may follow
MAX_PATH_BYTES = 600  # macOS allows 1,024, the output folder included
MAX_PATH_LENGTH = 220  # many Windows programs stop at 260
SHORTENED_BYTES = 60

_FORBIDDEN = re.compile(r'[\x00-\x1f\x7f-\x9f<>:"/\\|?*\u200c-\u200f\u202a-\u202e\u2066-\u206f\ufeff]|[. ]\Z|\A |\A\Z')
# Windows's devices, and names that Git or a web server would take orders from.
_RESERVED = re.compile(
    r"(?:con|prn|aux|nul|com[\d¹²³]|lpt[\d¹²³]|conin\$|conout\$) *(?:\.|\Z)|\.(?:git|htaccess)\Z", re.IGNORECASE
)
_EXTENSION = re.compile(r"(?<=.)(?:\.tar)?\.[A-Za-z0-9]{1,11}\Z")


@dataclass(frozen=True)
class Resource:
    """What a file name is chosen for."""

    url: str
    mime: str
    syntax: Syntax | None = None
    variant: str = ""  # tells apart the revisits of a URL, and a form's result


@dataclass(frozen=True)
class Naming:
    index_name: str = "index.html"
    dynamic_extension: str | None = None
    root_hosts: frozenset[str] = frozenset()  # in the site layout, the hosts that have no folder of their own

    def default_path(self, resource: Resource) -> str:
        address, mark, _ = resource.url.partition("?")
        _, _, host, *folders, name = address.split("/")
        is_page = resource.syntax in (Syntax.HTML, Syntax.XHTML)
        is_dynamic = bool(mark or resource.variant)
        name = _decoded(name) or (self.index_name if is_page else "index")
        folders = [_decoded(folder) for folder in folders]
        extension = missing_extension(name, resource.mime, resource.syntax, has_query=bool(mark))
        if host not in self.root_hosts:
            folders.insert(0, host.replace(":", "_"))
        elif extension == ".html" and not is_dynamic and not address.endswith("/"):
            # Static hosts answer /about and /page.php from a folder of that name.
            folders.append(name)
            name, extension = self.index_name, ""
        if mark and is_page and self.dynamic_extension:
            extension = "" if name.endswith(self.dynamic_extension) else self.dynamic_extension
        name += extension
        if is_dynamic or _needs_change(name):
            name = tagged(_cleaned(name), resource.url + resource.variant)
        return _within_length([*map(_safe, folders), name])


def safe_path(path: str) -> str:
    """Any path, made portable and unable to leave the output."""
    parts = [part for part in re.split(r"[/\\]", path) if part not in ("", ".", "..")]
    return _within_length([_safe(part) for part in parts or [""]])


def tagged(name: str, seed: str) -> str:
    """`name` with a short hash of `seed` before its extension."""
    stem, extension = _split(name)
    return f"{stem}-{sha256(seed.encode(errors='replace')).hexdigest()[:8]}{extension}"


def folded(path: str) -> str:
    """Equal for paths that Windows or macOS take for the same."""
    return path.lower() if path.isascii() else unicodedata.normalize("NFD", path.upper().casefold())


def _decoded(segment: str) -> str:
    try:
        return unquote(segment, errors="strict")
    except UnicodeDecodeError:
        return segment


def _needs_change(name: str) -> bool:
    unassigned = not name.isascii() and any(unicodedata.category(char) in ("Cn", "Cs") for char in name)
    return bool(unassigned or _FORBIDDEN.search(name) or _RESERVED.match(name) or len(name.encode()) > MAX_NAME_BYTES)


def _cleaned(name: str) -> str:
    name = "".join("_" if unicodedata.category(char) in ("Cn", "Cs") else char for char in _FORBIDDEN.sub("_", name))
    name = f"_{name}" if _RESERVED.match(name) else name
    return _shortened(name) if len(name.encode()) > MAX_NAME_BYTES else name


def _safe(name: str) -> str:
    return tagged(_cleaned(name), name) if _needs_change(name) else name


def _shortened(name: str) -> str:
    stem, extension = _split(name)
    return stem.encode()[:SHORTENED_BYTES].decode(errors="ignore") + extension


def _split(name: str) -> tuple[str, str]:
    found = _EXTENSION.search(name, max(0, len(name) - 20))
    return (name[: found.start()], found[0]) if found else (name, "")


def _within_length(parts: list[str]) -> str:
    path = "/".join(parts)
    if len(path) <= MAX_PATH_LENGTH and len(path.encode()) <= MAX_PATH_BYTES:
        return path
    top = [_safe(_shortened(parts[0]))] if len(parts) > 1 else []
    return "/".join([*top, "_long", tagged(_shortened(parts[-1]), path)])
