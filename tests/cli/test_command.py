"""The `mirrorbot` command: its help, its errors, and run, check and convert."""

import os
import signal
import subprocess
import sys

import pytest
import yaml

from mirrorbot import __version__
from tests.job.older_jobs import jobo, tags
from tests.support import ROOT, Reply, closed_port, links, mirrorbot, scratch_folder, start_mirrorbot
from tests.support.commands import environment

IMPORTS = {"PYTHONPROFILEIMPORTTIME": "1"}


def beside(**files):
    """A working folder that holds these files, with _ for the dot in their names."""
    folder = scratch_folder()
    for name, text in files.items():
        (folder / name.replace("_", ".")).write_text(text, "utf-8")
    return folder


def test_the_manual_lists_every_command_of_the_help():
    run = mirrorbot()
    commands = [line.split()[0] for line in run.text.splitlines() if line.startswith("    ") and line[4] != " "]
    assert run.status == 0 and {"run", "check", "why", "convert"} <= set(commands)
    manual = (ROOT / "docs" / "commands.md").read_text("utf-8")
    assert [command for command in commands if f"| `{command} " not in manual] == []


@pytest.mark.parametrize(
    ("arguments", "status", "expected"),
    [
        ("--help", 0, "examples:"),
        ("--version", 0, f"mirrorbot {__version__}"),
        ("run --help", 0, "exit status"),
        ("chek", 2, "did you mean check?"),
        ("check site.yaml", 0, "depth: null"),
        ("convert jobo.xml", 0, "--set start=URL"),
        ("convert site.yaml", 2, "site.yaml, line 1: not well-formed XML"),
        ("why . example.org", 1, "holds no mirror"),
        ("run", 2, "give a job file or a URL"),
        ("run stie.yaml", 2, "no such job file"),
        ("run site.yaml limits.depth=2", 2, "--set"),
        ("run site.yaml --set limits.depth", 2, "KEY=VALUE"),
        ("run site.yaml --set limits.depht=2", 2, "--set limits.depht: unknown key limits.depht; did you mean depth?"),
        ("run site.yaml --target night", 2, "--target: unknown target night"),
        ("run jobo.xml", 2, "--set start="),
        ("run --set steps=localize", 2, "-o FOLDER"),
    ],
)
def test_answers_that_need_no_scrapy(arguments, status, expected):
    folder = beside(site_yaml=f"start: http://127.0.0.1:{closed_port()}/", jobo_xml=jobo())
    run = mirrorbot(*arguments.split(), folder=folder, env=IMPORTS)
    modules = {line.rpartition("|")[2].strip() for line in run.text.splitlines() if line.startswith("import time:")}
    assert run.status == status and expected in run.text
    assert "mirrorbot.cli" in modules and not modules & {"scrapy", "twisted", "jinja2", "aiohttp"}


@pytest.mark.parametrize(
    ("arguments", "starts"),
    [
        ("example.org/docs/", ["https://example.org/docs/"]),
        ("localhost:8000 -o copy http://example.com", ["https://localhost:8000/", "http://example.com/"]),
        ("my.job", ["https://example.net/"]),
        ("my.job example.org", ["https://example.org/"]),
    ],
)
def test_urls_are_told_from_jobs(arguments, starts):
    run = mirrorbot("check", *arguments.split(), folder=beside(my_job="start: example.net"))
    assert yaml.safe_load(run.text)["start"] == starts


def test_check_prints_the_effective_job_without_its_secrets():
    job = "start: example.org\ntargets:\n  night:\n    network:\n      proxy: me:${PASSWORD}@proxy:8080"
    arguments = ["site.yaml", "--target", "night", "--set", "limits.size=2MB", "--changed"]
    run = mirrorbot("check", *arguments, folder=beside(site_yaml=job), env={"PASSWORD": "hunter2"})
    assert yaml.safe_load(run.text) == {
        "start": ["https://example.org/"],
        "output": f"mirrors{os.sep}site",
        "limits": {"size": "2MB"},
        "network": {"proxy": "***"},
    }


@pytest.mark.parametrize("job", ["{batch: input.txt}", "{start: example.org, session.cookie_file: input.txt}"])
def test_check_reads_the_jobs_input_files(job):
    run = mirrorbot("check", job, folder=beside(input_txt="# comment\nexample.org what?"))
    assert run.status == 2 and "input.txt, line 2" in run.text


def test_convert_writes_utf_8_and_keeps_warnings_out_of_the_job():
    folder = beside(jobo_xml=jobo(tags(AgentName="Café", Colour="red")))
    command = [sys.executable, "-m", "mirrorbot", "convert", "jobo.xml"]
    variables = environment({"PYTHONIOENCODING": "cp1252"})
    done = subprocess.run(command, cwd=folder, env=variables, capture_output=True, check=True, encoding="utf-8")
    assert yaml.safe_load(done.stdout)["network"] == {"user_agent": "Café"}
    assert "<Colour>" in done.stdout and "<Colour>" in done.stderr and "-a start" not in done.stdout


def test_a_closed_pipe_is_no_traceback():
    reader, writer = os.pipe()
    os.close(reader)
    command = [sys.executable, "-m", "mirrorbot", "check", "example.org"]
    done = subprocess.run(command, env=environment(), stdout=writer, stderr=subprocess.PIPE, check=False)
    os.close(writer)
    assert (done.returncode, done.stderr) == (1, b"")


@pytest.mark.skipif(not hasattr(os, "mkfifo"), reason="needs a named pipe to keep the command waiting")
def test_ctrl_c_is_no_traceback():
    pipe = scratch_folder() / "site.yaml"
    os.mkfifo(pipe)
    with start_mirrorbot("check", pipe) as command, pipe.open("w"):
        command.signal(signal.SIGINT)
        run = command.wait()
    assert (run.status, run.text) == (1, "mirrorbot: interrupted\n")


def test_run_gives_3_for_a_usable_copy_with_failures_and_can_log_each_request(site):
    site.page("/", links("/down"))
    site["/down"] = Reply(status=500)
    run = mirrorbot("run", site.url(), "-o", "out", "--set", "network.retries=0", "--debug")
    assert (run.status, run.names(site)) == (3, ["index.html"]), run.text
    assert any("DEBUG" in line and site.url("/down") in line for line in run.text.splitlines())


@pytest.mark.skipif(not os.path.exists("/dev/stdin"), reason="needs a name for standard input")
def test_a_piped_job_runs_with_its_files_in_the_working_folder(site):
    site.page("/")
    folder = beside(cookies_txt=f"{site.host}\tFALSE\t/\tFALSE\t0\tid\t7")
    job = f"start: {site.url()}\nsession.cookie_file: cookies.txt"
    command = [sys.executable, "-m", "mirrorbot", "run", "/dev/stdin"]
    subprocess.run(command, input=job.encode(), cwd=folder, env=environment(), check=True)
    assert site.hits_for("/")[0].headers["Cookie"] == "id=7"
    assert (folder / "mirrors" / site.host.replace(":", "_") / "index.html").is_file()


def test_run_gives_1_when_the_start_is_not_there(site):
    run = mirrorbot("run", site.url(), "-o", "out")
    assert run.status == 1 and "404" in run.text
