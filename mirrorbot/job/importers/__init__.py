"""Read the job files of JoBo, Sperowider and ItSucks."""

from collections.abc import Callable, Iterator
from pathlib import Path
from textwrap import fill

from mirrorbot.errors import JobError
from mirrorbot.job.dump import to_yaml
from mirrorbot.job.importers.draft import Draft
from mirrorbot.job.importers.elements import Element, parse_xml
from mirrorbot.job.importers.itsucks import read_itsucks
from mirrorbot.job.importers.jobo import read_jobo
from mirrorbot.job.importers.sperowider import read_sperowider
from mirrorbot.job.nodes import Node, Origin
from mirrorbot.job.readers import pairs_of
from mirrorbot.job.schema import JOB, Job
from mirrorbot.job.text_files import MAX_JOB_BYTES, read_bytes

_TOOLS: dict[str, tuple[str, Callable[[Element, Draft], None]]] = {
    "jobo": ("JoBo", read_jobo),
    "sperowider-configs": ("Sperowider", read_sperowider),
    "serializedjobs": ("ItSucks", read_itsucks),
}


def import_job(data: bytes, name: str) -> tuple[Node, tuple[str, ...]]:
    """The keys of an older tool's job, and the notes on what did not carry over."""
    _, draft = _read(data, name, for_print=False)
    return draft.layer(Origin(name, reads_env=False)), tuple(draft.notes)


def convert(path: str | Path, reworded: Callable[[str], str] = str) -> tuple[str, list[str]]:
    """An older tool's job as a YAML job with no passwords, and the notes, which it also has as comments."""
    path = Path(path)
    data = read_bytes(path, str(path), MAX_JOB_BYTES)
    tool, draft = _read(data, str(path), for_print=True)
    layer, _ = import_job(data, str(path))
    notes = [*draft.notes, *(f"fix before running: {problem}" for problem in _problems_in(layer))]
    comments = [_comment(f"Converted from the {tool} job {path.name}. Line numbers are that file's.", "# ")]
    comments += [_comment(reworded(note), "# - ") for note in notes]
    return "\n".join([*comments, "", to_yaml(draft.keys())]), notes


def _read(data: bytes, name: str, *, for_print: bool) -> tuple[str, Draft]:
    root = parse_xml(data, name)
    if root.name.lower() not in _TOOLS:
        raise JobError(f"{name}, line {root.line}: {root.label} does not start a job of JoBo, Sperowider or ItSucks")
    tool, read = _TOOLS[root.name.lower()]
    draft = Draft(for_print=for_print)
    read(root, draft)
    lines: dict[str, dict[int, None]] = {}
    for element in root.unread():
        lines.setdefault(element.label, {})[element.line] = None
    if lines:
        unread = (f"{label} (line {', '.join(map(str, numbers))})" for label, numbers in lines.items())
        draft.note(None, f"left out, having no equivalent or being set again further down: {', '.join(unread)}")
    draft.notes = [_one_line(note) for note in draft.notes]
    return tool, draft


def _problems_in(root: Node) -> Iterator[str]:
    """Values that the older tool took unchecked. They are kept, since a job without its proxy must not run."""
    keys = pairs_of(root, "")
    for layer in pairs_of(keys["targets"], "").values() if "targets" in keys else [root]:
        try:
            JOB.merge([layer], "", Job())
        except JobError as error:
            yield str(error).removeprefix(f"{root.origin.name}, ")


def _one_line(text: str) -> str:
    return "".join(character if character.isprintable() else " " for character in text)


def _comment(text: str, marker: str) -> str:
    return fill(_one_line(text), 118, initial_indent=marker, subsequent_indent="#   ", break_on_hyphens=False)
