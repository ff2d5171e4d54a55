"""URLs as browsers resolve them, and paths between places in the mirror."""

import re
from urllib.parse import unquote_to_bytes

import ada_url

URL_LIKE = re.compile(r"\.{0,2}/|https?://", re.IGNORECASE)  # as opposed to a bare name
_UNSEEN = dict.fromkeys(map(ord, "\t\n\r"))


def join(base: str, reference: str) -> str | None:
    """The WHATWG join, with its fragment. None if it is invalid or not http(s)."""
    try:
        url: str = ada_url.join_url(base, reference)
    except ValueError:
        return None
    return url if url.startswith(("http://", "https://")) else None


def resolve(base: str, reference: str, charset: str) -> str | None:
    """The URL that a browser requests for a reference in a document of that charset."""
    if charset != "utf-8" and not reference.isascii():
        path, mark, query = reference.partition("?")
        reference = path + mark + re.sub(r"[^\0-\x7f]", lambda found: _query_bytes(found[0], charset), query)
    url = join(base, reference)
    if url is None:
        return None
    url = url.partition("#")[0]
    return re.sub(r"^(https?://)[^/]*@", r"\1", url) if "@" in url else url


def _query_bytes(character: str, charset: str) -> str:
    try:
        return "".join(chr(byte) if byte < 128 else f"%{byte:02X}" for byte in character.encode(charset))
    except (UnicodeError, LookupError):
        return f"%26%23{ord(character)}%3B"


def without_breaks(reference: str) -> str:
    """Browsers ignore tabs and line breaks anywhere in a URL."""
    return reference if reference.isprintable() else reference.translate(_UNSEEN)


def folder_of(path: str) -> str:
    return path[: path.rfind("/") + 1]


def relative(folder: str, target: str) -> str:
    """The shortest reference from a folder ("a/b/" or "") to a target, both given from the mirror's root."""
    steps = ""
    while not target.startswith(folder):
        folder = folder_of(folder[:-1])
        steps += "../"
    path = steps + target[len(folder) :]
    return "./" + path if not path or path[0] in "/," or ":" in path.partition("/")[0] else path


def leads_to(folder: str, reference: str, target: str) -> bool:
    """Whether a reference, as written, reaches the target from the folder without leaving the mirror."""
    if not reference or re.search(r"^/|^[^/]*:|[?\\]|%2[fF]", reference):
        return False
    place = folder.split("/")[:-1]
    for step in reference.split("/"):
        if step == "..":
            if not place:
                return False
            place.pop()
        elif step != ".":
            place.append(step)
    if step in (".", ".."):
        place.append("")
    return unquote_to_bytes("/".join(place)) == unquote_to_bytes(target)
