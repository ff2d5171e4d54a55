"""Find and rewrite the references in documents: pure functions on bytes."""

from mirrorbot.links.charsets import decode
from mirrorbot.links.kinds import Kind, Syntax, syntax_of
from mirrorbot.links.packing import Scan
from mirrorbot.links.queries import query_for_scripts
from mirrorbot.links.rewriting import Style, localize, redirect_page
from mirrorbot.links.scanning import scan
from mirrorbot.links.sitemaps import SitemapEntry, sitemap_entries
from mirrorbot.links.urls import join

__all__ = [
    "Kind",
    "Scan",
    "SitemapEntry",
    "Style",
    "Syntax",
    "decode",
    "join",
    "localize",
    "query_for_scripts",
    "redirect_page",
    "scan",
    "sitemap_entries",
    "syntax_of",
]
