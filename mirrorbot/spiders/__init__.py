"""The spider, and the types that its hooks are given."""

from mirrorbot.crawl.hooks import Link
from mirrorbot.spiders.document import Document
from mirrorbot.spiders.mirror import MirrorSpider
from mirrorbot.store.naming import Resource

__all__ = ["Document", "Link", "MirrorSpider", "Resource"]
