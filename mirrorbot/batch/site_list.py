"""A batch's list when it is a URL."""

from mirrorbot.errors import JobError, MirrorError
from mirrorbot.job.batch import BatchSite, parse_batch


def sites_in_reply(url: str, status: int, body: bytes) -> list[BatchSite]:
    if status != 200:
        raise unreachable(url, f"it answers {status}")
    if body.lstrip().startswith(b"<"):
        raise JobError(f"{url}: this is a web page; batch needs the address of a plain text file")
    return parse_batch(body, url)


def unreachable(url: str, cause: object) -> MirrorError:
    return MirrorError(f"The list of sites at {url} could not be fetched: {cause}.")
