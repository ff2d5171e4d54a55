"""Sperowider's configuration files."""

import re

from mirrorbot.errors import JobError
from mirrorbot.job.importers.draft import Draft, exact_url, rule
from mirrorbot.job.importers.elements import Element
from mirrorbot.job.importers.java_regex import python_regex
from mirrorbot.job.values import format_duration

_STEPS = {"download": "download", "rectify": "localize", "index": "index"}


def read_sperowider(root: Element, draft: Draft) -> None:
    draft.copy("default_target", root["default-target-name"] or root["default-target"])
    names = set()
    for config in root.all("sperowider-config"):
        name = config["target-name"].text
        if not name or name in names:
            raise JobError(f"{config.file}, line {config.line}: each {config.label} needs a target-name of its own")
        names.add(name)
        draft.begin_target(name, config)
        _read_target(config, draft)


def _read_target(config: Element, draft: Draft) -> None:
    draft.set_start(config["locations"]["starting-url"])
    draft.copy("output", config["locations"]["download-root"])
    command = config["command"]
    steps = [step for action, step in _STEPS.items() if command["action"][action].flag(False)]
    if command["action"]:
        draft.set("steps", steps, command["action"])
    _read_filter(config["url-filter"], draft)
    if limit := command["limit"].number():
        draft.set("limits.files", limit, command)
    if throttle := command["throttle"].number():
        draft.set("network.delay", format_duration(throttle / 1000), command)
    _read_model(config["model"], draft, downloads="download" in steps or not command["action"])
    if log_config := config["logging"]["log4j-config-filename"]:
        draft.note(log_config, "log4j-config-filename has no equivalent; see settings.LOG_FILE and settings.LOG_LEVEL")


def _read_model(model: Element, draft: Draft, *, downloads: bool) -> None:
    repository = model["repository"]
    starts_afresh = repository["delete-old-data"].flag(False)
    model_class = model["class-name"].text.rpartition(".")[2]
    if downloads and model_class == "BasicSperowiderModel":
        draft.set("update.state", "memory", model)
    elif downloads and starts_afresh:
        draft.set("update.state", "fresh", repository)
    if model_class not in ("", "SperowiderModel", "BasicSperowiderModel"):
        draft.note(model, f"the model {model_class} has no equivalent; the usual catalog is kept")
    if repository["name"]:
        draft.note(repository, "the repository's name has no equivalent; the catalog is in the output's .mirrorbot")
    for spider_map in (model["support-spider-map"], repository["support-spider-map"]):
        if spider_map:
            draft.note(spider_map, "support-spider-map is not needed; mirrorbot why always shows how a URL was found")


def _read_filter(url_filter: Element, draft: Draft) -> None:
    if not url_filter:
        return
    filter_class = url_filter["class-name"].text.rpartition(".")[2] or "SimpleURLFilter"
    read = {"simpleurlfilter": _simple_pattern, "regexurlfilter": _regex_pattern}.get(filter_class.lower())
    if not read:
        draft.note(url_filter, f"the filter {filter_class} has no equivalent; the start URL's folder is copied")
        return
    includes, excludes = (
        [entry["pattern"].parsed(read) for group in url_filter.all(f"{name}s") for entry in group.all(name)]
        for name in ("include", "exclude")
    )
    # The includes alone bound the crawl, and rules cannot widen a scope.
    draft.set("scope.within", "anywhere", url_filter)
    rules = [*(rule(False, pattern) for pattern in excludes), *(rule(True, pattern) for pattern in includes)]
    draft.set_rules("rules.follow", [*rules, rule(False, "*")], url_filter)
    if not includes:
        draft.note(url_filter, "the filter includes nothing, so only the start page is copied")
    if any(not pattern.startswith("re:") and not pattern.endswith("*") for pattern in includes + excludes):
        draft.note(url_filter, "wildcards now ignore letter case and a URL's query, so *.zip also matches /A.ZIP?dl=1")


def _simple_pattern(text: str) -> str:
    text = text.strip()
    if not re.match(r"(?i)\*|https?[:*]", text):
        return "re:^" + ".*".join(map(re.escape, text.split("*"))) + "$"
    return text if "*" in text else exact_url(text)


def _regex_pattern(text: str) -> str:
    return f"re:^(?:{python_regex(text)})$"
