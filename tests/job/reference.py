"""Writes the tables of docs/job-reference.md from the schema: `python -m tests.job.reference`."""

from pathlib import Path

from msgspec import structs

from mirrorbot import __version__
from mirrorbot.job.dump import to_yaml
from mirrorbot.job.readers import ListOf, Section, dotted
from mirrorbot.job.schema import JOB

PAGE = Path(__file__).parents[2] / "docs" / "job-reference.md"
MARKER = "<!-- The rest is written from mirrorbot/job/schema.py by: python -m tests.job.reference -->\n"


def current_page():
    """The page's own introduction, then a table for each section."""
    introduction = PAGE.read_text("utf-8").partition(MARKER)[0]
    return introduction + MARKER + "".join(_tables(JOB, "", "## Top-level keys"))


def _tables(section, prefix, heading):
    yield f"\n{heading}\n\n{section.schema.__doc__}\n\n| Key | Value | Default | Meaning |\n| --- | --- | --- | --- |\n"
    fields = {field.name: field for field in structs.fields(section.schema)}
    inner = {}
    for name, (reader, description) in section.keys.items():
        if isinstance(reader, Section):
            inner[reader.schema] = reader, name, f"## `{name}`"
            continue
        if isinstance(reader, ListOf) and isinstance(reader.item, Section):
            inner[reader.item.schema] = reader.item, "", f"### Each of the {reader.item.kind}"
        cells = (f"`{dotted(prefix, name)}`", reader.kind, _default(fields[name], reader), description)
        yield "| " + " | ".join(cell.replace("|", r"\|") for cell in cells) + " |\n"
    for arguments in inner.values():
        yield from _tables(*arguments)


def _default(field, reader):
    if field.required:
        return "required"
    shown = reader.show(field.default_factory() if callable(field.default_factory) else field.default)
    if shown in (None, [], {}):
        return ""
    return f"`{to_yaml({'key': shown}).removeprefix('key: ').strip().replace(__version__, '<version>')}`"


if __name__ == "__main__":
    PAGE.write_text(current_page(), "utf-8")
