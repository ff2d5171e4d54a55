"""Running one job again and again on one output."""

from tests.support import crawl, scratch_folder


class Runs:
    def __init__(self, site, **job):
        self.site = site
        self.job = {"start": site.url(), "network": {"retries": 0}} | job
        self.folder = scratch_folder()

    def __call__(self, status=0, **changes):
        """Run the job with some keys changed. The site's record holds this run alone."""
        self.site.forget()
        run = crawl(self.job | changes, folder=self.folder)
        assert run.status == status, run.text
        return run

    def path(self, name):
        """The place of one of the site's files."""
        return self.folder / "out" / self.site.host.replace(":", "_") / name

    @property
    def downloads(self):
        return sorted(hit.target for hit in self.site.hits if hit.status == 200)

    def stamps(self):
        """For each of the site's files, what any rewrite would change."""
        files = (path for path in self.path("").rglob("*") if path.is_file())
        return {
            path.relative_to(self.path("")).as_posix(): (path.stat().st_ino, path.stat().st_ctime_ns) for path in files
        }
