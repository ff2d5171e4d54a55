"""A seeded site with all that makes the order of replies matter, and a way to compare its copies."""

import random
import tarfile
from dataclasses import replace

import yaml

from tests.support import Reply, links, page, png, redirect, scratch_folder

CRAWL = ("crawl", "mirror", "-a", "job=job.yaml")
ALL_STEPS = ["download", "localize", "index", "archive"]
CLASHING = ["/Tea.html", "/tea.html", "/about", "/about.html", "/CUP/a.html", "/cup/a.html", "/cup/A.html", "/data/a"]
TWINS = ["/docs/", "/docs/index.html", "/faq/index.html", "/faq/"]
WORDS = ["amber", "birch", "cedar", "dune", "ember", "fjord", "grove", "heath", "inlet", "juniper", "kelp", "loam"]
# They tell of a run, with its times and with what was new to it.
REPORTS = ("_mirrorbot/report.html", "_mirrorbot/urls.csv")


def serve_tangle(site, pages=60, edition=1):
    """A later `edition` changes some files, drops some and adds others. Each reply is late by a different time."""
    chance, jitter = random.Random(1), random.Random()
    targets = [f"/part-{number % 7}/{number}.html" for number in range(pages)] + CLASHING
    others = [*TWINS, "/data", "/moved", "/missing", "/large.bin"]
    replies = {}
    for number, target in enumerate(targets):
        onward = [*targets[2 * number + 2 : 2 * number + 4], *chance.sample(targets + others, 4)]
        text = " ".join(chance.choices(WORDS, k=chance.choice([20, 200, 4000])))
        if edition > 1 and number % 3 == 0:
            text, onward = f"{text} revised", [*onward, f"/new/{number}.html"]
            replies[onward[-1]] = Reply(page("<p>New.", title=onward[-1]))
        body = f'<p>{text}</p><img src="/pictures/{number}.png">{links(*onward)}'
        replies[target] = Reply(page(body, '<link rel="stylesheet" href="/site.css">', title=target))
        replies[f"/pictures/{number}.png"] = Reply(png(f"{number} {number % 4 or edition}"), "image/png")
        if edition > 1 and number % 10 == 9:
            del replies[target]
    replies |= {twin: Reply(page(f"Edition {edition}" + links("/"), title=twin.split("/")[1])) for twin in TWINS}
    replies["/"] = Reply(page(links(*targets[:2], *CLASHING, *others)))
    replies["/site.css"] = Reply("body { background: url(pictures/0.png) }", "text/css")
    replies["/data"] = Reply("A file with the name of a folder.", "text/plain")
    replies["/moved"] = redirect(targets[edition], 301)
    replies["/large.bin"] = Reply(random.Random(edition).randbytes(3 << 20), "application/octet-stream")
    site.routes = {
        target: lambda hit, reply=reply: replace(reply, delay=jitter.random() * 0.03)
        for target, reply in replies.items()
    }


def folder_with(job):
    folder = scratch_folder()
    (folder / "job.yaml").write_text(yaml.safe_dump({"output": "out"} | job))
    return folder


def all_that_is_left(folder):
    """Every file and folder that runs left in `folder`, and the archive's members, but the catalog and the reports."""
    found = {}
    for path in folder.rglob("*"):
        name = path.relative_to(folder).as_posix()
        if name == "out.tar.gz":
            with tarfile.open(path) as archive:
                found |= {f"{name}/{member.name}": archive.extractfile(member).read() for member in archive}
        elif name != "job.yaml" and (".mirrorbot" not in name or "/staged/" in name or "/partial/" in name):
            found[name] = path.is_file() and path.read_bytes()
    return {name: content for name, content in found.items() if not name.endswith(REPORTS)}


def differences(folder, expected):
    found = all_that_is_left(folder)
    return sorted(name for name in found | expected if found.get(name) != expected.get(name))
