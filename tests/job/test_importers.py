"""The jobs of JoBo, Sperowider and ItSucks. What they copy is tested in tests/choosing."""

import itertools
import re
from pathlib import Path

import pytest
from msgspec.structs import replace

from mirrorbot.job.importers import convert
from mirrorbot.links.kinds import Kind
from mirrorbot.policy.rules import Facts, RuleList
from tests.job.loading import load, refusal
from tests.job.older_jobs import itsucks, jobo, sperowider, sperowider_filter, sperowider_target, tags

START = "https://a.org/"
JOBO = jobo(
    tags(AgentName="Old bot", StartReferer="http://b.org/", IgnoreRobotsTxt="true", SleepTime=60000, MaxDepth=2)
    + tags(Proxy="proxy.org:8080", Bandwidth=1024, MaxDocumentAge=86400, AllowWholeDomain="true", EnableCookies="false")
    + tags(FlexibleHostCheck="true", AllowedUrl="http://c.org", VisitMany="http://a.org/now.cgi"),
    r"""<DownloadRuleSet>
      <DownloadRule allow="false" minsize="0" MAXSIZE="1024" mimeType="image/*"/>
      <DownloadRule allow="true" mimeType="*/*"/>
    </DownloadRuleSet>
    <URLCheck><RegExpRule allow="false" pattern="\.gif$"/><RegExpRule allow="true" pattern="."/></URLCheck>
    <FormHandler url="http://a.org/in"><FormField name="user" value="ann"/><FormField name="pass" value="hunter2"/>
    </FormHandler><LocalizeLinks>false</LocalizeLinks>""",
)
JOBO_YAML = r"""
steps: [download]
scope:
  {within: domain, requisites: as_links, extra_prefixes: ["http://c.org"], revisit: ['re:^http://a\.org/now\.cgi$']}
limits: {depth: 2}
rules:
  follow: [deny: 're:\.gif$']
  download: [deny: {older_than: 1d}, deny: {type: image/*, size_at_most: 1024}]
  unknown_size: skip
network:
  {user_agent: Old bot, referer: "http://b.org/", robots: false, delay: 1m, proxy: "proxy.org:8080", bandwidth: 1024}
session: {cookies: false, forms: [{action: "http://a.org/in", fields: {user: ann, pass: hunter2}}]}
"""
SPEROWIDER = sperowider(
    sperowider_target(
        START,
        '<model class-name="org.erowid.sperowider.hsqldb.SperowiderModel" support-spider-map="true">'
        '<repository name="db" delete-old-data="true"/></model><logging log4j-config-filename="log.config"/>'
        + sperowider_filter("Simple", ["https://a.org/*"], ["*.zip"]),
        command='throttle="500" limit="20"',
    ),
    sperowider_target(
        START,
        '<model class-name="org.erowid.sperowider.BasicSperowiderModel"/>' + sperowider_filter("Regex", [".*a|.*b"]),
        name="regex",
        command='limit="0"',
    ),
    sperowider_target("", name="later", actions='download="false" rectify="true" index="true"'),
)
SPEROWIDER_YAML = """
output: out
default_target: main
targets:
  main:
    scope: {within: anywhere}
    rules: {follow: [deny: "*.zip", allow: "https://a.org/*", deny: "*"]}
    limits: {files: 20}
    network: {delay: 500ms}
    update: {state: fresh}
  regex:
    scope: {within: anywhere}
    rules: {follow: [allow: "re:^(?:.*a|.*b)$", deny: "*"]}
    update: {state: memory}
  later:
    steps: [localize, index]
"""
HTTP = tags(maxConnectionsPerServer=3, bandwidthLimit=2048, userAgent="Old bot", proxyEnabled="true", proxyPort=3128)
HTTP += tags(proxyServer="proxy.org", proxyAuthenticationEnabled="true", proxyUser="me", proxyPassword="hunter2")
ITSUCKS = itsucks(
    START,
    tags(
        serializedMaxLinksToFollowFilter=tags(maxLinksToFollow=40),
        serializedTimeLimitFilter=tags(timeLimit=90),
        serializedFileSizeFilter=tags(minFileSize="1kb", maxFileSize="2mb", acceptWhenLengthNotSet="false"),
        serializedContentFilter=tags(serializedContentFilterConfig=tags(pattern="draft", matchAction="REJECT")),
        serializedContextParameter=tags(serializedHttpRetrieverConfiguration=HTTP),
        serializedDispatcherConfiguration=tags(workerThreads=4, dispatchDelay=250),
        serializedHttpAuthenticationFilter=tags(
            serializedCredentials=tags(host="a.org", user="me", password="hunter2")
        ),
        serializedCookieFilter=tags(serializedCookie=tags(name="sid", value="hunter2", domain="a.org", path="/")),
    ),
    depth=3,
    hosts=[r".*a\.org"],
)
ITSUCKS_YAML = r"""
output: out
scope: {within: listed, requisites: as_links, merge_www: false, extra_hosts: ['re:(?i)^(?:.*a\.org)$']}
limits: {depth: 3, urls: 40, discovery_time: 90s}
rules:
  download: [deny: {type: text/*, text: "re:(?i)draft"}]
  save: [deny: {size_at_most: 1023}, deny: {size_at_least: 2097153}]
  unknown_size: deny
network: {connections: 3, bandwidth: 2KiB, user_agent: Old bot, proxy: "me:hunter2@proxy.org:3128", delay: 250ms}
session: {auth: [{host: a.org, user: me, password: hunter2}]}
"""


def imported(text, target=None):
    return load(text, {"start": START}, target, name="site.xml")


def allows(job, rules, url):
    return RuleList(rules, getattr(job.rules, rules)).judge(Facts(url, Kind.PAGE, size=1)) is None


@pytest.mark.parametrize(
    ("older", "expected", "target"),
    [
        (JOBO, JOBO_YAML, None),
        *((SPEROWIDER, SPEROWIDER_YAML, target) for target in (None, "regex", "later")),
        (ITSUCKS, ITSUCKS_YAML, None),
    ],
    ids=["JoBo", "Sperowider", "Sperowider regex", "Sperowider later", "ItSucks"],
)
def test_every_setting_is_mapped_whether_run_or_converted(older, expected, target, monkeypatch):
    job = load(expected, {"start": START}, target)
    assert replace(imported(older, target), notes=()) == job
    text, _ = convert("site.xml")
    assert "hunter2" not in text
    for name in re.findall(r"environment\s[#\s]*variable\s[#\s]*(\w+)", text):
        monkeypatch.setenv(name, "hunter2")
    assert load(text, {"start": START}, target) == job


@pytest.mark.parametrize(
    ("older", "names"),
    [
        (JOBO, ["milliseconds"]),
        (jobo(tags(AllowWholeHosy="true"), '<URLCheck colour="red"/>'), ["<AllowWholeHosy>", "colour"]),
        (SPEROWIDER, ["log4j-config-filename", "support-spider-map", "repository's"]),
        (ITSUCKS, ["<workerThreads>", "sid"]),
    ],
    ids=["JoBo", "unknown", "Sperowider", "ItSucks"],
)
def test_what_has_no_equivalent_is_a_warning_and_a_comment(older, names):
    warnings = " ".join(imported(older).notes)
    comments = " ".join(re.findall("(?m)^#.*", convert("site.xml")[0]))
    assert [name for name in names if name not in warnings or name not in comments] == []


@pytest.mark.parametrize(
    ("robot", "within"),
    [("", "host"), (tags(AllowWholeHost="false"), "folder"), (tags(WalkToOtherHosts="TRUE"), "anywhere")],
)
def test_jobos_reach(robot, within):
    assert imported(jobo(robot)).scope.within == within


def test_jobos_short_sleep_is_in_seconds():
    assert imported(jobo(tags(SleepTime=5))).network.delay == 5


def test_sperowiders_other_name_for_the_default_target():
    assert imported(SPEROWIDER.replace("default-target-name", "default-target")).limits.files == 20


def test_itsucks_retries_and_a_proxy_that_is_off():
    job = imported(
        ITSUCKS.replace("</savePath>", "</savePath>" + tags(maxRetryCount=7)).replace(
            tags(proxyEnabled="true"), tags(proxyEnabled="false")
        )
    )
    assert (job.network.retries, job.network.proxy) == (7, None)
    assert "switched off" in " ".join(job.notes)


def test_jobos_file_asks_for_a_start():
    assert "-a start=" in refusal(load, jobo(), name="jobo.xml")


@pytest.mark.parametrize(
    "saved",
    [
        JOBO.encode("utf-8-sig"),
        JOBO.encode("utf-16"),
        JOBO.replace("\n", "\r\n"),
        '\n  <?xml version="1.0" encoding="ISO-8859-1"?><!DOCTYPE JoBo SYSTEM "jobo.dtd">' + JOBO,
        re.sub(r"</?\w+", lambda tag: tag[0].lower(), JOBO),
    ],
    ids=["bom", "utf-16", "crlf", "prologue", "case"],
)
def test_a_file_as_people_save_it(saved):
    assert replace(imported(saved), notes=()) == replace(imported(JOBO), notes=())


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        (
            jobo("\n<Bandwidth>1</Bandwith>"),
            "line 3: not well-formed XML: <Bandwidth> of line 3 needs its </Bandwidth>",
        ),
        (jobo(rest="<-- note -->"), "line 3: not well-formed XML"),
        (jobo(rest="<JoBo>\n"), "line 4: not well-formed XML: <JoBo> of line 1"),
        ("", "line 1: not well-formed XML"),
        ("<html/>", "line 1: <html> does not start a job"),
        ('<!DOCTYPE JoBo [\n<!ENTITY a "aaaa">]><JoBo>&a;</JoBo>', "line 2: XML entities are not read"),
        ("<a>" * 50, "line 1: nested more than 20 deep"),
        (jobo(tags(MaxDepth="deep")), "line 2: <MaxDepth>: expected a whole number"),
        (jobo(tags(Proxy="my proxy")), "line 2: network.proxy: expected host:port"),
        (jobo(rest='<URLCheck><RegExpRule allow="false" pattern="*.gif"/></URLCheck>'), "line 3: pattern: bad regular"),
    ],
)
def test_a_wrong_file_gets_its_line(text, expected):
    assert refusal(imported, text).startswith(f"site.xml, {expected}")


def test_an_older_job_never_reads_the_environment():
    assert imported(jobo(tags(AgentName="${HOME}"))).network.user_agent == "${HOME}"
    assert load(convert("site.xml")[0], {"start": START}).network.user_agent == "${HOME}"


def test_a_value_that_cannot_run_is_converted_and_flagged():
    Path("site.xml").write_text(jobo(tags(Proxy="my proxy")))
    text, notes = convert("site.xml")
    assert "proxy: my proxy" in text and notes[-1].startswith("fix before running: line 2: network.proxy")


def test_itsucks_save_filter_is_a_whole_match_of_the_path_in_any_case():
    job = imported(itsucks(START, saved=[".*jpg$", "/a"]))
    paths = ["/b.JPG", "/b.jpg?size=2", "/show?b.jpg", "/b.jpg.html", "/a", "/ab", "/b/a"]
    assert [path for path in paths if allows(job, "save", "https://a.org" + path)] == ["/b.JPG", "/b.jpg?size=2", "/a"]


def test_itsucks_last_verdict_wins_for_every_chain_of_two():
    for *verdicts, passes in itertools.product(*[("true", "false", "")] * 4, ("true", "false")):
        chain = [("x", *verdicts[:2]), ("y", *verdicts[2:])]
        rules = "".join(
            tags(
                serializedRegExpJobFilterRule=tags(
                    pattern=pattern, matchAction=tags(accept=on_match), noMatchAction=tags(accept=otherwise)
                )
            )
            for pattern, on_match, otherwise in chain
        )
        job = imported(itsucks(START, tags(serializedRegExpJobFilter=tags(letUnfilteredJobsPass=passes) + rules)))
        for path in ("", "x", "Y", "xy"):
            expected = passes
            for pattern, on_match, otherwise in chain:
                expected = (on_match if pattern in path.lower() else otherwise) or expected
            assert allows(job, "follow", START + path) == (expected == "true"), (chain, passes, path)
