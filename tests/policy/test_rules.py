import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from mirrorbot.job import Rule, load_job
from mirrorbot.links.kinds import Kind
from mirrorbot.policy.rules import UNDECIDED, Facts, RuleList

SITE = "https://example.org"
DAY = 86400


def rules_of(text, unknown_size="measure"):
    job = load_job(f"start: {SITE}\nrules: {{download: [{text}]}}")
    return RuleList("download", job.rules.download, unknown_size)


def word_for(verdict):
    return "wait" if verdict is UNDECIDED else "allow" if verdict is None else "deny"


def judge(rules, path="/a", kind=Kind.PAGE, **facts):
    return word_for(rules.judge(Facts(SITE + path, kind, **facts)))


THUMBNAILS = "allow: {type: text/html}, deny: {type: image/*, size_at_most: 10000}"
BIG_AND_ZIP = "deny: {type: application/zip}, deny: {type: '*/*', size_at_least: 100000}"
CGI = r"deny: 're:cgi-bin', deny: 're:\.cgi$', deny: 're:\?'"


@pytest.mark.parametrize(
    ("rules", "facts", "verdict"),
    [
        (THUMBNAILS, {"type": "image/gif", "size": 10000}, "deny"),
        (THUMBNAILS, {"type": "image/gif", "size": 10001}, "allow"),
        (THUMBNAILS, {"type": "text/html"}, "allow"),
        (THUMBNAILS, {"type": "image/gif", "received": 10000}, "wait"),
        (THUMBNAILS, {"type": "image/gif", "received": 10001}, "allow"),
        (THUMBNAILS, {"type": "image/gif", "received": 9, "complete": True}, "deny"),
        (BIG_AND_ZIP, {"type": "application/zip"}, "deny"),
        (BIG_AND_ZIP, {"type": "video/mp4", "size": 10**9}, "deny"),
        (BIG_AND_ZIP, {"type": "video/mp4", "received": 99999}, "wait"),
        (BIG_AND_ZIP, {"type": "video/mp4", "received": 100000}, "deny"),
        (CGI, {"path": "/cgi-bin/a"}, "deny"),
        (CGI, {"path": "/a.cgi"}, "deny"),
        (CGI, {"path": "/a?b"}, "deny"),
        (CGI, {"path": "/a.cgi.html"}, "allow"),
        ("deny: {host: '*.org', kind: page}", {}, "deny"),
        ("deny: {host: '*.org', kind: page}", {"kind": Kind.FRAME}, "allow"),
        ("deny: {host: other.org}", {}, "allow"),
        ("deny: {older_than: 7d}", {"now": 9 * DAY, "modified": DAY}, "deny"),
        ("deny: {older_than: 7d}", {"now": 9 * DAY, "modified": 3 * DAY}, "allow"),
        ("deny: {older_than: 7d}", {}, "allow"),
        ("deny: {size_at_most: 10}, deny: {size_at_least: 11}", {}, "deny"),
        ("deny: {text: sold out}", {"size": 5}, "wait"),
        ("deny: {text: sold out}", {"complete": True, "text": lambda: "All\nSold Out!"}, "deny"),
        ("deny: {text: 're:^sold'}", {"complete": True, "text": lambda: "not sold"}, "allow"),
        ("deny: {text: sold out}", {"complete": True, "text": lambda: None}, "allow"),
        ("deny: {text: sold out}, deny: {type: text/*}", {"type": "text/plain"}, "deny"),
        ("allow: {text: keep}, deny: '*'", {}, "wait"),
    ],
)
def test_verdicts(rules, facts, verdict):
    assert judge(rules_of(rules), **facts) == verdict


@pytest.mark.parametrize(
    ("answer", "verdicts"),
    [("measure", ["wait", "wait"]), ("allow", ["allow"] * 2), ("deny", ["deny"] * 2), ("skip", ["allow", "deny"])],
)
def test_unknown_size(answer, verdicts):
    rules = rules_of("allow: {url: '*.iso', size_at_most: 9}, deny: {size_at_least: 100}, deny: '*.iso'", answer)
    assert [judge(rules, path) for path in ("/a.txt", "/a.iso")] == verdicts
    assert judge(rules, "/a.txt", size=100) == "deny"


def test_a_size_learnt_late_is_still_unknown():
    facts = Facts(SITE + "/", Kind.PAGE)
    facts.size, facts.complete = 500, True
    assert rules_of("deny: {size_at_least: 100}", "skip").judge(facts) is None


def test_refusal_names_the_rule():
    rules = rules_of("allow: '*.html', deny: {type: image/*, size_at_most: 10kB, older_than: 36h}")
    refusal = rules.judge(Facts(SITE + "/a", Kind.PAGE, "image/png", modified=0, size=1))
    assert refusal == ("rules.download", "denied by rule 2 (deny: type image/*; at most 10,000 bytes; older than 36h)")


def test_the_first_of_many_rules_wins():
    rules = rules_of(", ".join(f"deny: '*/{number}/*'" for number in range(1, 101)))
    assert rules.judge(Facts(SITE + "/90/40/", Kind.PAGE)).detail == "denied by rule 40 (deny: */40/*)"
    assert judge(rules, "/101/") == "allow"


def test_an_empty_list_is_false():
    assert not RuleList("save", (), "measure")


sizes = st.integers(0, 8)
bounds = st.none() | sizes
size_rules = st.builds(Rule, allow=st.booleans(), size_at_least=bounds, size_at_most=bounds)


@settings(derandomize=True, database=None, max_examples=300)
@given(st.lists(size_rules, max_size=5), sizes)
def test_a_verdict_comes_exactly_when_every_final_size_agrees(rules, received):
    def final(size):
        for rule in rules:
            if (rule.size_at_least or 0) <= size and (rule.size_at_most is None or size <= rule.size_at_most):
                return "allow" if rule.allow else "deny"
        return "allow"

    outcomes = {final(size) for size in range(received, 10)}
    expected = outcomes.pop() if len(outcomes) == 1 else "wait"
    assert judge(RuleList("download", rules, "measure"), received=received) == expected
