"""Looking for a secret in all that a run leaves."""

import gzip
import sqlite3
from contextlib import closing
from urllib.parse import quote, quote_plus

from mirrorbot.store.originals import unpack

DEBUG = ("-L", "DEBUG")


def assert_nowhere(run, *secrets):
    files = [path for path in run.output.rglob("*") if path.is_file()]
    places = {"the log": run.text.encode(), "a file's name": repr(files).encode()}
    places |= {str(path): path.read_bytes() for path in files}
    places |= {str(path): gzip.decompress(path.read_bytes()) for path in files if path.suffix == ".gz"}
    for catalog in (path for path in files if path.read_bytes().startswith(b"SQLite") and ".mirrorbot" in path.parts):
        with closing(sqlite3.connect(catalog)) as db:
            places["an original"] = b"".join(unpack(body) for (body,) in db.execute("SELECT body FROM original"))
    assert "an original" in places
    for secret in secrets:
        for spelling in (secret, quote(secret, safe=""), quote_plus(secret)):
            found = [place for place, content in places.items() if spelling.encode() in content]
            assert not found, f"{spelling} is in {found}"
