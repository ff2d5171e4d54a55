"""Which file name endings make a browser treat a file on disk as its type."""

from posixpath import splitext

from mirrorbot.links.kinds import Syntax

_IMAGES = (".png", ".jpg", ".jpeg", ".gif", ".webp", ".avif", ".ico", ".bmp", ".apng", ".jfif", ".cur")
_MEDIA = (".mp4", ".m4v", ".m4a", ".mov", ".webm", ".ogg", ".ogv", ".oga", ".opus", ".mp3", ".wav", ".flac")

# The first ending is the one to add; any of them will do.
_BY_SYNTAX = {
    Syntax.HTML: (".html", ".htm"),
    Syntax.XHTML: (".xhtml", ".xht"),
    Syntax.SVG: (".svg",),
    Syntax.CSS: (".css",),
    Syntax.SCRIPT: (".js", ".mjs", ".cjs"),
}
_BY_TYPE = {
    "application/pdf": (".pdf",),
    "application/wasm": (".wasm",),
    "text/vtt": (".vtt",),
    "image/jpeg": (".jpg", *_IMAGES),
    "image/x-icon": (".ico", *_IMAGES),
    "image/vnd.microsoft.icon": (".ico", *_IMAGES),
    "audio/mpeg": (".mp3", *_MEDIA),
    "audio/mp4": (".m4a", *_MEDIA),
    **{f"image/{name}": (f".{name}", *_IMAGES) for name in ("png", "gif", "webp", "avif", "bmp", "apng")},
    **{f"video/{name}": (f".{name}", *_MEDIA) for name in ("mp4", "webm", "ogg")},
    **{f"audio/{name}": (f".{name}", *_MEDIA) for name in ("webm", "ogg", "wav", "flac")},
}

# Endings that name the program behind a download and say nothing about its content.
_PROGRAMS = (".php", ".asp", ".aspx", ".ashx", ".jsp", ".cgi", ".cfm", ".do", ".action")
# A browser would run these as markup, whatever they hold.
_MARKUP = (".html", ".htm", ".shtml", ".xhtml", ".xht", ".svg")
_DOWNLOADS = {
    "application/zip": ".zip",
    "application/gzip": ".gz",
    "application/x-gzip": ".gz",
    "application/json": ".json",
    "application/xml": ".xml",
    "application/rss+xml": ".xml",
    "application/atom+xml": ".xml",
    "application/epub+zip": ".epub",
    "application/msword": ".doc",
    "application/vnd.ms-excel": ".xls",
    "application/vnd.openxmlformats-officedocument.wordprocessingml.document": ".docx",
    "application/vnd.openxmlformats-officedocument.spreadsheetml.sheet": ".xlsx",
    "text/xml": ".xml",
    "text/csv": ".csv",
    "text/calendar": ".ics",
}


def promises_no_page(path: str) -> bool:
    """Whether a URL's path has an ending, and one that is neither a page's nor a program's."""
    return splitext(path)[1].lower() not in ("", ".html", ".htm", ".shtml", ".xhtml", ".xht", *_PROGRAMS)


def missing_extension(name: str, mime: str, syntax: Syntax | None, *, has_query: bool = False) -> str:
    """The ending that `name` needs for content of this type, or "" if it will do as it is."""
    name = name.lower()
    if endings := (syntax and _BY_SYNTAX.get(syntax)) or _BY_TYPE.get(mime):
        return "" if name.endswith(endings) else endings[0]
    if name.endswith(_MARKUP) and mime != "text/html":
        return _DOWNLOADS.get(mime, ".txt" if mime.startswith("text/") else "")
    if name.endswith(_PROGRAMS) and has_query and mime == "text/plain":  # With no query, it may be the source.
        return ".txt"
    if name.endswith(_PROGRAMS) or "." not in name:
        return _DOWNLOADS.get(mime, "")
    return ""
