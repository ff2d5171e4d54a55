"""The memory that one large file takes: `python -m tests.benchmarks.big_file [GIGABYTES]`."""

import sys
import tempfile
from pathlib import Path

from tests.benchmarks.measure import nginx
from tests.benchmarks.usage import usage_of
from tests.support import links, page


def main(gigabytes="5"):
    size = int(float(gigabytes) * 10**9)
    with tempfile.TemporaryDirectory() as scratch:
        folder = Path(scratch)
        (folder / "index.html").write_text(page(links("big.bin")))
        with (folder / "big.bin").open("wb") as sparse:
            sparse.truncate(size)
        with nginx(folder) as server:
            for run in ("download", "update"):
                print(f"{gigabytes} GB, {run:9} {usage_of({'start': server.url}, folder)}", flush=True)
        assert next(folder.glob("out/*/big.bin")).stat().st_size == size


if __name__ == "__main__":
    main(*sys.argv[1:])
