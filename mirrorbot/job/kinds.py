"""The kinds of value that the schema's keys take."""

from collections.abc import Callable
from pathlib import Path

from mirrorbot import __version__
from mirrorbot.job import addresses, values
from mirrorbot.job.readers import ListOf, MapOf, SecretValue, Value
from mirrorbot.job.special_readers import Setting

_BEFORE_ANOTHER_URL = r"(?i)[,\s](?<![,\s]{2})[,\s]*(?=https?://)"


def number(least: int, most: int | None = None) -> Value:
    return Value("number" if most is None else f"{least} to {most}", values.whole_number(least, most))


def one_of(*words: str) -> Value:
    return Value(", ".join(f"`{word}`" for word in words), values.choice(*words))


def any_of(*words: str) -> ListOf:
    return ListOf(Value("words", values.choice(*words)), r"[,\s]")


def _limit(kind: str, parse: Callable[[str], float], show: Callable[..., object] | None = None) -> Value:
    def parse_limit(text: str) -> float:
        if text.strip().startswith("-") or not (limit := parse(text)):
            raise ValueError("expected more than 0; write null for no limit")
        return limit

    return Value(kind, parse_limit, show, null=True)


def _parse_connections(text: str) -> int | None:
    try:
        return None if values.as_key(text) == "auto" else values.whole_number(1, 1000)(text)
    except ValueError as error:
        raise ValueError(f"{error}, or auto") from None


def _parse_timeout(text: str) -> float:
    if not (seconds := values.parse_duration(text)):
        raise ValueError("expected more than 0")
    return seconds


def _parse_bandwidth(text: str) -> int | None:
    return values.parse_size(text.strip().lower().removesuffix("/s")) or None


def _parse_folder(text: str) -> Path:
    try:
        return Path(_parse_filled_line(text)).expanduser()
    except RuntimeError:
        raise ValueError("~ names no known user") from None


def _parse_filled_line(text: str) -> str:
    if not text.strip():
        raise ValueError("expected some text")
    return values.parse_line(text)


def _setting_identity(name: str) -> str:
    if name != name.upper():
        raise ValueError(f"Scrapy's settings are in capitals; did you mean {name.upper()[:60]}?")
    return name


class _Connections(Value):
    def show(self, value: int | None) -> int | str:
        return value or "auto"


FLAG = Value("true or false", values.parse_flag)
TEXT = Value("text", str)
LINE = Value("text", _parse_filled_line)
USER_AGENT = Value("text", lambda text: _parse_filled_line(text).replace("<version>", __version__))
SIZE = Value("size", values.parse_size, values.format_size)
DURATION = Value("duration", values.parse_duration, values.format_duration)
TIMEOUT = Value("duration", _parse_timeout, values.format_duration)
COUNT_LIMIT = _limit("number", values.whole_number(0))
SIZE_LIMIT = _limit("size", values.parse_size, values.format_size)
TIME_LIMIT = _limit("duration", values.parse_duration, values.format_duration)
BANDWIDTH = Value("size", _parse_bandwidth, values.format_size, null=True)
CONNECTIONS = _Connections("`auto` or number", _parse_connections, null=True)
FOLDER = Value("path", _parse_folder, str)
FILE_NAME = Value("file name", values.parse_file_name)
EXTENSION = Value("extension", values.parse_extension, null=True)

URL = Value("URL", addresses.parse_url, null=True)
BASE_URL = Value("URL", addresses.parse_base_url, null=True)
HOST = Value("host", addresses.parse_host)
EMAIL = Value("address", addresses.parse_email, null=True)
START_URLS = ListOf(Value("URLs", addresses.parse_login_url), _BEFORE_ANOTHER_URL)
URLS = ListOf(Value("URLs", addresses.parse_url), _BEFORE_ANOTHER_URL)
EMAILS = ListOf(Value("addresses", addresses.parse_email), "[,;]")

URL_PATTERN = Value("URL pattern", addresses.parse_url_pattern)
URL_PATTERNS = ListOf(Value("URL patterns", addresses.parse_url_pattern), argument_separator=",")
HOST_PATTERNS = ListOf(Value("host patterns", addresses.parse_host_pattern), ",")
TYPE_PATTERNS = ListOf(Value("MIME type patterns", values.parse_type_pattern), ",")
PARAMETER_PATTERNS = ListOf(Value("patterns", values.parse_pattern), ",")
PHRASES = ListOf(Value("phrases", values.parse_pattern))

PASSWORD = SecretValue("text")
PROXY = SecretValue("`host:port` or URL", addresses.parse_proxy, null=True)
SMTP = SecretValue("URL", addresses.parse_smtp)
HEADERS = MapOf("map", SecretValue("text", values.parse_line), lambda name: values.parse_header_name(name).lower())
FIELDS = MapOf("map", PASSWORD)
SETTINGS = MapOf("map", Setting(), _setting_identity)
