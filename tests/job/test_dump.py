"""Printing a job, and knowing its secrets."""

import pytest

from mirrorbot.job import dump_job, secrets_of
from tests.job.loading import START, load

VARIED = r"""
start: [https://example.org/docs/, example.com]
output: "copies/$${odd}: #1"
scope: {within: listed, extra_hosts: ["*.example.org"], ignore_params: []}
limits: {depth: 0, size: 1.5MiB, time: null, discovery_time: 1h30m}
rules:
  follow: [deny: 're:\.cgi$', deny: {host: ads.*, kind: page}]
  download: [deny: {text: ["no", "010"], size_at_most: 0}, deny: {older_than: 7d}]
sample: {pages: [4]}
network: {connections: 2, delay: 250ms}
render: true
settings: {LOG_FILE: "1", RETRY_HTTP_CODES: [500]}
"""
PRIVATE = f"""{START}
network:
  proxy: me:secret-1@proxy:8080
  headers: {{Authorization: Bearer secret-2, Accept-Language: en}}
session:
  auth: [{{host: example.org, user: me, password: secret-3}}]
  forms: [{{action: /in, fields: {{user: ann, pass: "secret-4 &"}}}}]
notify: {{email: me@example.org, smtp: "smtp://me:secret-5@example.org"}}
settings: {{AWS_SECRET_ACCESS_KEY: secret-6, FEEDS: {{"ftp://me:secret-7@example.org/a.csv": {{format: csv}}}}}}
"""


@pytest.mark.parametrize("everything", [True, False])
@pytest.mark.parametrize("text", [START, VARIED], ids=["plain", "varied"])
def test_a_printed_job_is_the_same_job(text, everything):
    job = load(text)
    assert load(dump_job(job, everything=everything)) == job


def test_no_secret_is_printed():
    job = load(PRIVATE)
    assert "secret-" not in dump_job(job, everything=True)
    assert "secret-" not in repr((job.network, job.session, job.notify))


def test_secrets_are_known_in_the_spellings_that_requests_give_them():
    secrets = secrets_of(load(PRIVATE))
    assert {f"secret-{number}" for number in (1, 2, 3, 5, 6, 7)} <= secrets
    assert {"secret-4 &", "secret-4+%26", "secret-4%20%26", "bWU6c2VjcmV0LTM="} <= secrets
    assert not {"en", "me", "ann"} & secrets
