"""Make one job of several layers of keys, and check the keys against each other."""

import re
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path, PurePosixPath
from urllib.parse import unquote

from ada_url import URL
from msgspec.structs import replace

from mirrorbot.errors import JobError
from mirrorbot.job.addresses import split_login
from mirrorbot.job.nodes import Node, Origin, node_from
from mirrorbot.job.readers import ListOf, Section, UnknownKeyError, dotted, unfolded
from mirrorbot.job.schema import DEFAULT_OUTPUT, JOB, Auth, Job
from mirrorbot.job.secret import Secret
from mirrorbot.job.values import as_key, did_you_mean, portable_name

_SAMPLE_TIME = 8 * 60.0
TARGET_KEYS = ("targets", "default_target")


def assemble_job(layers: Sequence[Node], name: str | None) -> Job:
    """`name` is the job file's stem, if there is a file."""
    job = _merged(layers, Job())
    output = str(job.output if _last(layers, "output") else DEFAULT_OUTPUT)
    if "<name>" in output:
        output = output.replace("<name>", portable_name(name or _site_name(job, layers[0])))
    return replace(job, output=Path(output))


def change_job(job: Job, changes: Mapping[str, object]) -> Job:
    layers = [argument_layer(key, value, Origin(f"changing {key}", reads_env=False)) for key, value in changes.items()]
    return _merged(layers, job) if layers else job


def argument_layer(key: str, value: object, origin: Origin) -> Node:
    node = Node(value, origin, plain=True, argument=True) if isinstance(value, str) else node_from(value, origin)
    return Node({key: node}, origin)


def check_key_names(layer: Node, section: Section = JOB, key: str = "") -> None:
    """Finds misspelt keys in a layer whose values are not needed."""
    try:
        for name, node in section.entries(layer, key):
            reader = section.keys[name].reader
            if isinstance(reader, Section) and isinstance(node.value, dict):
                check_key_names(node, reader, dotted(key, name))
    except UnknownKeyError as unknown:
        raise _worded(unknown) from None


def _merged(layers: Sequence[Node], before: Job) -> Job:
    try:
        job: Job = JOB.merge(layers, "", before)
    except UnknownKeyError as unknown:
        raise _worded(unknown) from None
    job = _with_logins_moved(_with_one_source(job, layers))
    if job.sample and not before.sample and job.limits.time is None and not _last(layers, "limits.time"):
        job = replace(job, limits=replace(job.limits, time=_SAMPLE_TIME))
    for is_wrong, key, problem in (
        (
            "download" in job.steps and not job.start and not job.batch,
            "start",
            "nothing to download; give a start URL in the job, or add -a start=https://example.org/",
        ),
        (job.batch and job.network.headers, "network.headers", "not with batch, as every site would get them"),
        (job.session.cookie_file and not job.session.cookies, "session.cookie_file", "needs session.cookies: true"),
        (job.notify and not job.notify.email, "notify.email", "expected a mail address such as me@example.org"),
    ):
        if is_wrong:
            raise (_last(layers, key) or Node("", layers[0].origin)).error(key, problem)
    return job


def _with_one_source(job: Job, layers: Sequence[Node]) -> Job:
    """A later layer's start replaces an earlier one's batch, and the reverse."""
    if not (job.start and job.batch):
        return job
    for layer in reversed(layers):
        start, batch = _last([layer], "start"), _last([layer], "batch")
        if start and batch:
            raise batch.error("", "give start or batch, not both")
        if start:
            return replace(job, batch=None)
        if batch:
            break
    return replace(job, start=())


def _with_logins_moved(job: Job) -> Job:
    logins: dict[str, Auth] = {}

    def without_login(url: str) -> str:
        if "@" not in url or not url.startswith(("http://", "https://")):
            return url
        url, user, password = split_login(url)
        if user or password:
            host = URL(url).host
            logins[host] = Auth(host, unquote(user), Secret(unquote(password)))
        return url

    start = tuple(dict.fromkeys(map(without_login, job.start)))
    batch = job.batch and without_login(job.batch)
    auth = (*logins.values(), *(login for login in job.session.auth if login.host not in logins))
    return replace(job, start=start, batch=batch, session=replace(job.session, auth=auth))


def _site_name(job: Job, layer: Node) -> str:
    if job.start:
        return URL(job.start[0]).host
    if job.batch and "://" in job.batch:
        url = URL(job.batch)
        return PurePosixPath(unquote(url.pathname)).stem or url.host
    if job.batch:
        return Path(job.batch).stem
    raise Node("", layer.origin).error("", "these steps work on an earlier copy; name it with -a output=FOLDER")


def _last(layers: Sequence[Node], key: str, section: Section = JOB) -> Node | None:
    """The node that gave a dotted key its value, if any did."""
    name, _, rest = key.partition(".")
    nodes = [
        node
        for layer in layers
        if isinstance(unfolded(layer).value, dict) or layer.python
        for given, node in section.entries(layer, "")
        if given == name
    ]
    reader = section.keys[name].reader
    if rest and isinstance(reader, Section):
        return _last(nodes, rest, reader)
    return nodes[-1] if nodes else None


def _worded(unknown: UnknownKeyError) -> JobError:
    node, section = unknown.node, unknown.section
    typed, colon, _ = unknown.name.replace("=", ":").partition(":")
    name = as_key(typed)
    key = dotted(section, typed[:60])
    if colon:
        return node.error("", f"unknown key {key}; put a colon and a space after the key")
    if section == "session.auth" and node.is_null:
        # In {password: a,b} this key is the rest of the password.
        return node.error(section, "a key has no value; quote a password that holds a comma")
    if name.partition(".")[0] in unknown.known:
        return node.error("", f"unknown key {key}; {dotted(section, name.partition('.')[0])} is set as a whole")
    if name in TARGET_KEYS:
        return node.error("", f"{name} belongs at the top of the job file; choose a target with -a target=NAME")
    everywhere = list(_key_paths(JOB, ""))
    elsewhere = [path for path in everywhere if path.rpartition(".")[2] == name]
    if elsewhere:
        hint = f"; did you mean {' or '.join(elsewhere)}?" if "." in elsewhere[0] else f"; {name} belongs at the top"
    elif re.fullmatch(r"[A-Z]+(_[A-Z0-9]+)+", typed):
        hint = f"; Scrapy's settings go under settings, as settings.{typed}"
    else:
        hint = did_you_mean(name, unknown.known)
        for path in everywhere:
            hint = hint or (f"; did you mean {path}?" if did_you_mean(name, [path.rpartition(".")[2]]) else "")
        hint = hint or did_you_mean(name, TARGET_KEYS) or f"; the keys here are {', '.join(unknown.known)}"
    return node.error("", f"unknown key {key}{hint}")


def _key_paths(section: Section, prefix: str) -> Iterator[str]:
    for name, key in section.keys.items():
        yield dotted(prefix, name)
        reader = key.reader.item if isinstance(key.reader, ListOf) and prefix == "session" else key.reader
        if isinstance(reader, Section):
            yield from _key_paths(reader, dotted(prefix, name))
