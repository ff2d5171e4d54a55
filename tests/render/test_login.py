"""An application whose shell is public and whose data needs a login."""

from tests.render.app import data, scripted
from tests.support import crawl, redirect

SHELL = """
const reply = await fetch(`/api${location.pathname}`);
document.body.innerHTML = reply.ok ? await reply.json() : "Please sign in";
"""


def test_the_landing_page_is_rendered_and_a_lost_session_is_renewed(site):
    sessions = []

    def log_in(hit):
        sessions.append(f"session={len(sessions)}")
        return redirect("/home", headers={"Set-Cookie": f"{sessions[-1]}; HttpOnly"})

    def api(hit):
        # The first session ends after the front page.
        is_valid = hit.headers["Cookie"] in (sessions if hit.target == "/api/home" else sessions[1:])
        return data('<h1>Private</h1><a href="/notes">notes</a>') if is_valid else data("", status=401)

    site.page("/login", '<form method=post action="/session"><input name=user><input type=password name=pass></form>')
    site["/session"] = log_in
    site["/home"] = site["/notes"] = scripted(SHELL)
    site["/api/home"] = site["/api/notes"] = api
    form = {"action": "/session", "page": site.url("/login"), "fields": {"user": "me", "pass": "s3cret"}}
    run = crawl({"start": site.url("/home"), "render": True, "session": {"forms": [form]}})
    assert run.status == 0 and len(sessions) == 2, run.text
    for name in ("/home.html", "/notes.html"):
        assert "<body><h1>Private</h1>" in run.file(site.url(name)).read_text()
