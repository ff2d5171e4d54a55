"""A saved page looks as the live one did once its scripts had run."""

import pytest

from tests.render.app import data, scripted
from tests.support import Reply, Site, crawl, links, page
from tests.support.browser import broken_images, style

RED = "rgb(255, 0, 0)"
STATE = """
const sheet = (css) => { const made = new CSSStyleSheet(); made.replaceSync(css); return made; };
inline.sheet.insertRule("#inserted { color: red }");
inline.sheet.insertRule("#shorthand { background: var(--red); background-size: 1px }");
inline.sheet.insertRule("#escape::after { content: '<" + "/style><b id=escaped>' }");
edited.sheet.cssRules[0].style.color = "red";
linked.sheet.insertRule("#linkedRule { color: red }");
document.adoptedStyleSheets = [sheet("#adopted { color: red }")];
off.sheet.disabled = true;

customElements.define("x-card", class extends HTMLElement {
  constructor() {
    super();
    const root = this.attachShadow({ mode: "open" });
    root.innerHTML = `<b id="inShadow">Shadow</b><slot></slot><img src="/${"shadow"}.png">`;
    root.adoptedStyleSheets = [sheet("b { color: red }")];
  }
});

text.value = 'a "quoted" <word>';
secret.value = "hunter" + 2;
notes.value = "\\nsecond line";
box.checked = true;
choice.value = "b";

const pen = drawing.getContext("2d");
pen.fillStyle = "red";
pen.fillRect(0, 0, 20, 10);
blob.src = URL.createObjectURL(await (await fetch("/blob" + ".png")).blob());
written.contentDocument.body.innerHTML = "<i>Written</i>";
outer.append(Object.assign(document.createElement("div"), { id: "block", textContent: "Block" }));
faded.animate({ opacity: 1 }, { duration: 60000, fill: "forwards" });
setTimeout(() => say("Late"), 700);
"""
STATE_BODY = """
<style id=inline>:root { --red: red } x-card:not(:defined) { display: none } canvas { width: 80px }</style>
<style id=edited>#editedRule { color: blue }</style><style id=off>p { display: none }</style>
<link id=linked rel=stylesheet href=/css/site.css>
<p id=inserted>1<p id=shorthand>2<p id=editedRule>3<p id=linkedRule>4<p id=adopted>5<p id=outer></p>
<x-card>Slotted</x-card><noscript>Enable scripts</noscript><p id=faded style="opacity: 0">6</p>
<input id=text><input id=secret type=password><textarea id=notes></textarea><input id=box type=checkbox>
<select id=choice><option selected>a<option>b</select><button onclick="alert(1)">Press</button>
<canvas id=drawing width=20 height=10></canvas><img id=blob><iframe id=written></iframe>
"""
LAZY = """
const whenSeen = (target, act) =>
  new IntersectionObserver(([entry]) => entry.isIntersecting && act()).observe(target);
whenSeen(middle, () => (middle.innerHTML = `<img src="/${"lazy"}.png">`));
whenSeen(paneEnd, () => (paneEnd.textContent = "End of the pane"));
let number = 0;
whenSeen(end, async () => {
  if (++number > 3) return;
  const text = await (await fetch(`/api/more?${number}`)).json();
  end.insertAdjacentHTML("beforebegin", `<h2 style="height: 1200px">${text}</h2>`);
});
addEventListener("scroll", () => (document.body.className = scrollY ? "scrolled" : "top"));
"""
ENDLESS = """
const grow = ([entry]) => entry.isIntersecting && end.insertAdjacentHTML("beforebegin", "<hr style='height: 1000px'>");
new IntersectionObserver(grow).observe(end);
"""
LAZY_BODY = """
<div style="height: 200px; overflow: auto"><div style="height: 900px"></div><p id=paneEnd>.</p></div>
<div style="height: 2500px"></div><div id=middle>.</div><div style="height: 2500px"></div><div id=end>.</div>
"""


@pytest.fixture(scope="module")
def copy():
    """A function from a target to its saved file."""
    with Site() as site:
        site.page(
            "/",
            links(
                "/state.html",
                "/lazy.html",
                "/a/moves.html",
                "/forwards.html",
                "/latin.html",
                "/x.xhtml",
                "/strict.html",
                "/endless.html",
            ),
        )
        site["/state.html"] = scripted(STATE, STATE_BODY)
        policy = {"Content-Security-Policy": "require-trusted-types-for 'script'"}
        site["/strict.html"] = Reply(
            scripted("word.append('Trusted')", "<p id=word></p><iframe srcdoc=Inner></iframe>"), headers=policy
        )
        site["/endless.html"] = scripted(ENDLESS, "<p id=end>.</p>")
        site["/css/site.css"] = Reply("body { background: url(paper.png) }", "text/css")
        site["/lazy.html"] = scripted(LAZY, LAZY_BODY)
        for number in (1, 2, 3):
            site[f"/api/more?{number}"] = data(f"Part {number}")
        site["/a/moves.html"] = scripted(
            "history.replaceState(null, '', '/b/')", '<img src="early.png"><a href="next.html">next</a>'
        )
        site["/forwards.html"] = scripted("location.replace('/b/' + 'next.html')")
        site.pages("/b/next.html")
        latin = '<meta charset=iso-8859-1><p id=word><script>word.append("café €")</script>'.encode("cp1252")
        site["/latin.html"] = Reply(latin, "text/html")
        xhtml = page("<p id='word'/><script>document.querySelector('p').append('Strict')</script>").replace(
            '"utf-8">', '"utf-8"/>'
        )
        xhtml = xhtml.replace("<!doctype html>\n<html", '<html xmlns="http://www.w3.org/1999/xhtml"')
        site["/x.xhtml"] = Reply(xhtml, "application/xhtml+xml")
        site.image("/shadow.png", "/blob.png", "/css/paper.png", "/lazy.png", "/a/early.png")
        run = crawl({"start": site.url("/"), "render": True})
    assert run.status == 0 and "Broken" not in run.text, run.text
    return lambda target: run.file(site.url(target))


def test_styles_that_scripts_made_are_kept(copy, browser):
    tab = browser.open(copy("/state.html"))
    for selector in ("#inserted", "#editedRule", "#linkedRule", "#adopted", "#inShadow"):
        assert style(tab, selector, "color") == RED, selector
    assert style(tab, "#shorthand", "background-color") == RED
    assert style(tab, "#faded", "opacity") == "1"
    assert copy("/css/paper.png").as_uri() in style(tab, "body", "background-image")
    assert tab.is_visible("#inShadow") and tab.is_visible("#inserted") and not tab.locator("#escaped").count()
    assert not browser.online_requests and not browser.failed


def test_forms_canvases_frames_and_late_content_are_kept(copy, browser):
    tab = browser.open(copy("/state.html"))
    values = [tab.input_value(f"#{name}") for name in ("text", "secret", "notes", "choice")]
    assert values == ['a "quoted" <word>', "", "\nsecond line", "b"] and tab.is_checked("#box")
    assert tab.get_attribute("img#drawing", "src").startswith("data:image/png")
    assert (style(tab, "#drawing", "width"), style(tab, "#drawing", "height")) == ("80px", "40px")
    assert not broken_images(tab) and copy("/shadow.png").exists()
    assert tab.frame_locator("#written").locator("i").inner_text() == "Written"
    assert tab.locator("#outer #block").count() == tab.locator("text=Late").count() == 1


def test_nothing_is_left_to_run(copy):
    text = copy("/state.html").read_text()
    assert not [word for word in ("<script", "onclick", "Enable scripts") if word in text]


def test_a_reply_that_the_page_is_still_reading_is_waited_for(site):
    # The stream stands for a busy browser: it ends after some frames, with no timer or request to show for it.
    script = """
    let frames = 45;
    const slow = new ReadableStream({
      start: function tick(stream) {
        if (frames--) return void requestAnimationFrame(() => tick(stream));
        stream.enqueue(new TextEncoder().encode("Read at " + "last"));
        stream.close();
      },
    });
    new Response(slow).text().then((text) => document.body.append(text));
    """
    site["/"] = scripted(script, "<p>Waiting</p>")
    assert "Read at last" in crawl({"start": site.url("/"), "render": True}).file(site.url("/")).read_text()


def test_lazy_content_appears(copy, browser):
    tab = browser.open(copy("/lazy.html"))
    assert tab.locator("h2").all_inner_texts() == ["Part 1", "Part 2", "Part 3"]
    assert tab.inner_text("#paneEnd") == "End of the pane"
    assert tab.locator("#middle img").count() == 1 and not broken_images(tab)
    assert tab.get_attribute("body", "class") == "top"


def test_an_endless_page_is_cut_off(copy):
    assert 2 < copy("/endless.html").read_text().count("<hr") < 30


def test_a_strict_content_policy_is_no_obstacle(copy):
    text = copy("/strict.html").read_text()
    assert ">Trusted</p><iframe srcdoc=" in text and "<script" not in text


def test_references_keep_their_meaning_when_a_page_changes_its_address(copy, browser):
    tab = browser.open(copy("/a/moves.html"))
    assert not broken_images(tab)
    assert tab.eval_on_selector("a", "link => link.href") == copy("/b/next.html").as_uri()


def test_a_page_that_forwards_by_script_still_does(copy, browser):
    tab = browser.open(copy("/forwards.html"))
    tab.wait_for_url(copy("/b/next.html").as_uri())
    assert tab.title() == "/b/next.html"


@pytest.mark.parametrize(("target", "word"), [("/latin.html", "café €"), ("/x.xhtml", "Strict")])
def test_other_charsets_and_xhtml(copy, browser, target, word):
    assert browser.open(copy(target)).inner_text("#word") == word
