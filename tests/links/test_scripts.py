import json

import pytest

from mirrorbot.links import Kind, Syntax, query_for_scripts, scan
from tests.links.documents import ORIGIN, URL, found, found_kinds, localized

SCRIPT = {"url": f"{ORIGIN}/js/app.js", "page_url": URL}
OWN = "site.test/js/app.js"


@pytest.mark.parametrize(
    "code",
    [
        "import './x'",
        'import{a}from"./x"',
        "import * as a from /* c */\n '/js/x'",
        "export * from './x'",
        "import(`./x`)",
        "import('./\\u0078', {with: {type: 'json'}})",
        "new URL('x\\x3f/../x'.length, a); new URL('./x', import.meta.url)",
        "importScripts('./x')",
        "a = /['\"]/; b = c / d; import('./x') // /",
        "if (f(a)) /'/.test(b); import('./x')",
        "a = `${ {b: `'`}.b } ${import('./x')}`",
    ],
)
def test_imports_resolve_against_the_script(code):
    assert found_kinds(code, Syntax.SCRIPT, **SCRIPT) == [("/js/x", Kind.REQUISITE)]


@pytest.mark.parametrize(
    ("code", "url"),
    [
        ("image.src = 'a.png'", "/dir/a.png"),
        ("show(['/img/a b.JPG?v=1'])", "/img/a%20b.JPG?v=1"),
        ("a = {icon: dark ? '/a.svg' : b}", "/a.svg"),
        ("loadScript('more.js')", "/dir/more.js"),
        ("a = '/theme.css?v=' + version", "/theme.css?v="),
        ("a.style.background = 'url(/a.gif)'", "/a.gif"),
        ("document.write('<script src=\"/a.js\"><\\/script>')", "/a.js"),
        ("fetch('/data.json?v=2').then(show)", "/data.json?v=2"),
        ("load(new URL('search/index.json', config.root))", "/dir/search/index.json"),
    ],
)
def test_literals_resolve_against_the_page(code, url):
    assert found_kinds(code, Syntax.SCRIPT, **SCRIPT) == [(url, Kind.GUESS)]


@pytest.mark.parametrize(
    "code",
    [
        "// import './x'\n/* a = '/a.png' */",
        "a = \"import './x'\"",
        "a = /'\\/a.png'/",
        "import a from 'bare/name.js'",
        "import('./' + name); import(`./${name}.js`)",
        "a = folder + '/a.png'",
        "a = name == '/a.png' || name.endsWith('a.png') || table['a.png']",
        "a = {'/a.png': 1, runtime: 'Node.js', type: '.png', note: 'see a.png'}",
        "require('./a.js')",
        "location.href = '/elsewhere.html'",
        "fetch('/api/delete'); fetch('/items.json', {method: 'POST'})",
        "a = {template: 'a.html', url: '/drop.html?id=1', link: 'b.html' + c, href: '/api'}",
        "write('<a href=\"/drop?id=1\">', '<a href=\"/a/' + b + '\">', '<a href=\"{{c}}.html\">')",
    ],
)
def test_text_that_is_no_reference(code):
    assert found(code, Syntax.SCRIPT, **SCRIPT) == []


def test_a_menu_in_a_script_file_leads_to_pages():
    code = """menu = [{text: "A", url: "a.html#x"}, {"href": "/b/"}]; write('<li><a id="c" href="/c/">' + name)"""
    assert found_kinds(code, Syntax.SCRIPT, **SCRIPT) == [(url, Kind.PAGE) for url in ("/dir/a.html", "/b/", "/c/")]
    rewritten = localized(code, Syntax.SCRIPT, own=OWN, **SCRIPT)
    assert rewritten.startswith(code.partition("/c/")[0]) and rewritten.endswith("""+'../c/index.html">' + name)""")
    assert found(code, Syntax.SCRIPT) == []  # with no page to resolve them against


@pytest.mark.parametrize(
    "markup",
    [
        """<script>document.write("<a href='{}'>")</script>""",
        '<select><option value="1.5"><option value="{}"></select>',
        '<tr data-href="{}">',
    ],
)
def test_links_that_a_pages_script_makes(markup):
    assert localized(markup.format("/a/#b")) == markup.format("../a/index.html#b")
    assert localized(markup.format("gone.html")) == markup.format(f"{ORIGIN}/dir/gone.html")


def test_a_rewritten_specifier_starts_with_a_dot():
    code = "import '/js/a.js?v=1'; import '/b.js'; import './gone.js'"
    expected = f"import './a.js_v=1'; import '../b.js'; import '{ORIGIN}/js/gone.js'"
    assert localized(code, Syntax.SCRIPT, own=OWN, **SCRIPT) == expected


def test_a_guess_changes_only_if_it_was_copied_and_is_whole():
    markup = "<script>a = ['/a.png', '/gone.png', '/b.png?' + n]</script>"
    assert localized(markup) == markup.replace("/a.png", "../a.png")


def test_a_literal_in_a_shared_script_follows_the_script_rather_than_the_page():
    code = localized("a = ['/a.png', 'b.png']", Syntax.SCRIPT, own=OWN, **SCRIPT)
    assert code.startswith("a = [''+(") and code.endswith(")[0]+'../a.png', 'b.png']")


def test_a_pages_base_reaches_the_literals_of_its_scripts():
    base = scan(b'<base href="../app/">', URL, Syntax.HTML).base
    assert localized("a = 'b.png'", Syntax.SCRIPT, own=OWN, base=base, **SCRIPT).endswith("+'../app/b.png'")


@pytest.mark.parametrize(
    ("target", "page", "kept"),
    [
        ("/view.html?id=7", b'<SCRIPT src="view.js">', "?id=7"),
        ("/view?id=7", b"<script>show(location.search)", "?id=7"),
        ("/view?id=7", b'<script src="menu.js">', ""),
        ("/view.html?id=7", b"<p>", ""),
        ("/view.html", b"<script>show(location.search)", ""),
    ],
)
def test_a_query_is_kept_for_scripts_that_may_read_it(target, page, kept):
    assert query_for_scripts(ORIGIN + target, page) == kept


def test_an_import_map_is_rewritten():
    table = {"imports": {"a": "/a.js?1", "lib/": "/m/", "/old.js": "./new.js"}, "scopes": {"/s/": {"a": "/b.js"}}}
    markup = localized(f'<script type="importmap">{json.dumps(table | {"integrity": {}})}</script>')
    assert json.loads(markup.partition(">")[2].removesuffix("</script>")) == {
        "imports": {"a": "../a.js_1", "lib/": "../m/", "../old.js": "./new.js"},
        "scopes": {"../s/": {"a": "../b.js"}},
        "original-integrity": {},
    }


def test_the_prefixes_of_an_import_map_reach_the_pages_modules():
    page = scan(b'<script type="importmap">{"imports": {"lib/": "/m/", "lib/x/": "/n/"}}</script>', URL, Syntax.HTML)
    code = "import 'lib/a.js'; import 'lib/x/b.js'; import 'other/c.js'"
    assert found(code, Syntax.SCRIPT, import_map=page.import_map, **SCRIPT) == ["/m/a.js", "/n/b.js"]


def test_a_web_app_manifest():
    manifest = '{"name": "/no", "start_url": "/", "icons": [{"src": "\\/a.png", "type": "image/png"}]}'
    assert found_kinds(manifest, Syntax.MANIFEST) == [("/", Kind.MENTION), ("/a.png", Kind.REQUISITE)]
    assert json.loads(localized(manifest, Syntax.MANIFEST))["icons"][0]["src"] == "../a.png"


@pytest.mark.parametrize(
    ("code", "paths"),
    [
        ("a.src = relPath +\n 'img/a.png'", ["/js/img/a.png"]),
        ("""html('<img src="' + node.base + 'a.svg" alt="">')""", ["/js/a.svg"]),
        ("a.src = name + 'small.png'", []),
        ("a.src = basePath + '.min.js'", []),
        ("a.src = basePath + 'a.png.txt'", []),
    ],
)
def test_a_name_after_a_folders_variable_is_tried_beside_the_script(code, paths):
    assert found_kinds(code, Syntax.SCRIPT, **SCRIPT) == [(path, Kind.GUESS) for path in paths]
