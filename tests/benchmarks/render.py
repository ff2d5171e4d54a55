"""Pages a second with `render: true`: `python -m tests.benchmarks.render [FOLDER...]`.

A FOLDER holds a static site with an index.html, of which the first files are copied. With none, an application is
generated whose pages each fetch their data.
"""

import json
import sys
from pathlib import Path

from tests.benchmarks.measure import MIRRORBOT, measure, nginx, scratch
from tests.support import page

PAGES = 60
MOST_FILES = 80
SCRIPT = """
const { text, links } = await (await fetch(location.pathname.replace(".html", ".json"))).json();
document.body.innerHTML = `<p>${text}</p>` + links.map((link) => `<a href="${link}">${link}</a>`).join(" ");
"""


def application(folder):
    names = ["index", *map(str, range(1, PAGES))]
    (folder / "app.js").write_text(SCRIPT)
    for name in names:
        (folder / f"{name}.html").write_text(page('<script type="module" src="/app.js"></script>'))
        content = {"text": f"Page {name}. " * 200, "links": [f"/{other}.html" for other in names]}
        (folder / f"{name}.json").write_text(json.dumps(content))


def report(name, site):
    with nginx(site) as server, scratch() as folder:
        job = {"start": server.url, "output": "copy", "render": True}
        job |= {"scope": {"requisites": "in_scope"}, "limits": {"files": MOST_FILES}}
        seconds = measure(*MIRRORBOT, "run", json.dumps(job), folder=folder).seconds
        pages = len(list(folder.glob("copy/127.*/**/*.html")))
        _, statuses = server.take_log()
    print(f"{name}: {pages} pages in {seconds:.1f} s, {pages / seconds:.1f} a second, {statuses.total()} requests")


def main(folders):
    for folder in folders:
        report(Path(folder).name, folder)
    if not folders:
        with scratch() as folder:
            application(folder)
            report("application", folder)


if __name__ == "__main__":
    main(sys.argv[1:])
