"""A small application with client-side routes and fetched data, as a framework would build it."""

import json

from tests.support import Reply, page

SCRIPT = """
const usesHash = document.documentElement.dataset.routes === "hash";
const href = (path) => (usesHash ? "#" : "") + path;
const route = () => (usesHash ? location.hash.slice(1) || "/" : location.pathname);

async function show() {
  const birds = await (await fetch("/api/birds")).json();
  const [, name, part] = route().split("/");
  let view = Object.keys(birds).map((bird) => `<a href="${href(`/${bird}`)}">${bird}</a>`).join(" ");
  if (name && !birds[name]) view = "<h1>Page not found</h1>";
  else if (part) view = `<h1>Song of the ${name}</h1>`;
  else if (name) {
    view = `<h1>${birds[name]}</h1><img src="/pictures/${name}.png"><a href="${href(`/${name}/song`)}">song</a>`;
  }
  app.innerHTML = `<a href="${href("/")}">home</a> <a href="/missing" data-plain>missing</a> ${view}`;
  if (part && document.documentElement.dataset.routes === "404") app.innerHTML += `<a href="/dodo">dodo</a>`;
}

addEventListener("hashchange", show);
addEventListener("click", (event) => {
  if (usesHash || "plain" in event.target.dataset) return;
  event.preventDefault();
  history.pushState(null, "", event.target.href);
  show();
});
show();
"""
SHELL = page(
    '<div id="app"></div><script type="module" src="/app.js"></script>', '<link rel=stylesheet href="/app.css">'
)


def data(value, **options):
    return Reply(json.dumps(value), "application/json", **options)


def serve_app(site, routes):
    """`routes` is "shell" (the server answers each route with the shell), "404" (a static host) or "hash"."""
    site["/"] = SHELL.replace("<html>", f'<html data-routes="{routes}">')
    site["/app.js"] = Reply(SCRIPT, "text/javascript")
    site["/app.css"] = Reply("h1 { color: rgb(0, 128, 0) }", "text/css")
    site["/api/birds"] = data({"wren": "Small and loud"})
    site.image("/pictures/wren.png")
    if routes == "shell":
        site["/wren"] = site["/wren/song"] = SHELL


def scripted(script, body=""):
    """A page whose script may await, and may call `say(text)`."""
    say = "const say = (text) => document.body.append(Object.assign(document.createElement('p'), {textContent: text}));"
    return page(f'{body}<script type="module">{say}\n{script}</script>')
