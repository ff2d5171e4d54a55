"""A copy in the site layout, on nginx."""

import contextlib
import re
import shutil
import socket
import subprocess
from types import SimpleNamespace

import pytest

from mirrorbot.outputs.verify import verify
from tests.outputs.asking import follow, get, served
from tests.support import Reply, Site, crawl, links, png, program, redirect, scratch_folder, wait_until
from tests.support.browser import broken_images
from tests.support.mirror import link_address, parse

BASE = "https://archive.example.org/old/"
PAGES = ("/about/", "/team", "/page.php", "/a.html", "/caf%C3%A9/", "/view?id=1", "/view?id=1&p=2", "/view?id=2")
REDIRECTS = {"/about": "/about/", "/was": "/team", "/was.html": "/a.html#part", "/x/y/": "/view?id=2"}
ONLY_BY_MAP = ("/?p=7", "/wiki/Talk:A$(b)", "/Team")
NGINX = """\
daemon off; master_process off; pid {0}/pid; events {{}}
http {{
  access_log off; types {{ text/html html; text/css css; image/png png; }}
  client_body_temp_path {0}; proxy_temp_path {0}; fastcgi_temp_path {0}; uwsgi_temp_path {0}; scgi_temp_path {0};
  map $request_uri $moved_to {{ include {1}/_mirrorbot/redirects.map; }}
  server {{ listen 127.0.0.1:{2} reuseport; location /old/ {{ alias {1}/; }} }}
  server {{
    listen 127.0.0.1:{3} reuseport; location /old/ {{ alias {1}/; }}
    if ($moved_to) {{ return 301 $moved_to; }}
  }}
}}
"""


def job_for(site, **files):
    return {"start": site.url(), "scope": {"sitemaps": True}, "files": {"layout": "site", "base_url": BASE} | files}


@pytest.fixture(scope="module")
def origin():
    with Site() as site:
        head = f'<link rel="canonical" href="{site.url()}"><link rel="alternate" href="/feed.xml">'
        site.page(
            "/", links(*PAGES, *REDIRECTS, *ONLY_BY_MAP, "/away", "/api/data") + '<img src="/logo.png?v=2">', head
        )
        site.pages(*PAGES, *ONLY_BY_MAP)
        site.page("/team", '<img src="logo.png?v=2">' + links("about/"), '<link rel="canonical" href="/team">')
        site.image("/logo.png?v=2")
        site.routes |= {old: redirect(new, 301) for old, new in REDIRECTS.items()}
        site["/api/data"] = Reply("[1]", "application/json")
        site["/away"] = redirect("http://127.0.0.2:9/elsewhere")
        about = site.url("/about/")
        site["/feed.xml"] = Reply(f"<rss><channel><item><link>{about}</link></item></channel></rss>", "text/xml")
        site["/sitemap.xml"] = Reply(f"<urlset><url><loc>{about}</loc></url></urlset>", "application/xml")
        yield site


@pytest.fixture(scope="module")
def run(origin):
    run = crawl(job_for(origin) | {"network": {"connections": 1}})
    assert run.status == 0, run.text
    return run


@pytest.fixture(scope="module")
def nginx(run):
    """Two origins: one that serves the folder alone, and one that also reads the map of redirects."""
    folder = scratch_folder()
    with contextlib.ExitStack() as cleanup:
        holders = [cleanup.enter_context(socket.socket()) for _ in range(2)]
        for holder in holders:  # Bound and not listening, it keeps the port for nginx.
            holder.setsockopt(socket.SOL_SOCKET, socket.SO_REUSEPORT, 1)
            holder.bind(("127.0.0.1", 0))
        ports = [holder.getsockname()[1] for holder in holders]
        (folder / "nginx.conf").write_text(NGINX.format(folder, run.output, *ports))
        command = [program("nginx"), "-c", folder / "nginx.conf", "-e", "stderr"]
        process = cleanup.enter_context(subprocess.Popen(command))
        cleanup.callback(process.kill)
        wait_until((folder / "pid").exists)
        yield SimpleNamespace(plain=f"http://127.0.0.1:{ports[0]}", mapped=f"http://127.0.0.1:{ports[1]}")


def test_links_keep_their_form(run):
    home = run.output / "index.html"
    assert [link_address(home, text) for text in ("/about/", "/a.html", "/team", "/was")] == [
        *("/old/about/", "/old/a.html", "/old/team/", "/old/team/")
    ]


def test_absolute_urls_move_to_the_base_url(run):
    for file, address in (("index.html", BASE), ("team/index.html", f"{BASE}team/")):
        assert parse(run.output / file).css("link[rel=canonical]::attr(href)").get() == address
    assert f"<link>{BASE}about/</link>" in (run.output / "feed.xml").read_text()
    assert f"<loc>{BASE}about/</loc>" in (run.output / "sitemap.xml").read_text()


def test_a_plain_static_host_answers_the_old_urls(nginx, browser):
    tab = browser.open("about:blank")
    variants = {"/view?p=2&id=1&utm_source=x": "/view?id=1&p=2"}
    for old, new in ({page: page for page in ("/", *PAGES)} | REDIRECTS | variants).items():
        tab.goto(f"{nginx.plain}/old{old}", wait_until="commit")
        tab.wait_for_function(
            "title => document.title == title && document.readyState == 'complete'", arg=new.split("#")[0]
        )
        assert broken_images(tab) == [] and tab.url.partition("#")[2] == new.partition("#")[2]
    assert get(nginx.plain, "/old/logo.png?v=2").body == png("/logo.png?v=2")
    assert get(nginx.plain, "/old/api/data").body == b"[1]"
    assert b'href="http://127.0.0.2:9/elsewhere"' in follow(nginx.plain, "/old/away").body
    assert re.search(rb"href=.(/old/)?away\b", follow(nginx.plain, "/old/").body)


def test_with_the_map_nginx_redirects_every_old_url_itself(nginx):
    for old, new in ({page: page for page in ("/", *PAGES, *ONLY_BY_MAP)} | REDIRECTS).items():
        assert f"<title>{new.split('#')[0].replace('&', '&amp;')}<" in follow(nginx.mapped, f"/old{old}").body.decode()


def test_it_verifies_and_can_be_previewed(run, browser):
    findings = verify(run.output)
    assert not findings.is_damaged and not any(url.startswith(BASE) for url in findings.linked_online), findings
    with served(run.output) as server:
        tab = browser.open(server)
        tab.get_by_text("/was", exact=True).click()
        tab.wait_for_function("document.title == '/team' && document.images[0].naturalWidth")
        assert b"<title>/?p=7<" in follow(server, "/?p=7").body and b"<title>/team<" in follow(server, "/team").body


def test_it_moves_to_another_base_url_with_no_network(origin, run, tmp_path):
    shutil.copytree(run.output, tmp_path / "out")
    origin.forget()
    moved = crawl({"steps": ["localize"], "files": {"base_url": "https://new.example/"}}, folder=tmp_path)
    assert moved.status == 0 and origin.hits == []
    assert [name for name, content in moved.tree().items() if b"/old/" in content] == []
    assert "<loc>https://new.example/about/</loc>" in (moved.output / "sitemap.xml").read_text()


def test_stubs_follow_the_site_as_it_changes(site):
    site.page("/", links("/back", "/gone", "/mine"))
    site.pages("/new")
    site.routes |= dict.fromkeys(["/back", "/gone", "/mine"], redirect("/new"))
    folder = scratch_folder()
    (folder / "out/mine").mkdir(parents=True)
    (folder / "out/mine/index.html").write_text("Mine")
    run = crawl(job_for(site), folder=folder)
    assert parse(run.output / "gone/index.html").css("a::attr(href)").get() == "../new/"
    site.pages("/back")
    del site.routes["/gone"]
    crawl(job_for(site) | {"update": {"prune": True}}, folder=folder)
    pages = {name: content for name, content in run.tree().items() if not name.startswith("_")}
    assert sorted(pages) == ["back/index.html", "index.html", "mine/index.html", "new/index.html"]
    assert b"<title>/back<" in pages["back/index.html"] and pages["mine/index.html"] == b"Mine"
