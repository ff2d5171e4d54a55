"""Show a job without its secrets."""

import re
import sys
from base64 import b64encode
from collections.abc import Iterator
from typing import Any
from urllib.parse import quote, quote_plus, unquote, urlsplit

import yaml

from mirrorbot.job.readers import Section
from mirrorbot.job.schema import JOB, Job
from mirrorbot.job.secret import HIDDEN, Secret, looks_secret

# Scrubbing a value such as "en" would garble the log and hide nothing.
_PUBLIC_HEADER = r"(?i)accept(-\w+)?|cache-control|pragma|dnt|user-agent|sec-.*|upgrade-insecure-requests"
_PASSWORD_IN_URL = r"(?<=://)([^/:@\s]*:)([^/\s]+)(?=@)"


def secrets_of(job: Job) -> set[str]:
    """Every text to scrub from logs, in each spelling that a request gives it."""
    logins = [(login.user, login.password.value) for login in job.session.auth]
    texts = set(_secret_settings(job.settings))
    for server in (job.network.proxy, job.notify.smtp if job.notify else None):
        if server and (url := urlsplit(server.value)).password:
            logins.append((unquote(url.username or ""), unquote(url.password or "")))
            texts.add(url.password or "")
    for user, password in logins:
        texts |= {password or user, b64encode(f"{user}:{password}".encode(errors="replace")).decode()}
    for name, header in job.network.headers.items():
        if header.from_env or not re.fullmatch(_PUBLIC_HEADER, name):
            texts.add(header.value)
        if name.lower().endswith("authorization"):
            texts.add(header.value.partition(" ")[2].strip())
    for form in job.session.forms:
        texts |= {field.value for name, field in form.fields.items() if field.from_env or looks_secret(name)}
    encoded = [text.encode(errors="replace") for text in texts]
    return (texts | {quote(text, safe="") for text in encoded} | {quote_plus(text) for text in encoded}) - {""}


def dump_job(job: Job, *, everything: bool) -> str:
    """The job as YAML: every key, or only those that differ from the defaults."""
    keys = JOB.show(job) if everything else changed_keys(JOB, job, Job())
    if "settings" in keys:
        keys["settings"] = _hidden_settings(keys["settings"])
    return to_yaml(keys)


def changed_keys(section: Section, value: Any, default: Any) -> dict[str, Any]:
    keys = {}
    for name, key in section.keys.items():
        item, usual = getattr(value, name), getattr(default, name)
        if isinstance(key.reader, Section) and usual is not None:
            if changes := changed_keys(key.reader, item, usual):
                keys[name] = changes
        elif item != usual:
            keys[name] = key.reader.show(item)
    if isinstance(value, Job) and value.sample and value.limits.time is None:
        keys.setdefault("limits", {})["time"] = None
    return keys


def to_yaml(keys: dict[str, Any]) -> str:
    return yaml.dump(keys, Dumper=_Dumper, sort_keys=False, allow_unicode=True, width=sys.maxsize)


def escaped(text: str) -> str:
    """The text as a job file must write it, so that it is not read as naming a variable."""
    return text.replace("${", "$${")


class Verbatim(str):
    """Text that is written as it is, so that its ${NAME} is read from the environment."""

    __slots__ = ()


class _Dumper(yaml.SafeDumper):
    def ignore_aliases(self, data: Any) -> bool:
        return True

    def increase_indent(self, flow: bool = False, indentless: bool = False) -> None:
        super().increase_indent(flow, indentless=False)

    def represent_data(self, data: Any) -> yaml.Node:
        if isinstance(data, Verbatim):
            return self.represent_scalar("tag:yaml.org,2002:str", str(data), style='"')
        if isinstance(data, Secret):
            return self.represent_str(HIDDEN)
        if isinstance(data, list | tuple):
            is_short = all(isinstance(item, str | int) for item in data) and len(str(data)) < 70
            return self.represent_sequence(
                "tag:yaml.org,2002:seq", data, flow_style=is_short and "://" not in str(data)
            )
        if isinstance(data, dict | int | float | None):
            return super().represent_data(data)
        return self.represent_str(escaped(str(data)))


def _secret_settings(value: Any, name: str = "") -> Iterator[str]:
    if isinstance(value, dict):
        for key, item in value.items():
            yield from _secret_settings(key)
            yield from _secret_settings(item, str(key))
    elif isinstance(value, list | tuple):
        for item in value:
            yield from _secret_settings(item, name)
    elif looks_secret(name) and not isinstance(value, bool | None):
        yield str(value)
    elif isinstance(value, str):
        yield from (match[2] for match in re.finditer(_PASSWORD_IN_URL, value))


def _hidden_settings(value: Any, name: str = "") -> Any:
    if isinstance(value, dict):
        return {_hidden_settings(key): _hidden_settings(item, str(key)) for key, item in value.items()}
    if isinstance(value, list | tuple):
        return [_hidden_settings(item, name) for item in value]
    if looks_secret(name) and not isinstance(value, bool | None):
        return HIDDEN
    return re.sub(_PASSWORD_IN_URL, rf"\1{HIDDEN}", value) if isinstance(value, str) else value
