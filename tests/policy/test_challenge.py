import html

import pytest

from mirrorbot.policy.challenge import challenge_of

HTML = {"content-type": "text/html"}
PAGES = [
    ("Cloudflare", 403, "<title>Just a moment...</title><script>window._cf_chl_opt={}</script>"),
    ("Cloudflare", 403, "<title>Attention Required! | Cloudflare</title>"),
    ("AWS WAF", 202, "<script>window.gokuProps = {}</script><h1>JavaScript is disabled</h1>"),
    ("Akamai", 200, """<meta http-equiv="refresh" content="5; URL='/?bm-verify=AA'">"""),
    ("Akamai", 403, "<TITLE>Access Denied</TITLE>Reference&#32;&#35;18&#46;1"),
    ("Imperva", 200, '<script src="/_Incapsula_Resource?SWJIYLWA=1"></script><body>\n</body>'),
    ("Imperva", 200, '<iframe id="main-iframe" src="/_Incapsula_Resource?CWUDNSAI=9">Request unsuccessful.</iframe>'),
    ("DataDome", 403, "<script>var dd={'host':'geo.captcha-delivery.com'}</script>"),
    ("PerimeterX", 403, "<meta name=description content=px-captcha><script>window._pxAppId='PX'</script>"),
    ("Anubis", 200, '<h1>Making sure you are not a bot!</h1><script id="anubis_challenge">{}</script>'),
    ("Sucuri", 200, "<title>You are being redirected...</title><script>sucuri_cloudproxy_js=''</script>"),
    ("DDoS-Guard", 403, "<title>DDoS-Guard</title>"),
    ("Vercel", 429, "<title>Vercel Security Checkpoint</title>"),
]


@pytest.mark.parametrize(("product", "status", "page"), PAGES)
def test_challenge_pages(product, status, page):
    assert challenge_of(status, HTML, page.encode()) == product


@pytest.mark.parametrize(
    ("header", "product"),
    [("cf-mitigated", "Cloudflare"), ("x-amzn-waf-action", "AWS WAF"), ("x-vercel-mitigated", "Vercel")],
)
def test_challenge_headers(header, product):
    assert challenge_of(202, {header: "challenge"}, b"") == product


@pytest.mark.parametrize("page", [page for _, _, page in PAGES])
def test_articles_and_source_files_are_no_challenges(page):
    quoted = f"<title>Bot walls</title><pre>{html.escape(page, quote=False)}</pre>"
    assert challenge_of(200, HTML, quoted.encode()) is None
    assert challenge_of(200, HTML, (page + "<p>A long discussion.</p>" * 100).encode()) is None
    assert challenge_of(200, {"content-type": "text/plain"}, page.encode()) is None


@pytest.mark.parametrize("status", [200, 403, 404, 503])
@pytest.mark.parametrize(
    "script",
    [
        "<script>window.__CF$cv$params={};a.src='/cdn-cgi/challenge-platform/scripts/jsd/main.js'</script>",
        '<script src="/_Incapsula_Resource?SWJIYLWA=1"></script>',
        '<script src="https://js.datadome.co/tags.js"></script>',
        "<script>window._pxAppId='PX'</script>",
        '<script src="https://a.token.awswaf.com/a/challenge.js"></script>',
    ],
)
def test_passive_scripts_are_no_challenges(script, status):
    assert challenge_of(status, HTML | {"server": "cloudflare"}, f"<body>Hello{script}</body>".encode()) is None
