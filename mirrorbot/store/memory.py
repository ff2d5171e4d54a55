"""What a mirror remembers of its job and of its current pass. Neither holds a secret."""

from msgspec import Struct


class Profile(Struct, frozen=True):
    """All that is needed to read a mirror, or to localize it again, without its job."""

    start: tuple[str, ...] = ()  # as identities: see policy/identity.py
    ignore_params: tuple[str, ...] = ("default",)
    revisit: tuple[str, ...] = ()
    layout: str = "offline"
    index_name: str = "index.html"
    root_hosts: tuple[str, ...] = ()  # in the site layout, the hosts that have no folder of their own
    named_by: tuple[str, str | None] | None = None  # the index_name and dynamic_extension that the names follow
    base_url: str | None = None
    form_pages: dict[str, str] = {}  # for a login's action pattern, the page that had its form
    is_localized: bool = False  # False after a download step alone
    is_transformed: bool = False  # by a subclass's hook, when it was last localized
    has_warc: bool = False  # whether the last finished pass was recorded


class Pass(Struct):
    """One walk from the starts, which may take several runs."""

    number: int = 0  # 1 for a mirror's first
    policy: str = ""  # a digest of the job keys that decide what is fetched
    began: float = 0
    stopped_by: str = ""  # what left URLs in the queue: a job key, or "interruption"
    is_cut_short: bool = False  # a limit kept URLs out of the queue
    is_finished: bool = False  # all its steps are done, so the next run begins a new pass
    start_redirects: list[tuple[str, str]] = []
    sample_level: int = 0
    sample_pages: list[int] = []  # the ids of that level, in the order in which they were taken
