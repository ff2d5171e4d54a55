"""A quiet log that holds no secret."""

import logging
import sys

from scrapy.settings import BaseSettings

from mirrorbot.outcome import Outcome, Status
from mirrorbot.policy.identity import hide_sessions
from mirrorbot.wording import printable

logger = logging.getLogger("mirrorbot")

SHORTEST_SECRET = 4  # Hiding every "a" or "no" would only garble the log and give the secret away.
_secrets: list[str] = []
_make_record = logging.getLogRecordFactory()


def quieten(settings: BaseSettings) -> None:
    """Leave out Scrapy's own chatter, unless the user asked for the debug log."""
    settings.set("LOG_LEVEL", "INFO", "addon")
    is_debugging = settings["LOG_LEVEL"] in ("DEBUG", logging.DEBUG)
    settings.set("LOG_LEVELS", {"scrapy": "DEBUG" if is_debugging else "WARNING"}, "addon")
    is_plain = not is_debugging and not settings["LOG_FILE"]
    settings.set(
        "LOG_FORMAT", "%(message)s" if is_plain else "%(asctime)s [%(name)s] %(levelname)s: %(message)s", "addon"
    )


def keep_out_of_logs(secrets: set[str]) -> None:
    """From now on, hide these texts and session ids in every log record of this process."""
    _secrets[:] = sorted(
        {*_secrets, *(text for text in secrets if len(text) >= SHORTEST_SECRET)}, key=len, reverse=True
    )
    logging.setLogRecordFactory(_scrubbed_record)


def scrubbed(text: str) -> str:
    for secret in _secrets:
        text = text.replace(secret, "***")
    return printable(hide_sessions(text))


def announce(outcome: Outcome, settings: BaseSettings) -> None:
    for line in outcome.lines:
        logger.info("%s", line)
    logger.log(logging.INFO if outcome.status == Status.DONE else logging.ERROR, "%s", outcome.headline)
    if settings["LOG_FILE"] or (outcome.status != Status.DONE and not settings.getbool("LOG_ENABLED")):
        print(scrubbed(outcome.text()), file=sys.stderr)


def _scrubbed_record(*arguments: object, **options: object) -> logging.LogRecord:
    record = _make_record(*arguments, **options)
    text = record.getMessage()
    if record.exc_info:
        text += "\n" + logging.Formatter().formatException(record.exc_info)
    record.msg, record.args, record.exc_info = scrubbed(text), None, None
    return record
