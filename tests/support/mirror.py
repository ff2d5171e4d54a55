"""Reads an output folder as a visitor would, without the product's own code."""

from dataclasses import dataclass
from pathlib import Path
from urllib.parse import unquote, urljoin, urlsplit
from urllib.request import url2pathname

from parsel import Selector
from w3lib.encoding import html_to_unicode

OWN_FILES = ("index.html", "_mirrorbot", ".mirrorbot")


@dataclass
class Mirror:
    """An output folder. `Mirror(run.output / "id")` reads one site of a batch."""

    output: Path

    def tree(self):
        """Every file but the catalog's, as {relative path: bytes}."""
        return {name: (self.output / name).read_bytes() for name in self._names(leaving_out=[".mirrorbot"])}

    @property
    def saved(self):
        """The sorted relative paths of the sites' files in the offline layout, such as 127.0.0.1_8000/a.html."""
        return self._names(leaving_out=OWN_FILES)

    def names(self, site):
        """The sorted paths of one Site's files, relative to its folder, such as docs/a.html."""
        prefix = f"{_host_folder(site.url())}/"
        return [name.removeprefix(prefix) for name in self.saved if name.startswith(prefix)]

    def file(self, url):
        """Where an ordinary URL, one that keeps its path as its name, belongs. Reach others with `follow`."""
        path = unquote(urlsplit(url).path or "/")
        return self.output / _host_folder(url) / (path + "index.html" if path.endswith("/") else path).lstrip("/")

    def href(self, url, text):
        """The address of the link with this text in the saved page at `url`."""
        return link_address(self.file(url), text)

    def follow(self, url, text):
        """The file that the link with this text leads to."""
        return local_file(self.file(url), self.href(url, text))

    def _names(self, leaving_out):
        paths = (path.relative_to(self.output) for path in self.output.rglob("*") if path.is_file())
        return sorted(path.as_posix() for path in paths if path.parts[0] not in leaving_out)


def _host_folder(url):
    return urlsplit(url).netloc.replace(":", "_")


def parse(file):
    """A saved page as a parsel Selector, decoded by what the file itself declares."""
    return Selector(html_to_unicode(None, file.read_bytes())[1])


def title(file):
    """A saved page's title. For a page from `Site.page`, that is the target that served it."""
    return parse(file).css("title::text").get()


def link_address(file, text):
    address = parse(file).xpath("//a[.=$text]/@href", text=text).get()
    assert address is not None, f"{file} has no link with the text {text!r}"
    return address


def local_file(file, address):
    """The existing file that a relative address in `file` names."""
    assert not urlsplit(address).scheme and not address.startswith("/"), f"{address} in {file} is not relative"
    target = Path(url2pathname(urlsplit(urljoin(file.as_uri(), address.strip())).path))
    assert target.is_file(), f"{address} in {file} leads to no file"
    return target
