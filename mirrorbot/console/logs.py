"""A quiet log that holds no secret."""

import logging
import re
import sys

from scrapy.settings import BaseSettings

from mirrorbot.job.secret import names_a_secret
from mirrorbot.outcome import Outcome, Status
from mirrorbot.policy.identity import Identity, hide_sessions
from mirrorbot.wording import printable

logger = logging.getLogger("mirrorbot")

SHORTEST_SECRET = 4  # Hiding every "a" or "no" would only garble the log and give the secret away.
_PARAMETER = re.compile(r"""(?<=[?&;])([\w.%-]{1,64})=[^&;#\s<>"')]+""")
_LOGIN_IN_URL = re.compile(r"(?<=://)([^/:@\s]*:)[^/\s]+(?=@)")
_secrets: list[str] = []
_identities: dict[tuple[str, ...], Identity] = {}
_make_record = logging.getLogRecordFactory()


def is_debugging(settings: BaseSettings) -> bool:
    return settings["LOG_LEVEL"] in ("DEBUG", logging.DEBUG)


def quieten(settings: BaseSettings) -> None:
    """Leave out Scrapy's own chatter, unless the user asked for the debug log."""
    settings.set("LOG_LEVEL", "INFO", "addon")
    settings.set("LOG_LEVELS", {"scrapy": "DEBUG" if is_debugging(settings) else "WARNING"}, "addon")
    is_plain = not is_debugging(settings) and not settings["LOG_FILE"]
    settings.set(
        "LOG_FORMAT", "%(message)s" if is_plain else "%(asctime)s [%(name)s] %(levelname)s: %(message)s", "addon"
    )


def keep_out_of_logs(secrets: set[str]) -> None:
    """From now on, hide these texts and session ids in every log record of this process."""
    long_enough = [text for text in secrets if len(text) >= SHORTEST_SECRET]
    escaped = [repr(text)[1:-1] for text in long_enough]
    _secrets[:] = sorted({*_secrets, *long_enough, *escaped}, key=len, reverse=True)
    logging.setLogRecordFactory(_scrubbed_record)


def keep_params_out_of_logs(patterns: tuple[str, ...]) -> None:
    """Also hide the values of these URL parameters, which may be session ids under a name of the site's own."""
    _identities[patterns] = Identity(patterns)


def scrubbed(text: str) -> str:
    for secret in _secrets:
        text = text.replace(secret, "***")
    text = _PARAMETER.sub(_scrubbed_parameter, text)
    return printable(hide_sessions(_LOGIN_IN_URL.sub(r"\1***", text)))


def announce(outcome: Outcome, settings: BaseSettings) -> None:
    for line in outcome.lines:
        logger.info("%s", line)
    logger.log(logging.INFO if outcome.status == Status.DONE else logging.ERROR, "%s", outcome.headline)
    if settings["LOG_FILE"] or (outcome.status != Status.DONE and not settings.getbool("LOG_ENABLED")):
        print(scrubbed(outcome.text()), file=sys.stderr)


def _scrubbed_parameter(pair: re.Match[str]) -> str:
    is_secret = names_a_secret(pair[1]) or any(not identity.of(f"?{pair[0]}") for identity in _identities.values())
    return f"{pair[1]}=***" if is_secret else pair[0]


def _scrubbed_record(*arguments: object, **options: object) -> logging.LogRecord:
    record = _make_record(*arguments, **options)
    text = record.getMessage()
    if record.exc_info:
        text += "\n" + logging.Formatter().formatException(record.exc_info)
    record.msg, record.args, record.exc_info = scrubbed(text), None, None
    return record
