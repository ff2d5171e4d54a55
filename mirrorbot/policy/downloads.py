"""Telling from a URL alone that it leads to a file to keep, and not to a page."""

from mirrorbot.policy.urls import path_and_query

_ENDINGS = frozenset(
    "pdf ps epub mobi djvu rtf doc docx xls xlsx ppt pptx odt ods odp csv tsv "  # noqa: SIM905
    "zip tar gz tgz bz2 xz zst 7z rar iso exe msi dmg pkg deb rpm apk jar whl appimage "
    "png jpg jpeg gif webp avif svg tif tiff mp3 m4a ogg opus wav flac mp4 m4v mov webm mkv avi".split()
)


def names_a_download(url: str) -> bool:
    path, _ = path_and_query(url)
    return path.rpartition(".")[2].lower() in _ENDINGS
