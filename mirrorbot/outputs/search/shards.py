"""The files of a search index. They are scripts, since those are all that a page on file:// can load.

Each is one call, `shard(JSON)`, and all but the manifest are named by a digest of what went into them. So an index that
is being updated stays whole until its manifest is replaced.
"""

from hashlib import blake2b
from pathlib import Path
from typing import NamedTuple, TypeVar

from msgspec import DecodeError, Struct, json

from mirrorbot.errors import MirrorError
from mirrorbot.store.names import OUTPUTS_FOLDER

FOLDER = f"{OUTPUTS_FOLDER}/search"
MANIFEST = "index"
_OPENING, _CLOSING = b"shard(", b")\n"

Shard = TypeVar("Shard")
Postings = list[list[int]]  # each is a weight, then the numbers of the pages in which a term has that weight
TermShard = list[tuple[str, Postings]]


class Passage(NamedTuple):
    anchor: str
    heading: str
    text: str


class PageText(Struct):
    path: str
    title: str
    passages: list[Passage]


class Manifest(Struct, rename="camel"):
    source: str  # a digest of all that the index was made from
    standings: str  # a digit for each page, by its number: how much the other pages link to it
    first_terms: list[str]  # of each term shard
    term_shards: list[str]
    page_lists: list[str]  # each holds the names of some pages' texts
    list_length: int


def name_for(content: bytes) -> str:
    return blake2b(content, digest_size=8).hexdigest()


def path_of(name: str) -> str:
    return f"{FOLDER}/{name}.js"


def encode(value: object) -> bytes:
    return _OPENING + json.encode(value) + _CLOSING


def load(root: Path, name: str, shape: type[Shard]) -> Shard:
    try:
        content = (root / path_of(name)).read_bytes()
        return json.decode(content.removeprefix(_OPENING).removesuffix(_CLOSING), type=shape)
    except (OSError, ValueError, DecodeError) as error:
        raise MirrorError(
            f"The search index of {root} is damaged: cannot read {path_of(name)}. "
            f"Delete {FOLDER} and run the index step again."
        ) from error
