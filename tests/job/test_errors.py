"""A wrong job is refused with its file, line and key, and with what to write instead."""

import pytest

from tests.job.loading import START, load, refusal


def test_the_whole_message():
    assert refusal(load, START + "limits:\n  depht: 2") == (
        "site.yaml, line 3: unknown key limits.depht; did you mean depth?"
    )


@pytest.mark.parametrize(
    ("mistake", "line", "expected"),
    [
        ("depth: 2", 2, "did you mean limits.depth?"),
        ("limit:\n  depth: 2", 2, "did you mean limits?"),
        ("scope:\n  nice: 2", 3, "nice belongs at the top"),
        ("LOG_FILE: a.log", 2, "settings.LOG_FILE"),
        ("settings:\n  log_file: a.log", 3, "did you mean LOG_FILE?"),
        ("limits:\n  xyzzy: 1", 3, "the keys here are depth, folder_depth"),
        ("limits:\n  depth:2", 3, "a space after each colon"),
        ("limits:\n  depth: 1\n  depth: 2", 4, "depth is given twice, first on line 3"),
        ("limits:\n  depth: 1\n  Depth: 2", 4, "limits.depth is given twice"),
        ("limits:\n  depth: -1", 3, "limits.depth: expected a whole number of 0 or more (got '-1')"),
        ("limits:\n  files: 0", 3, "write null for no limit"),
        ("limits:\n  size: 10 parsecs", 3, "limits.size: expected a size such as"),
        ("limits:\n  time: 1:30", 3, "limits.time: expected a duration such as"),
        ("limits:\n  depth: [1]", 3, "expected one value, not a list"),
        ("scope:\n  within: hots", 3, "did you mean host?"),
        ("scope:\n  sitemaps: maybe", 3, "expected true or false"),
        ("scope:\n  extra_hosts: https://a.org/", 3, "no scheme or path"),
        ("steps: [download, rectify]", 2, "expected download, localize, index or archive"),
        ("steps: []", 2, "at least one"),
        ("nice: 20", 2, "from 0 to 19"),
        ("network:\n  connections: 0", 3, "or auto"),
        ("network:\n  proxy: ftp://proxy:21", 3, "socks5://"),
        ("network:\n  verify_tls: ca.pem", 3, "there is no file ca.pem"),
        ("network:\n  verify_tls: site.yaml", 3, "holds no readable certificate"),
        ('network:\n  headers: {X-A: "a\\r\\nX-B: b"}', 3, "one line of text"),
        ("files:\n  index_name: ../index.html", 3, "a short name"),
        ("sample:\n  pages: [1, 1, 1, 1, 1, 1, 1]", 3, "1 to 6 levels"),
        ("session:\n  auth:\n    - {host: a.org, user: me}", 4, "needs password"),
        ("notify: {email: me, smtp: 'smtp://a.org'}", 2, "a mail address"),
        ("batch: https://example.org/list.txt", 2, "give start or batch, not both"),
        ("output: ${NO_SUCH_VARIABLE}", 2, "NO_SUCH_VARIABLE is not set"),
        ("rules:\n  follow:\n    - deny: *.zip", 4, 'quote a value that starts with * or &, as in "*.zip"'),
        ("rules:\n  follow:\n    - deny: .zip", 4, "must match the whole URL"),
        ("rules:\n  follow:\n    - deny: 're:('", 4, "bad regular expression"),
        ('rules:\n  follow:\n    - deny: "re:\\.cgi"', 4, "use single quotes"),
        ("rules:\n  follow:\n    - deny: 're:[[:digit:]]'", 4, "no classes such as [:digit:]"),
        ("rules:\n  follow:\n    - deny: {type: image/*}", 4, "move this rule to rules.download"),
        ("rules:\n  follow:\n    - deny:", 4, "is empty"),
        ("rules:\n  follow:\n    - '*.zip'", 4, "one allow or deny"),
        ("rules:\n  save:\n    - allow: '*.pdf'", 3, '- deny: "*"'),
        ("rules:\n  save:\n    - deny: {size_at_least: 2MB, size_at_most: 1MB}", 4, "no size is within both"),
        ("rules:\n  save:\n    - deny: {tpye: image/*}", 4, "did you mean type?"),
        ("limits:\n\tdepth: 2", 3, "spaces, not tabs"),
        ("steps: [download\nnice: 3", 2, "close each ["),
        ("output: !!python/object/apply:os.getcwd []", 2, "tags are not read"),
        ("output: a\x00b", 2, "not text"),
        ("---\nstart: example.com", 3, "one job"),
    ],
)
def test_a_mistake_is_placed_and_explained(mistake, line, expected):
    message = refusal(load, f"{START}{mistake}\n")
    assert message.startswith(f"site.yaml, line {line}: ") and expected in message


@pytest.mark.parametrize("start", ["ftp://example.org/", "file:///etc/", "/var/www", "me@example.org", "http://"])
def test_a_start_must_be_a_web_address(start):
    assert "line 1: start: expected an http or https URL" in refusal(load, f"start: {start}")


@pytest.mark.parametrize("text", ["", "# nothing yet\n", "nice: 1"])
def test_a_download_needs_a_start(text):
    assert "-a start=" in refusal(load, text)


def test_a_batch_may_not_send_headers():
    assert "line 3: network.headers" in refusal(load, "batch: https://a.org/list\nnetwork:\n  headers: {A: b}")


def test_another_encoding_is_named_with_its_line():
    assert "line 2: not UTF-8" in refusal(load, (START + "output: café").encode("cp1252"))


@pytest.mark.parametrize(
    "mistake",
    [
        "network: {proxy: 'ftp://me:hunter2@proxy'}",
        "network: {referer: 'https://me:hunter2@example.org/'}",
        "session: {auth: [{host: a.org, user: me, password: x,hunter2}]}",
        "session: {auth: [{host: a.org, user: me, password:hunter2}]}",
        "session: {forms: [{action: /in, fields: {pass:hunter2}}]}",
        "session:\n  auth:\n    - password: *hunter2",
    ],
)
def test_no_message_repeats_a_password(mistake):
    assert "hunter2" not in refusal(load, START + mistake)


BILLION_LAUGHS = "a0: &a0 [x]\n" + "".join(f"a{n + 1}: &a{n + 1} [{f'*a{n}, ' * 10}]\n" for n in range(9))


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("#" * 2_000_001, "larger than the limit of 2 MB"),
        ("settings: " + "[" * 30 + "]" * 30, "nested more than 20 deep"),
        (BILLION_LAUGHS, "more than 200,000 values"),
        ("settings: &a {A: *a}", "unknown alias"),
    ],
    ids=["size", "depth", "aliases", "cycle"],
)
def test_limits_on_the_file(text, expected):
    assert expected in refusal(load, text)
