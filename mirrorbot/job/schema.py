"""Every key of the job file: its type, its default, how it is read and what it means."""

from collections.abc import Mapping
from pathlib import Path
from typing import Annotated, Any, Literal, get_args

from msgspec import Struct

from mirrorbot import __version__
from mirrorbot.job import kinds
from mirrorbot.job.kinds import FLAG, number, one_of
from mirrorbot.job.readers import Key, ListOf, Section
from mirrorbot.job.secret import Secret
from mirrorbot.job.special_readers import BatchList, CookieFile, RenderedPages, RuleList, SampleLevels, Steps, TlsTrust

Step = Literal["download", "localize", "index", "archive"]
Within = Literal["folder", "host", "domain", "anywhere", "listed"]
Requisites = Literal["anywhere", "in_scope", "as_links"]
Kind = Literal["page", "requisite"]
UnknownSize = Literal["measure", "allow", "deny", "skip"]
Layout = Literal["offline", "site"]
State = Literal["keep", "fresh", "memory"]
Texts = tuple[str, ...]

DEFAULT_OUTPUT = Path("mirrors/<name>")
SKIPPABLE = ("ads", "guestbooks", "shopping", "chat", "login", "flash")


class Scope(Struct, frozen=True):
    """Which URLs belong to the site. One is in scope when `within`, `extra_prefixes` or `extra_hosts` takes it."""

    within: Annotated[
        Within, Key(one_of(*get_args(Within)), "How far from the start to go. `listed`: only the two lists below.")
    ] = "folder"
    merge_www: Annotated[bool, Key(FLAG, "`www.example.org` and `example.org` count as one host.")] = True
    extra_prefixes: Annotated[Texts, Key(kinds.URLS, "URLs that start with one of these are in scope too.")] = ()
    extra_hosts: Annotated[Texts, Key(kinds.HOST_PATTERNS, "Hosts that are in scope too.")] = ()
    requisites: Annotated[
        Requisites,
        Key(
            one_of(*get_args(Requisites)),
            "Where images, styles and scripts may come from. `as_links` is `in_scope` with both depth limits.",
        ),
    ] = "anywhere"
    attachments: Annotated[Texts, Key(kinds.URL_PATTERNS, "Linked files fetched from anywhere, never crawled.")] = ()
    ignore_params: Annotated[
        Texts,
        Key(
            kinds.PARAMETER_PATTERNS,
            "Query parameters (`name` or `name=value`) that make no new page. `default`: trackers, session ids.",
        ),
    ] = ("default",)
    avoid_traps: Annotated[bool, Key(FLAG, "Stop at endlessly repeating paths and queries, and report them.")] = True
    sitemaps: Annotated[bool, Key(FLAG, "Also start from the site's sitemaps.")] = False
    revisit: Annotated[Texts, Key(kinds.URL_PATTERNS, "Fetched once for each page that links to them.")] = ()


class Limits(Struct, frozen=True):
    """When to stop. `null` is no limit, and 0 is an error except for the depths."""

    depth: Annotated[int | None, Key(number(0).or_null(), "Clicks from a start page, which is 0.")] = None
    folder_depth: Annotated[int | None, Key(number(0).or_null(), "Folders in a path: `/a/b/c.jpg` has 2.")] = None
    urls: Annotated[int | None, Key(kinds.COUNT_LIMIT, "URLs admitted to the queue, which is then finished.")] = None
    files: Annotated[int | None, Key(kinds.COUNT_LIMIT, "Files saved in this run.")] = None
    size: Annotated[int | None, Key(kinds.SIZE_LIMIT, "Bytes saved in this run.")] = None
    time: Annotated[float | None, Key(kinds.TIME_LIMIT, "Stop after this. With `sample` the default is `8m`.")] = None
    discovery_time: Annotated[
        float | None, Key(kinds.TIME_LIMIT, "Admit no more URLs after this, and finish the queue.")
    ] = None


class Rule(Struct, frozen=True):
    """A rule is `allow` or `deny` with a URL pattern, a list of them, or these conditions, which must all hold."""

    allow: bool
    url: Annotated[Texts, Key(kinds.URL_PATTERNS, "The URL matches any of these.")] = ()
    host: Annotated[Texts, Key(kinds.HOST_PATTERNS, "The host matches any of these.")] = ()
    kind: Annotated[Kind | None, Key(one_of(*get_args(Kind)), "A link's target, or what a page displays.")] = None
    type: Annotated[Texts, Key(kinds.TYPE_PATTERNS, "The type, without parameters. Not in `follow`.")] = ()
    size_at_least: Annotated[int | None, Key(kinds.SIZE, "After decompression in transit. Not in `follow`.")] = None
    size_at_most: Annotated[int | None, Key(kinds.SIZE, "After decompression in transit. Not in `follow`.")] = None
    older_than: Annotated[
        float | None, Key(kinds.DURATION, "By Last-Modified; never matches without that header. Not in `follow`.")
    ] = None
    text: Annotated[Texts, Key(kinds.PHRASES, "A phrase, or `re:`, in a text body. Not in `follow`.")] = ()


class Rules(Struct, frozen=True):
    """Rules narrow the scope. In each list the first match wins and no match allows, so a list needs a `deny`."""

    follow: Annotated[
        tuple[Rule, ...], Key(RuleList(Rule, sees_response=False), "Denied URLs are never asked for.")
    ] = ()
    download: Annotated[
        tuple[Rule, ...], Key(RuleList(Rule, sees_response=True), "Denied responses are cut off, their links unread.")
    ] = ()
    save: Annotated[
        tuple[Rule, ...],
        Key(RuleList(Rule, sees_response=True), "Denied files are not kept, but their links are followed."),
    ] = ()
    unknown_size: Annotated[
        UnknownSize,
        Key(
            one_of(*get_args(UnknownSize)),
            "When a size rule meets no Content-Length: count the bytes, give that verdict, or pass over the rule.",
        ),
    ] = "measure"


class Sample(Struct, frozen=True):
    """A small, even sample of a site. `sample: true` takes these defaults."""

    pages: Annotated[
        tuple[int, ...], Key(SampleLevels(), "Pages taken from each page of the level above, for up to 6 levels.")
    ] = (15, 3)
    text_links_only: Annotated[bool, Key(FLAG, "Leave out links that have no text.")] = True
    skip: Annotated[Texts, Key(kinds.any_of(*SKIPPABLE), "Links to leave out: any of the default's.")] = SKIPPABLE


class Network(Struct, frozen=True):
    """How requests are sent."""

    connections: Annotated[
        int | None,
        Key(kinds.CONNECTIONS, "For each host. `auto` starts at 6 and grows to 16 while the server keeps up."),
    ] = None
    parallel_sites: Annotated[int, Key(number(1), "Sites of a batch that are copied at once.")] = 16
    delay: Annotated[float, Key(kinds.DURATION, "Least time between two requests of one site's crawl.")] = 0.0
    bandwidth: Annotated[int | None, Key(kinds.BANDWIDTH, "Bytes a second for the whole job; 0 is no limit.")] = None
    timeout: Annotated[float, Key(kinds.TIMEOUT, "The longest silence, not the total time.")] = 30.0
    retries: Annotated[int, Key(number(0), "Further tries after a failure that may pass.")] = 3
    user_agent: Annotated[str, Key(kinds.USER_AGENT, "The User-Agent header.")] = f"mirrorbot/{__version__}"
    referer: Annotated[str | None, Key(kinds.URL, "For the start pages; others carry the page that links to them.")] = (
        None
    )
    headers: Annotated[
        dict[str, Secret], Key(kinds.HEADERS, "Sent only to the hosts that `start` names; an error with `batch`.")
    ] = {}
    proxy: Annotated[
        Secret | None,
        Key(
            kinds.PROXY,
            "http, https, socks5 or socks5h, with `user:password@` if needed; else the `*_proxy` variables.",
        ),
    ] = None
    robots: Annotated[bool, Key(FLAG, "Obey robots.txt and its Crawl-delay.")] = True
    verify_tls: Annotated[bool | Path, Key(TlsTrust(), "Check certificates; a path names a CA file.")] = True


class Auth(Struct, frozen=True):
    """An HTTP Basic or Digest login. A user and password in a start URL become one of these."""

    host: Annotated[str, Key(kinds.HOST, "`name` or `name:port`.")]
    user: Annotated[str, Key(kinds.TEXT, "The user's name.")]
    password: Annotated[Secret, Key(kinds.PASSWORD, 'Best given as `"${NAME}"`.')]


class Form(Struct, frozen=True):
    """A form to submit as a browser would, once a session. One with a password field is a login."""

    action: Annotated[str, Key(kinds.URL_PATTERN, "The form's action URL, wherever the form appears.")]
    fields: Annotated[dict[str, Secret], Key(kinds.FIELDS, "Values laid over the page's own.")] = {}
    page: Annotated[str | None, Key(kinds.URL, "Submit from this page before anything else.")] = None
    expect: Annotated[str | None, Key(kinds.LINE.or_null(), "Text that proves the login worked.")] = None


class Session(Struct, frozen=True):
    """Cookies and logins."""

    cookies: Annotated[bool, Key(FLAG, "Keep cookies and send them back.")] = True
    cookie_file: Annotated[Path | None, Key(CookieFile(), "A browser's exported cookies.txt.")] = None
    auth: Annotated[tuple[Auth, ...], Key(ListOf(Section(Auth, "logins")), "HTTP logins, by host.")] = ()
    forms: Annotated[tuple[Form, ...], Key(ListOf(Section(Form, "forms")), "No other form is ever submitted.")] = ()
    avoid_actions: Annotated[bool, Key(FLAG, "While logged in, skip log-out, delete and like links.")] = True


class Files(Struct, frozen=True):
    """What is written."""

    layout: Annotated[
        Layout, Key(one_of(*get_args(Layout)), "`offline` opens from disk; `site` is for static hosting.")
    ] = "offline"
    index_name: Annotated[str, Key(kinds.FILE_NAME, "The name for a URL that ends in `/`.")] = "index.html"
    dynamic_extension: Annotated[
        str | None, Key(kinds.EXTENSION, "For every page with a query, in place of its type's own.")
    ] = None
    remove_scripts: Annotated[bool, Key(FLAG, "Take scripts out of the saved pages.")] = False
    base_url: Annotated[
        str | None, Key(kinds.BASE_URL, "Where the copy will be published: for the `site` layout, manifests and mail.")
    ] = None
    warc: Annotated[bool, Key(FLAG, "Also record the responses as a WARC file.")] = False


class Update(Struct, frozen=True):
    """What a run does with an earlier one's output."""

    state: Annotated[
        State,
        Key(
            one_of(*get_args(State)),
            "Resume or update; fetch all again; or keep no catalog, which needs an empty output.",
        ),
    ] = "keep"
    trust_sitemap: Annotated[bool, Key(FLAG, "Skip pages whose sitemap lastmod is older than the copy.")] = False
    prune: Annotated[
        bool, Key(FLAG, "Delete what answers 404 or 410 and, after a flawless full pass, what is unlinked.")
    ] = False


class Notify(Struct, frozen=True):
    """A mail when the run ends."""

    email: Annotated[Texts, Key(kinds.EMAILS, "Who gets it.")]
    smtp: Annotated[Secret, Key(kinds.SMTP, "`smtp://user:password@host:587` or `smtps://host`.")]
    sender: Annotated[str | None, Key(kinds.EMAIL, "The From address.")] = None


class Job(Struct, frozen=True):
    """Only `start` or `batch` is required, and only for the download step."""

    start: Annotated[Texts, Key(kinds.START_URLS, "Where to begin. A bare `example.org/docs/` means https.")] = ()
    batch: Annotated[
        str | None, Key(BatchList(), "In place of `start`: a list of sites, one `URL` or `id|URL` a line.")
    ] = None
    output: Annotated[
        Path,
        Key(
            kinds.FOLDER,
            "The copy's folder. `<name>` is the job file's stem, else the start host or the batch list's stem.",
        ),
    ] = DEFAULT_OUTPUT
    steps: Annotated[
        tuple[Step, ...], Key(Steps(), "Any of `download`, `localize`, `index` and `archive`, run in that order.")
    ] = ("download", "localize")
    scope: Annotated[Scope, Key(Section(Scope), "")] = Scope()
    limits: Annotated[Limits, Key(Section(Limits), "")] = Limits()
    rules: Annotated[Rules, Key(Section(Rules), "")] = Rules()
    sample: Annotated[Sample | None, Key(Section(Sample, optional=True), "")] = None
    network: Annotated[Network, Key(Section(Network), "")] = Network()
    session: Annotated[Session, Key(Section(Session), "")] = Session()
    files: Annotated[Files, Key(Section(Files), "")] = Files()
    update: Annotated[Update, Key(Section(Update), "")] = Update()
    render: Annotated[Texts, Key(RenderedPages(), "Run these pages in Chromium and save the result.")] = ()
    notify: Annotated[Notify | None, Key(Section(Notify, optional=True), "")] = None
    nice: Annotated[int, Key(number(0, 19), "Give way to other programs on this machine.")] = 0
    settings: Annotated[dict[str, Any], Key(kinds.SETTINGS, "Any Scrapy setting, such as `LOG_FILE`.")] = {}
    #: Warnings from reading an older tool's job.
    notes: Texts = ()

    def changed(self, changes: Mapping[str, object]) -> "Job":
        """A checked copy with these dotted keys set, to Python values or to text as `-a` takes it, less ${NAME}."""
        from mirrorbot.job.assembly import change_job

        return change_job(self, changes)


JOB = Section(Job)
