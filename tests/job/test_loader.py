"""Finding a job, and laying its target and the arguments over it."""

from operator import attrgetter
from pathlib import Path

import pytest

from mirrorbot.job import Auth, Rule, Secret, load_job
from tests.job.loading import START, load, refusal

CLEAN = START + "limits:\n  depth: 2\nscope:\n  within: host\n"
TARGETS = f"""{START}
limits: {{depth: 5, files: 10}}
scope: {{attachments: ["*.pdf"]}}
targets:
  quick:
    limits: {{depth: 1}}
    scope: {{attachments: ["*.zip"]}}
  private:
    output: ${{NO_SUCH_VARIABLE}}
"""


def test_defaults_are_safe():
    job = load(START)
    assert (job.output, job.steps, job.scope.within) == (Path("mirrors/site"), ("download", "localize"), "folder")
    assert (job.network.robots, job.network.verify_tls, job.update.prune) == (True, True, False)


@pytest.mark.parametrize(
    "saved",
    [
        CLEAN.encode("utf-8-sig"),
        CLEAN.encode("utf-16"),
        CLEAN.replace("\n", "\r\n"),
        CLEAN.replace(" ", "\xa0"),
        "---\n\n" + CLEAN.replace("\n", "  # why\n\n") + "...\n",
        "Start: HTTPS://Example.ORG\nLIMITS: {Depth: '2'}\nScope: {within: Host}",
        "start: [example.org]\nlimits.depth: 2\nscope.within: host\nnetwork:\n",
        '{"start": "https://example.org/#top", "limits": {"depth": 2}, "scope": {"within": "host"}}',
    ],
    ids=["bom", "utf-16", "crlf", "no-break spaces", "comments", "case", "dotted", "json"],
)
def test_a_file_as_people_save_it(saved):
    assert load(saved) == load(CLEAN)


@pytest.mark.parametrize("source", ["jobs/mine.yaml", "mine.yaml", "mine"])
def test_a_job_is_found_in_jobs_and_its_inputs_beside_it(source):
    Path("jobs").mkdir()
    Path("jobs/sites.txt").touch()
    Path("jobs/mine.yaml").write_text("batch: sites.txt")
    job = load_job(source)
    assert (job.batch, job.output) == (str(Path("jobs/sites.txt").resolve()), Path("mirrors/mine"))
    assert refusal(load_job, "mien.yaml").endswith("no such job file, here or in jobs/; did you mean mine.yaml?")


@pytest.mark.parametrize("text", ["{start: example.org/docs/, nice: 3}", "start: example.org/docs/\nnice: 3"])
def test_an_inline_job(text):
    job = load_job(text)
    assert (job.start, job.nice, job.output) == (("https://example.org/docs/",), 3, Path("mirrors/example.org"))


@pytest.mark.parametrize(
    ("source", "expected"),
    [(None, "no job was given"), ("https://example.org/", "-a start=URL"), ("start: example.org", "in braces")],
)
def test_what_is_no_job(source, expected):
    assert expected in refusal(load_job, source)


@pytest.mark.parametrize(
    ("key", "text", "value"),
    [
        ("limits.depth", "0", 0),
        ("limits.depth", "null", None),
        ("limits.size", "1.5 MiB", 1_572_864),
        ("network.robots", "no", False),
        ("network.connections", "auto", None),
        ("network.bandwidth", "0", None),
        ("network.user_agent", "Bot: [one], #2", "Bot: [one], #2"),
        ("steps", "index,download", ("download", "index")),
        ("steps", "[localize]", ("localize",)),
        ("start", "a.org/x,y,https://b.org", ("https://a.org/x,y", "https://b.org/")),
        ("scope.attachments", "*.pdf,*.zip", ("*.pdf", "*.zip")),
        ("scope.attachments", "re:a{1,2}", ("re:a{1,2}",)),
        ("rules.follow", "[deny: '*.zip']", (Rule(False, url=("*.zip",)),)),
        ("render", "true", ("*",)),
        ("files.dynamic_extension", "html", ".html"),
    ],
)
def test_an_argument_overrides_its_key_alone(key, text, value):
    job = load(CLEAN, {key: text})
    assert (attrgetter(key)(job), job.scope.within) == (value, "host")


def test_a_wrong_argument_is_named():
    assert refusal(load, CLEAN, {"limits.depth": "deep"}).startswith("-a limits.depth: expected a whole number")


def test_maps_merge_by_name():
    text = START + "settings: {A: 1, B: text}\nnetwork: {headers: {X-One: a, X-Two: b}}"
    job = load(text, {"settings.A": "2", "settings.C": "[x, true]", "network.headers.x-one": "c"})
    assert job.settings == {"A": 2, "B": "text", "C": ["x", True]}
    assert job.network.headers == {"x-one": Secret("c"), "X-Two": Secret("b")}


def test_a_start_argument_replaces_a_batch():
    job = load("batch: https://example.org/list.txt", {"start": "example.com"})
    assert (job.start, job.batch) == (("https://example.com/",), None)


def test_later_steps_need_only_an_output():
    assert load_job(None, {"steps": "localize", "output": "copy"}).start == ()
    assert "-a output=" in refusal(load_job, None, {"steps": "localize"})


def test_a_sample_has_eight_minutes_unless_told_otherwise():
    times = [load(f"{START}sample: true\n{more}").limits.time for more in ("", "limits.time: 1m", "limits.time: null")]
    assert times == [480, 60, None]


@pytest.mark.parametrize("typed", ["0123", "no", "1:30", "1e3", "null", "1.10"])
def test_passwords_and_form_values_are_text_as_typed(typed):
    session = load(
        f"{START}session:\n  auth:\n    - host: a.org\n      user: me\n      password: {typed}\n"
        f"  forms:\n    - action: /in\n      fields:\n        pin: {typed}\n"
    ).session
    assert session.auth[0].password.value == session.forms[0].fields["pin"].value == typed


def test_a_login_in_the_start_url_moves_to_auth():
    job = load("start: https://me:p%40ss@example.org:8443/")
    assert job.start == ("https://example.org:8443/",)
    assert job.session.auth == (Auth("example.org:8443", "me", Secret("p@ss")),)


def test_variables_are_filled_in_once_and_stay_text(monkeypatch):
    monkeypatch.setenv("DEPTH", "4")
    monkeypatch.setenv("AGENT", "a: [b] ${DEPTH}")
    job = load(START + "limits:\n  depth: ${DEPTH}\nnetwork:\n  user_agent: ${AGENT} $${HOME} $5")
    assert (job.limits.depth, job.network.user_agent) == (4, "a: [b] ${DEPTH} ${HOME} $5")


def test_a_target_merges_sections_and_replaces_lists():
    job = load(TARGETS, target="quick")
    assert (job.limits.depth, job.limits.files, job.scope.attachments) == (1, 10, ("*.zip",))
    assert load(TARGETS + "default_target: quick") == job
    assert load(TARGETS, {"limits.depth": "3"}, "quick").limits.depth == 3


def test_mistakes_with_targets():
    assert refusal(load, TARGETS).endswith("-a target=NAME, or set default_target: quick, private")
    assert refusal(load, TARGETS, target="quik").endswith("unknown target quik; did you mean quick?")
    assert refusal(load, START, target="quick").endswith("the job has none")
    assert "line 11: unknown target slow" in refusal(load, TARGETS + "default_target: slow")
    assert "line 11: unknown key nicer" in refusal(load, TARGETS + "  other: {nicer: 1}", target="quick")


def test_a_program_changes_a_job_with_the_same_checks():
    job = load(CLEAN)
    changed = job.changed({"limits.size": "1kB", "network.delay": 0.25, "rules.follow": [{"deny": "*.zip"}]})
    assert (changed.limits.size, changed.limits.depth, changed.network.delay) == (1000, 2, 0.25)
    assert changed.rules.follow == (Rule(False, url=("*.zip",)),)
    assert "did you mean depth?" in refusal(job.changed, {"limits.depht": 1})
