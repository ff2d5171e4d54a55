"""Where the job and Scrapy's settings speak of the same things."""

import logging
from collections.abc import Callable
from typing import Any

from scrapy.settings import SETTINGS_PRIORITIES, BaseSettings, default_settings
from scrapy.utils.misc import load_object

from mirrorbot.errors import JobError
from mirrorbot.job import Job

_COMPONENT_LISTS = ("ADDONS", "DOWNLOADER_MIDDLEWARES", "EXTENSIONS", "ITEM_PIPELINES", "SPIDER_MIDDLEWARES")

# Settings of the stock components that ours stand in for, each with its job key and how it is read.
_STAND_INS: dict[str, tuple[str, Callable[[BaseSettings, str], object]]] = {
    "COOKIES_ENABLED": ("session.cookies", BaseSettings.getbool),
    "DEPTH_LIMIT": ("limits.depth", lambda settings, name: settings.getint(name) or None),
    "DOWNLOAD_TIMEOUT": ("network.timeout", BaseSettings.getfloat),
    "RETRY_TIMES": ("network.retries", BaseSettings.getint),
    "RETRY_ENABLED": ("network.retries", lambda settings, name: None if settings.getbool(name) else 0),
    "ROBOTSTXT_OBEY": ("network.robots", BaseSettings.getbool),
}


def reconcile(job: Job, settings: BaseSettings) -> Job:
    """Lay the job's `settings` over Scrapy's, and let those fill in the keys that the job leaves alone."""
    for name, value in job.settings.items():
        _check(name, value)
    for name, value in job.settings.items():
        if isinstance(settings[name], BaseSettings):
            settings[name].update(BaseSettings({name: value}).getdict(name), "spider")
            value = settings[name]
        settings.set(name, value, "spider")
    changes = {}
    for name, (key, read) in _STAND_INS.items():
        if is_set_by_user(settings, name):
            _check(name, settings[name])
            section, _, field = key.partition(".")
            given, default = (getattr(getattr(each, section), field) for each in (job, Job()))
            if given == default and (value := read(settings, name)) not in (None, default):
                changes[key] = value
    return job.changed(changes)


def is_set_by_user(settings: BaseSettings, name: str) -> bool:
    return (settings.getpriority(name) or 0) > SETTINGS_PRIORITIES["addon"]


def _check(name: str, value: Any) -> None:
    """Scrapy reads a setting only when it needs it, and answers a wrong one with a traceback."""
    given, default = BaseSettings({name: value}), getattr(default_settings, name, None)
    expected = "another value"
    try:
        if isinstance(default, bool):
            expected = "true or false"
            given.getbool(name)
        elif isinstance(default, int | float):
            expected = "a number"
            given.getfloat(name)
        elif isinstance(default, dict):
            expected = "a map"
            entries = given.getdict(name)
            if name in _COMPONENT_LISTS:
                expected = "a map of classes to numbers"
                for path, order in entries.items():
                    _check_class(name, path)
                    float(order or 0)
            elif name == "FEEDS":
                expected = "a map of files to their options, such as {items.csv: {format: csv}}"
                list(map(dict, entries.values()))
        elif isinstance(default, str) and default.startswith("scrapy.") and value:
            _check_class(name, value)
        elif name == "LOG_LEVEL":
            expected = "DEBUG, INFO, WARNING, ERROR or CRITICAL"
            logging.NullHandler(value)
        elif name == "LOG_FORMAT":
            expected = "a format such as '%(message)s'"
            logging.Formatter(value)
        elif name == "LOG_FILE" and value:
            expected = "a path"
            open(f"{value}", "a").close()
    except (TypeError, ValueError):
        raise JobError(f"settings.{name}: expected {expected}") from None
    except OSError as error:
        raise JobError(f"settings.{name}: cannot write to {value}: {error.strerror}") from None


def _check_class(name: str, path: Any) -> None:
    try:
        load_object(path)
    except (ImportError, NameError, TypeError, ValueError) as error:
        raise JobError(f"settings.{name}: cannot load {path}: {error}") from None
