"""Find a job, choose its target and lay the arguments over it."""

from collections.abc import Iterator, Mapping
from pathlib import Path, PurePath
from types import MappingProxyType
from typing import TYPE_CHECKING

from msgspec.structs import replace

from mirrorbot.errors import JobError
from mirrorbot.job.assembly import argument_layer, assemble_job
from mirrorbot.job.nodes import Node, Origin
from mirrorbot.job.schema import Job
from mirrorbot.job.targets import with_target
from mirrorbot.job.text_files import MAX_JOB_BYTES, check_size, decode, read_bytes
from mirrorbot.job.values import did_you_mean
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
    elif is_inline(source):
        check_size(len(source), "inline job", MAX_JOB_BYTES)
        root = parse_yaml(source, Origin("inline job"))
    else:
        try:
            file, origin = find_job_file(source)
        except (OSError, RuntimeError, ValueError) as error:
            raise JobError(f"the job file cannot be read: {getattr(error, 'strerror', error)}") from None
        name = None if _is_stream(file) else PurePath(file.name).stem
        data = read_bytes(file, origin.name, MAX_JOB_BYTES)
        if file.name.lower().endswith(_OLDER_TOOLS) or data.lstrip().startswith(b"<?xml"):
            from mirrorbot.job.importers import import_job

            root, notes = import_job(data, origin.name)
        else:
            root = parse_yaml(decode(data, origin.name), origin)
    arguments = [argument_layer(key, value, Origin(f"-a {key}")) for key, value in overrides.items()]
    return replace(assemble_job([*with_target(root, target), *arguments], name), notes=notes)


def is_inline(source: str) -> bool:
    return "\n" in source or source.lstrip().startswith("{")


def find_job_file(source: str) -> "tuple[Traversable, Origin]":
    if ": " in source and not Path(source).exists():
        raise JobError("there is no such job file; an inline job of one line goes in braces: {start: example.org}")
    if "://" in source:
        raise JobError("a job is a file, not a URL; to copy a site, give its URL as -a start=URL")
    path = Path(source).expanduser()
    if path.exists() and not path.is_dir():
        return path, Origin(source, Path() if _is_stream(path) else path.parent)
    known = []
    for label, folder in _job_folders():
        for name in (source, f"{source}.yaml", f"{source}.yml"):
            *parents, last = PurePath(name).parts or (name,)
            parent = folder.joinpath(*parents) if parents else folder
            if parent.joinpath(last).is_file():
                return parent.joinpath(last), Origin(label + name, parent)
        known += [file.name for file in folder.iterdir() if file.name.endswith((".yaml", ".yml"))]
    hint = did_you_mean(f"{path.stem}.yaml", known) or (f"; there are {', '.join(sorted(set(known)))}" if known else "")
    raise JobError(f"{source[:200]}: there is no such job file, here or in jobs/{hint}")


def _is_stream(file: "Traversable") -> bool:
    """Standard input or a shell's <(...), whose name and folder say nothing of the job."""
    return isinstance(file, Path) and file.parent.as_posix() in ("/dev", "/dev/fd", "/proc/self/fd")


def _job_folders() -> "Iterator[tuple[str, Traversable]]":
    if Path("jobs").is_dir():
        yield "jobs/", Path("jobs")
    from importlib.resources import files

    try:
        yield "bundled ", files(_BUNDLED_PACKAGE)
    except ModuleNotFoundError:
        return
