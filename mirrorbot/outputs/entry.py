"""The pages that lead into a mirror: the one at its root and, in the site layout, those at the site's old URLs."""

from html import escape

from mirrorbot.links import redirect_page
from mirrorbot.outputs.places import place_of
from mirrorbot.store.catalog import Catalog
from mirrorbot.store.memory import Profile
from mirrorbot.store.mirror import Mirror
from mirrorbot.store.names import ENTRY_PAGE, GENERATED
from mirrorbot.store.records import SavedFile
from mirrorbot.wording import counted, size_text

MOST_LISTED_FILES = 2000

_Start = tuple[SavedFile, str] | None  # its file and fragment, if it was saved


def write_entry_pages(mirror: Mirror) -> None:
    """Bring these pages up to date, and remove those that no longer apply."""
    catalog, profile = mirror.catalog, mirror.catalog.profile()
    starts = {url: catalog.destination(catalog.find(url) or 0) for url in profile.start}
    only = next(iter(starts.values())) if len(starts) == 1 else None
    home = place_of(only[0], profile) + only[1] if only and only[0].is_page else None

    written, entry = set(), ENTRY_PAGE
    if profile.layout == "site":
        from mirrorbot.outputs.old_urls import write_stubs

        written, entry = write_stubs(mirror, home), profile.index_name
    if entry not in written and catalog.files.select("1 LIMIT 1"):
        page = _contents_page(catalog, profile, starts) if home is None else redirect_page(home)
        if mirror.publish(entry, page):
            written.add(entry)

    for path in set(mirror.names.owned_by(GENERATED)) - written:
        mirror.unlink(path)
        mirror.names.release(path)
    mirror.commit()


def _contents_page(catalog: Catalog, profile: Profile, starts: dict[str, _Start]) -> bytes:
    from mirrorbot.outputs.pages import render_page

    def row(url: str, found: _Start) -> str:
        if found is None:
            return f'<li>{escape(url)} <span class="badge warn">not saved</span>'
        href = escape("./" + place_of(found[0], profile) + found[1])
        return f'<li><a href="{href}">{escape(url)}</a> <span class="muted">{size_text(found[0].size)}</span>'

    sections = {"Start here": [row(url, found) for url, found in starts.items()]}
    if None in starts.values():
        # No page may lead to the files any more, as when the save rules keep only pictures.
        files = catalog.files.select("1 ORDER BY page_url IS NOT NULL, id LIMIT ?", MOST_LISTED_FILES)
        total = catalog.files.count()
        heading = counted(total, "file") if total == len(files) else f"The first {len(files):,} of {total:,} files"
        sections[heading] = [row(catalog.url(file.id), (file, "")) for file in files]
    hosts = list(dict.fromkeys(url.split("/")[2] for url in starts))
    title = ", ".join(hosts) if len(hosts) <= 3 else counted(len(hosts), "site")
    body = f'<header><div><p class="eyebrow">Mirror</p><h1>{escape(title)}</h1></div></header>\n' + "".join(
        f'<section class="card"><h2>{heading}</h2><ul class="list">\n' + "\n".join(rows) + "\n</ul></section>\n"
        for heading, rows in sections.items()
    )
    return render_page(f"Mirror of {title}", body)
