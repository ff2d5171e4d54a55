"""In an update, the browser gets a file that has not changed from the mirror."""

from email.utils import formatdate

from scrapy.http import Headers

from mirrorbot.crawl.site import SiteCrawl
from mirrorbot.policy import bounds
from mirrorbot.render.messages import Reply
from mirrorbot.store.mirror import Mirror
from mirrorbot.store.records import SavedFile


def reusable_file(site: SiteCrawl, url: str) -> SavedFile | None:
    """The mirror's file for `url`, if that may stand in for the body of a 304."""
    if site.job.update.state == "fresh" or site.job.files.warc:
        return None
    catalog = site.mirror.catalog
    file = catalog.files.get(catalog.find(url) or 0)
    is_usable = file and not file.is_page and file.size <= bounds.MAX_DOCUMENT_SIZE and site.mirror.holds(file)
    return file if is_usable else None


def reply_from(mirror: Mirror, file: SavedFile) -> Reply:
    """The file as its server once sent it."""
    body = mirror.catalog.original(file.id) if file.syntax else (mirror.root / file.path).read_bytes()
    modified = None if file.modified is None else formatdate(file.modified, usegmt=True)
    facts = {
        "Content-Type": file.content_type,
        "Content-Length": str(len(body)),
        "ETag": file.etag,
        "Last-Modified": modified,
    }
    return Reply(200, Headers({name: value for name, value in facts.items() if value}), body)
