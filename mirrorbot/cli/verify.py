"""Check that a mirror's files are intact and that its local links resolve.

It also lists what the copy still takes from the network. Nothing is requested or changed. The exit status is 1 if a
file is missing or changed, or if a local link leads nowhere.

examples:
  mirrorbot verify mirrors/site
  mirrorbot verify mirrors/site --all
"""

from argparse import ArgumentParser, Namespace
from collections.abc import Iterator
from pathlib import Path
from typing import TYPE_CHECKING

from mirrorbot.errors import MirrorError
from mirrorbot.wording import counted, printable, size_text

if TYPE_CHECKING:
    from mirrorbot.outputs.verify import Findings, Holders

MOST_ROWS = 20


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("folder", metavar="DIR", type=Path, help="the output folder of a job or a batch")
    parser.add_argument("--all", action="store_true", help=f"print whole lists, not their first {MOST_ROWS} rows")


def run(options: Namespace) -> int:
    from mirrorbot.outputs.folders import mirrors_in
    from mirrorbot.outputs.verify import verify

    mirrors = mirrors_in(options.folder) or [options.folder]
    is_batch, damaged = options.folder not in mirrors, []
    for mirror in mirrors:
        try:
            findings = verify(mirror)
            lines, is_damaged = list(_lines(mirror, findings, None if options.all else MOST_ROWS)), findings.is_damaged
        except MirrorError as error:
            if not is_batch:
                raise
            lines, is_damaged = [str(error)], True
        print(printable("\n".join(lines)), end="\n\n" if is_batch else "\n")
        if is_damaged:
            damaged.append(mirror.name)
    if is_batch:
        verdict = f"damage in {', '.join(damaged)}" if damaged else "no damage"
        print(printable(f"Checked {counted(len(mirrors), 'site')}: {verdict}."))
    return int(bool(damaged))


def _lines(mirror: Path, findings: "Findings", most: int | None) -> Iterator[str]:
    lists = {
        "Links that lead online": _rows(findings.linked_online),
        "What pages still load from the network": _rows(findings.loaded_online),
        "Local links that lead nowhere": _rows(findings.dangling),
        "Damaged files": [f"{fault}: {path}" for path, fault in findings.faults.items()],
    }
    for title, rows in lists.items():
        if rows:
            yield f"{title} ({len(rows):,}):"
            yield from (f"  {row}" for row in rows[:most])
            if most and len(rows) > most:
                yield f"  and {len(rows) - most:,} more; --all lists them"
    if findings.needing_server:
        yield f"Browsers limit {counted(findings.needing_server, 'file')} when opened from disk: use mirrorbot serve."
    if findings.unwritten:
        yield f"A run was cut short before it wrote {counted(findings.unwritten, 'document')}: run the job again."
    checked = f"{counted(findings.files, 'file')}, {size_text(findings.size)}"
    if findings.is_damaged:
        yield f"{mirror} is damaged ({checked}). Delete any changed files, and run the job again to restore them."
    elif not findings.files:
        yield f"{mirror} has no copied files yet."
    elif findings.is_localized:
        yield f"{mirror} is intact: {checked}, and every local link resolves."
    else:
        yield f"{mirror} is intact: {checked}. Links were not checked, since the localize step has not run."


def _rows(targets: "dict[str, Holders]") -> list[str]:
    """The targets that most files refer to come first."""
    ranked = sorted(targets.items(), key=lambda item: (-item[1].number, item[0]))
    return [
        f"{target}  in {first}" + (f" and {number - 1:,} more" if number > 1 else "")
        for target, (first, number) in ranked
    ]
