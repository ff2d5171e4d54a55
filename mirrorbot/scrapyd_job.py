"""Telling the outcome where Scrapyd keeps it, since it has no exit status."""

import logging
import os
from collections.abc import Iterable
from typing import TYPE_CHECKING

from msgspec import to_builtins
from scrapy import signals
from scrapy.utils.log import get_scrapy_root_handler

from mirrorbot.batch.results import SiteResult, outcome_line
from mirrorbot.items import OutcomeItem
from mirrorbot.outcome import Outcome

if TYPE_CHECKING:
    from mirrorbot.spiders import MirrorSpider

logger = logging.getLogger("mirrorbot")


async def report(spider: "MirrorSpider", outcome: Outcome, sites: Iterable[SiteResult]) -> None:
    item = OutcomeItem(
        outcome=outcome.status.name.lower(),
        status=int(outcome.status),
        headline=outcome.headline,
        output=outcome.output,
        files=outcome.files,
        size=outcome.size,
        archive=outcome.archive,
        sites=to_builtins(list(sites)),
    )
    _restore_log()
    logger.info("%s", outcome_line(spider._job, item))
    # Straight to the feeds, as the pipelines have closed.
    await spider.crawler.signals.send_catch_log_async(signals.item_scraped, item=item, response=None, spider=spider)


def _restore_log() -> None:
    """Scrapyd keeps only its latest few logs, and deletes even that of a job which is still running."""
    handler = get_scrapy_root_handler()
    if isinstance(handler, logging.FileHandler) and not os.path.exists(handler.baseFilename):
        deleted = handler.setStream(open(handler.baseFilename, "a", encoding=handler.encoding))  # noqa: SIM115
        if deleted:
            deleted.close()
