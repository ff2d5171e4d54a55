"""docs/catalog.md describes the catalog as it is."""

import re

from mirrorbot.store.database import APPLICATION_ID, FORMAT
from mirrorbot.store.records import State
from tests.outputs.filling import START, filling
from tests.support import ROOT

MANUAL = (ROOT / "docs/catalog.md").read_text("utf-8")


def test_the_version_and_the_states():
    assert f"**format {FORMAT}**" in MANUAL and f"0x{APPLICATION_ID:X}" in MANUAL
    assert re.findall(r"^\| (\d) \| (\w+)", MANUAL, re.MULTILINE) == [
        (f"{each:d}", each.name.lower()) for each in State
    ]


def test_the_tables_and_the_example(tmp_path):
    with filling(tmp_path) as filler:
        filler.visit("missing", State.BROKEN, status=404)
        query = filler.catalog.db.execute
        tables = [name for (name,) in query("SELECT name FROM sqlite_master WHERE type = 'table'")]
        assert re.findall(r"^\| `(\w+)`", MANUAL.partition("## Tables")[2], re.MULTILINE) == tables
        assert query(re.search(r"(?s)```sql(.*?)```", MANUAL)[1]).fetchall() == [(f"{START}missing", 404, START)]
