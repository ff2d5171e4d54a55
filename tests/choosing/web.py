"""Any number of named hosts behind one proxy on loopback."""

from urllib.parse import urljoin

from tests.support import Site, crawl, links, mirrorbot, scratch_folder

HOME = "http://site.test"


class Web(Site):
    """Its targets are whole URLs. One that starts with a slash is on site.test."""

    def __setitem__(self, target, route):
        super().__setitem__(urljoin(HOME, target), route)

    def hub(self, target, *others):
        """A page that links to the others, which are plain pages unless they are served already."""
        self.page(target, links(*others))
        self.pages(*(other for other in others if urljoin(HOME, other) not in self.routes))

    def hits_for(self, target):
        return super().hits_for(urljoin(HOME, target))

    @property
    def asked(self):
        """The sorted targets, without robots.txt."""
        return sorted(target.removeprefix(HOME) for target in self.targets if not target.endswith("/robots.txt"))

    def copy(self, start="/", *, folder=None, **keys):
        """`scrapy crawl mirror` on a job with these keys, which must succeed."""
        run = crawl({"start": urljoin(HOME, start), **keys}, "-a", f"network.proxy={self.host}", folder=folder)
        assert run.status == 0, run.text
        return run

    def run(self, *arguments, files=None):
        """`mirrorbot run ARGUMENTS` beside these files, which must succeed."""
        folder = scratch_folder()
        for name, text in (files or {}).items():
            (folder / name).write_text(text, "utf-8")
        run = mirrorbot("run", *arguments, "-o", "out", "--set", f"network.proxy={self.host}", folder=folder)
        assert run.status == 0, run.text
        return run


def saved(run):
    """The sorted saved paths. Those of site.test start with a slash."""
    return sorted(name.removeprefix("site.test") for name in run.saved)


def images(*targets):
    return "".join(f'<img src="{target}">' for target in targets)
