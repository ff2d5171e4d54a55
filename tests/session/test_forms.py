"""What is sent for a form is what a browser sends."""

import re

import pytest

from mirrorbot.job import Form, Job, Secret
from mirrorbot.session.entries import Entry
from mirrorbot.session.pages import Page, is_login_url
from tests.support import Reply

URL = "https://example.org/a/page?x=1"
CONTROLS = """
<input name=text value="é ü*~ 猫"><input name=empty><input value=nameless><input name=off disabled value=1>
<input type=hidden name=_charset_><input type=checkbox name=box checked><input type=checkbox name=unticked>
<input type=radio name=r value=1><input type=radio name=r value=2 checked><input type=file name=upload>
<select name=first><option>One<option>Two</select>
<select name=many multiple><option selected>a<option selected>b</select>
<textarea name='a"b'>
one
two</textarea><fieldset disabled><input name=fenced></fieldset><button type=button name=no></button>
<input type=reset name=reset><button id=go name=go value=yes>Go</button><input type=submit name=other value=x>
"""
FORMS = {
    "get": ("utf-8", f"<form action='/to?old=1#top'>{CONTROLS}</form>"),
    "post": ("windows-1252", f"<form action=/to method=POST>{CONTROLS}</form>"),
    "multipart": ("utf-8", f"<form action=/to method=post enctype=multipart/form-data>{CONTROLS}</form>"),
    "plain": ("utf-8", f"<form action=/to method=post enctype=text/plain>{CONTROLS}</form>"),
    "accept-charset": ("utf-8", "<form action=/to accept-charset='x Shift_JIS'><input name=q value=猫><button id=go>"),
    "table": (
        "utf-8",
        "<table><form action=/to><tr><td><input name=a><button id=go></tr></form></table><input name=b>",
    ),
    "outside": ("utf-8", "<input form=f name=a><form id=f action=/to><input form=g name=b><button id=go></form>"),
    "button": ("utf-8", "<base href=/to/><form><input name=a><button id=go formaction=x formmethod=post></form>"),
}


def without_boundary(text):
    return re.sub(rb"-{4,}\w*Boundary\w+", b"--", text)


@pytest.mark.parametrize("name", FORMS)
def test_a_form_is_sent_as_chromium_sends_it(name, site, chromium):
    charset, markup = FORMS[name]
    site["/"] = reply = Reply(markup.encode(charset, "xmlcharrefreplace"), f"text/html; charset={charset}")
    site.fallback = Reply("Done")
    with chromium.new_page() as tab:
        tab.goto(site.url())
        with tab.expect_navigation():
            tab.evaluate("document.getElementById('go').click()")
    (hit,) = [hit for hit in site.hits if hit.path.startswith("/to")]
    submission = Page(site.url(), reply.body, reply.type).forms[0].filled({})
    assert (submission.method, submission.url) == (hit.method, site.url(hit.target))
    if hit.method == "POST":
        content_type, body = submission.body()
        assert without_boundary(body) == without_boundary(hit.body)
        assert without_boundary(content_type.encode()) == without_boundary(hit.headers["Content-Type"].encode())


def page(markup):
    return Page(URL, markup.encode(), "text/html")


def test_given_fields_are_laid_over_the_pages():
    (form,) = page(
        "<form><input name=a value=1><input type=checkbox name=stay><select name=s><option value=7>Seven</select>"
        "<input type=radio name=r value=1 checked><input type=radio name=r value=2>"
        "<button name=do value=register></button><button name=do value=enter formmethod=post></button></form>"
    ).forms
    submission = form.filled({"stay": "on", "s": "Seven", "r": "2", "do": "enter", "new": "x y"})
    assert (submission.url, submission.body()[1]) == (URL, b"a=1&stay=on&s=7&r=2&do=enter&new=x+y")


def entry(action, **fields):
    return Entry(Job(start=(URL,)), Form(action, {name: Secret(value) for name, value in fields.items()}), 1)


def test_of_several_forms_with_one_action_the_fields_choose():
    forms = page(
        "<form action=/go><input name=q></form>"
        "<form action=/go><input name=u><input type=password name=p><input type=password name=again></form>"
        "<form action='/go;jsessionid=1A2B'><input name=u><input type=password name=p></form>"
    )
    assert entry("/go", u="ann", p="x").form_on(forms) is forms.forms[2]
    assert entry("/go", password="x").form_on(forms) is None


@pytest.mark.parametrize(
    ("pattern", "action", "is_sent"),
    [
        ("*/login", "https://www.example.org/login", True),
        ("*/login", "https://other.test/login", False),
        ("https://other.test/*", "https://other.test/login", True),
        (r"re:other\.test/login", "https://her.test/other.test/login", False),
    ],
)
def test_a_form_goes_only_to_a_host_that_the_job_names(pattern, action, is_sent):
    assert bool(entry(pattern).form_on(page(f"<form action={action}></form>"))) == is_sent


def test_a_password_does_not_go_from_https_to_http():
    login = entry("*/login", p="x")
    form = login.form_on(page("<form action=http://example.org/login><input type=password name=p></form>"))
    with pytest.raises(Exception, match="from https to plain http"):
        login.fill(form)


@pytest.mark.parametrize(
    ("target", "is_login"),
    {
        "/accounts/login/?next=/": True,
        "/users/sign_in": True,
        "/wp-login.php": True,
        "/login.do;jsessionid=1": True,
        "/index.php?title=Special:UserLogin": True,
        "/blog/how-to-login-safely": False,
        "/catalogin": False,
        "/search?q=login": False,
    }.items(),
)
def test_login_urls(target, is_login):
    assert is_login_url(f"https://example.org{target}") == is_login
