"""Deciding, when a run opens a mirror, whether it resumes a pass, begins one, or is in the wrong place."""

import shutil
from hashlib import sha256
from time import time

from msgspec.structs import replace

from mirrorbot.errors import MirrorError
from mirrorbot.example import EXAMPLE_URL
from mirrorbot.job import Job
from mirrorbot.policy.identity import Identity
from mirrorbot.policy.scope import Scope
from mirrorbot.policy.urls import authority_of, folder_of
from mirrorbot.store.memory import Pass, Profile
from mirrorbot.store.mirror import Mirror
from mirrorbot.store.records import SAVED, State


def take_over(mirror: Mirror, job: Job, *, transforms: bool) -> Profile:
    """Check that the job is for this mirror, and remember what reading the mirror will take."""
    catalog = mirror.catalog
    profile = catalog.profile()
    if job.start and catalog.files.count() and not _is_same_site(job, profile, catalog.current_pass()):
        if profile.start != (EXAMPLE_URL,) or "download" not in job.steps:
            raise MirrorError(
                f"{job.output} holds a copy of {profile.start[0]}, and this job is for {job.start[0]}. "
                "Choose another output, or list both in start."
            )
        mirror.clear()
        profile = Profile()
    if "download" in job.steps:
        if job.files.layout != profile.layout and catalog.files.count():
            raise MirrorError(
                f"{job.output} has the {profile.layout} layout, and this job has files.layout: {job.files.layout}. "
                "Choose another output."
            )
        profile = replace(
            profile,
            start=tuple(dict.fromkeys(map(Identity(job.scope.ignore_params).of, job.start))),
            ignore_params=job.scope.ignore_params,
            revisit=job.scope.revisit,
            layout=job.files.layout,
            index_name=job.files.index_name,
            named_by=profile.named_by or (job.files.index_name, job.files.dynamic_extension),
            base_url=job.files.base_url,
            is_localized=False,
        )
    elif "localize" in job.steps and profile.is_transformed and not transforms:
        raise MirrorError(
            f"The pages in {job.output} were edited by a spider's transform, which this would undo. "
            "Localize them with that spider, or add the download step to do without it."
        )
    if "localize" in job.steps:
        profile = replace(profile, is_transformed=transforms)
    profile = replace(profile, base_url=job.files.base_url or profile.base_url)
    catalog.remember(profile)
    return profile


def open_pass(mirror: Mirror, job: Job, spider_name: str) -> Pass:
    catalog = mirror.catalog
    last = catalog.current_pass()
    if "download" not in job.steps:
        return last
    policy = _policy_of(job, spider_name)
    if last.policy == policy and not last.is_finished and job.update.state != "fresh":
        _requeue_what_is_missing(mirror)
        return replace(last, stopped_by="")
    mirror.names.make_lasting()
    catalog.db.execute("DELETE FROM visit")
    catalog.db.execute("DELETE FROM gone")
    return Pass(last.number + 1 if catalog.files.count() else 1, policy, time())


def close_pass(mirror: Mirror, job: Job, current: Pass) -> None:
    """Note that the queue is empty and every step is done."""
    current.is_finished = True
    mirror.catalog.remember(replace(mirror.catalog.profile(), has_warc=job.files.warc))
    if not mirror.catalog.visits.count("state = ?", State.FAILED):
        shutil.rmtree(mirror.partials, ignore_errors=True)


def _is_same_site(job: Job, profile: Profile, last: Pass) -> bool:
    scope = Scope(job)
    earlier = [*profile.start, *(destination for _, destination in last.start_redirects)]
    return any(
        _site(old).partition("/")[0] == _site(new).partition("/")[0]
        and (scope.contains(old) or _site(new).startswith(folder_of(_site(old))))
        for old in earlier
        for new in job.start
    )


def _site(url: str) -> str:
    return url[url.index(authority_of(url), len("http://")) :].partition("?")[0].removeprefix("www.")


def _policy_of(job: Job, spider_name: str) -> str:
    """A digest of all that decides which URLs a pass fetches. The limits of a single run are no part of it."""
    session, limits = job.session, replace(job.limits, files=None, size=None, time=None)
    logins = (
        [form.action for form in session.forms],
        [login.host for login in session.auth],
        bool(session.cookie_file),
    )
    starts = list(map(Identity(job.scope.ignore_params).of, job.start))
    terms = (starts, job.scope, limits, job.rules, job.sample, job.render, job.network.robots, job.files.warc)
    return sha256(repr((terms, logins, session.avoid_actions, spider_name)).encode()).hexdigest()[:16]


def _requeue_what_is_missing(mirror: Mirror) -> None:
    db = mirror.catalog.db
    requeue = "UPDATE visit SET state = 0, walked = 0, status = NULL, key = '', detail = '' WHERE "
    db.execute(requeue + "state = ? OR key = 'limits.size'", (State.FAILED,))
    for file in mirror.catalog.files.each("syntax IS NULL"):
        if not mirror.holds(file):
            db.execute(requeue + "id = ? AND state IN (?, ?, ?)", (file.id, *SAVED))
