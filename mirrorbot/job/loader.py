"""Find a job, choose its target and lay the arguments over it."""

import os
from collections.abc import Iterator, Mapping
from pathlib import Path, PurePath
from types import MappingProxyType
from typing import TYPE_CHECKING

from msgspec.structs import replace

from mirrorbot.errors import JobError
from mirrorbot.job.assembly import TARGET_KEYS, argument_layer, assemble_job, check_key_names
from mirrorbot.job.nodes import Node, Origin
from mirrorbot.job.readers import pairs_of
from mirrorbot.job.schema import Job
from mirrorbot.job.text_files import MAX_JOB_BYTES, check_size, decode, read_bytes
from mirrorbot.job.values import as_key, did_you_mean
from mirrorbot.job.yaml_nodes import parse_yaml

if TYPE_CHECKING:
    from importlib.resources.abc import Traversable

_BUNDLED_PACKAGE = "mirrorbot_jobs"
_OLDER_TOOLS = (".xml", ".suck")


def load_job(source: str | None, overrides: Mapping[str, str] = MappingProxyType({}), target: str | None = None) -> Job:
    """`source` is a path, the name of a job in jobs/ or of a bundled one, or the job's own text."""
    notes: tuple[str, ...] = ()
    name = None
    if not source:
        if not overrides:
            raise JobError("no job was given; add -a job=site.yaml or -a start=https://example.org/")
        root = Node({}, Origin("no job file (-a job=site.yaml)"))
    elif "\n" in source or source.lstrip().startswith("{"):
        check_size(len(source), "inline job", MAX_JOB_BYTES)
        root = parse_yaml(source, Origin("inline job"))
    else:
        file, origin = _find(source)
        name = PurePath(file.name).stem
        data = read_bytes(file, origin.name, MAX_JOB_BYTES)
        if file.name.lower().endswith(_OLDER_TOOLS):
            from mirrorbot.job.importers import import_job

            root, notes = import_job(data, origin)
        else:
            root = parse_yaml(decode(data, origin.name), origin)
    arguments = [argument_layer(key, value, Origin(f"-a {key}")) for key, value in overrides.items()]
    return replace(assemble_job([*_with_target(root, target), *arguments], name), notes=notes)


def _find(source: str) -> "tuple[Traversable, Origin]":
    if "://" in source:
        raise JobError("a job is a file, not a URL; to copy a site, give its URL as -a start=URL")
    path = Path(os.path.expanduser(source))
    if os.path.exists(path) and not os.path.isdir(path):
        return path, Origin(source, path.parent)
    known = []
    for label, folder in _job_folders():
        for name in (source, f"{source}.yaml", f"{source}.yml"):
            *parents, last = PurePath(name).parts or (name,)
            parent = folder.joinpath(*parents) if parents else folder
            if _is_file(parent.joinpath(last)):
                return parent.joinpath(last), Origin(label + name, parent)
        known += [file.name for file in folder.iterdir() if file.name.endswith((".yaml", ".yml"))]
    hint = did_you_mean(f"{path.stem}.yaml", known) or (f"; there are {', '.join(sorted(set(known)))}" if known else "")
    if ": " in source:
        raise JobError("there is no such job file; an inline job of one line goes in braces: {start: example.org}")
    raise JobError(f"{source[:200]}: there is no such job file, here or in jobs/{hint}")


def _is_file(file: "Traversable") -> bool:
    return os.path.isfile(file) if isinstance(file, Path) else file.is_file()


def _job_folders() -> "Iterator[tuple[str, Traversable]]":
    if os.path.isdir("jobs"):
        yield "jobs/", Path("jobs")
    from importlib.resources import files

    try:
        yield "bundled ", files(_BUNDLED_PACKAGE)
    except ModuleNotFoundError:
        return


def _with_target(root: Node, wanted: str | None) -> list[Node]:
    """The job's own keys, then those of the chosen target."""
    pairs = pairs_of(root, "")
    special = {as_key(name): node for name, node in pairs.items() if as_key(name) in TARGET_KEYS}
    base = root.holding({name: node for name, node in pairs.items() if as_key(name) not in TARGET_KEYS})
    targets = pairs_of(special["targets"], "targets") if "targets" in special else {}
    asker = Node("", Origin("-a target"))
    if not wanted and "default_target" in special and not special["default_target"].is_null:
        asker = special["default_target"]
        wanted = asker.text("default_target")
    names = ", ".join(targets)
    if not wanted:
        if targets:
            raise JobError(f"{root.origin.name}: choose a target with -a target=NAME, or set default_target: {names}")
        return [base]
    if wanted not in targets:
        hint = did_you_mean(wanted, list(targets)) or (f"; there are {names}" if targets else "; the job has none")
        raise asker.error("", f"unknown target {wanted}{hint}")
    for layer in targets.values():
        check_key_names(layer)
    return [base, targets[wanted]]
