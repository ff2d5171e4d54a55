"""The page that leads to every site of a batch."""

from collections.abc import Sequence
from html import escape
from pathlib import Path
from urllib.parse import quote

from mirrorbot.batch.results import SiteResult
from mirrorbot.outcome import Status
from mirrorbot.outputs.heading import REPORT_PAGE, SEARCH_PAGE
from mirrorbot.outputs.pages import render_page
from mirrorbot.store.names import ENTRY_PAGE, OUTPUTS_FOLDER
from mirrorbot.wording import printable, size_text

_MARK = "<!-- mirrorbot batch -->"
_BADGES = {Status.DONE: "good", Status.SOME_FAILED: "warn", None: "warn"}
_STYLES = """\
td:first-child { width: 38% }
td small { display: block; overflow-wrap: anywhere }
td.links, td .badge { white-space: nowrap }
td.links a { margin-left: 0.5em }
"""


def write_overview(output: Path, results: Sequence[SiteResult], index_name: str) -> Path:
    """Returns the page's path, which is another if the user keeps an index.html of their own there."""
    path, root = output / ENTRY_PAGE, "./"
    if path.is_symlink() or (path.exists() and not (path.is_file() and _MARK.encode() in path.read_bytes())):
        path, root = output / OUTPUTS_FOLDER / "overview.html", "../"
        path.parent.mkdir(exist_ok=True)
    tiles = {
        "Sites": f"{len(results):,}",
        "Done": f"{sum(result.status == Status.DONE for result in results):,}",
        "Files": f"{sum(result.files for result in results):,}",
        "Size": size_text(sum(result.size for result in results)),
    }
    name = output.absolute().name
    body = (
        f'{_MARK}\n<header><div><p class="eyebrow">Batch</p><h1>{escape(name)}</h1></div></header>\n<div class="tiles">'
        + "".join(f'<div class="card"><b>{value}</b>{label}</div>' for label, value in tiles.items())
        + '</div>\n<div class="card scroll"><table>\n<tr><th>Site<th>Outcome<th class="number">Files'
        + '<th class="number">Size<th>\n'
        + "".join(_row(result, output / result.id, f"{root}{quote(result.id)}/", index_name) for result in results)
        + "</table></div>"
    )
    staged = path.with_name(f".{path.name}.unfinished")
    staged.write_bytes(render_page(f"Batch {name}", body, styles=_STYLES))
    return staged.replace(path)


def _row(result: SiteResult, folder: Path, href: str, index_name: str) -> str:
    def link(label: str, page: str) -> str:
        return f'<a href="{href}{quote(page)}">{escape(label)}</a>' if (folder / page).is_file() else ""

    name = link(result.id, ENTRY_PAGE) or link(result.id, index_name) or escape(result.id)
    detail = "" if result.headline == "Done." else escape(printable(result.headline))
    return (
        f'<tr><td>{name}<small class="muted">{escape(result.url)}</small>'
        f'<td><span class="badge {_BADGES.get(result.status, "bad")}">{result.verdict}</span>'
        f'<small class="muted">{detail}</small>'
        f'<td class="number">{result.files:,}<td class="number">{size_text(result.size)}'
        f'<td class="links">{link("Report", REPORT_PAGE)} {link("Search", SEARCH_PAGE)}\n'
    )
