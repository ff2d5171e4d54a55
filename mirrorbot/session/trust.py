"""Which servers may be given which of the job's secrets."""

import re

from mirrorbot.job import Auth, Form, Job
from mirrorbot.policy.urls import authority_of, host_of, origin_of, without_port

_DEFAULT_PORTS = {"http": ":80", "https": ":443"}


def auth_by_origin(job: Job) -> dict[str, Auth]:
    """A host with no port stands for the default ports and for those of the job's own URLs."""
    named = {origin_of(url) for url in (*job.start, *job.scope.extra_prefixes, *_form_pages(job), job.batch or "")}
    named = {origin for origin in named if origin.startswith(("http://", "https://"))}
    logins: dict[str, Auth] = {}
    # An entry with a port comes last, and so wins.
    for login in sorted(job.session.auth, key=lambda login: _has_port(login.host)):
        host = without_port(login.host)
        origins = {f"{scheme}://{login.host.removesuffix(port)}" for scheme, port in _DEFAULT_PORTS.items()}
        if not _has_port(login.host):
            origins |= {origin for origin in named if host_of(origin) == host}
        # Plain http has to be asked for: by a URL of that host, or else by the job as a whole or by a port.
        own = origins & named
        is_clear = not own and (_has_port(login.host) or not is_all_https(job))
        logins |= {origin: login for origin in origins if origin.startswith("https:") or origin in own or is_clear}
    return logins


def is_all_https(job: Job) -> bool:
    return all(url.startswith("https:") for url in job.start)


def form_hosts(job: Job, form: Form) -> set[str]:
    """The hosts that a form's fields may go to. A wildcard names none, as any page could hold a form that fits it."""
    named = {authority_of(url).removeprefix("www.") for url in (*job.start, *filter(None, [form.page]))}
    spelled_out = re.findall(r"[\w.:\[\]-]+", form.action.lower().removeprefix("re:").replace("\\", ""))
    return {*named, *(f"www.{host}" for host in named), *spelled_out}


def _form_pages(job: Job) -> list[str]:
    return [form.page for form in job.session.forms if form.page]


def _has_port(host: str) -> bool:
    return ":" in host.rpartition("]")[2]
