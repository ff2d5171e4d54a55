"""The frame and the look of the pages that mirrorbot makes. Each is one file that needs nothing else."""

from collections.abc import Sequence
from html import escape
from pkgutil import get_data

from msgspec import json

_FRAME = """\
<!doctype html>
<html lang="en">
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<meta name="referrer" content="no-referrer">
<link rel="icon" href="data:,">
<title>{title}</title>
<style>
{styles}</style>
{body}
"""


def render_page(title: str, body: str, *, styles: str = "") -> bytes:
    """A whole page. `title` is text; `body` is markup, in which the caller has escaped all that is foreign."""
    return _FRAME.format(title=escape(title), styles=asset("shared.css") + styles, body=body).encode(errors="replace")


def render_app(name: str, title: str, data: object, scripts: Sequence[str] = ()) -> bytes:
    """The page that the assets `name`.html, .css and .js make of `data`, which the script finds in DATA."""
    embedded = json.encode(data).decode().replace("<", "\\u003c")
    code = "\n".join(asset(f"{script}.js") for script in ("shared", *scripts, name))
    body = (
        f'{asset(f"{name}.html")}<script type="application/json" id="data">{embedded}</script>\n'
        f'<script type="module">\n{code}</script>'
    )
    return render_page(title, body, styles=asset(f"{name}.css"))


def asset(name: str) -> str:
    return (get_data(__package__, f"assets/{name}") or b"").decode()
