const RESULTS_AT_ONCE = 10;
const box = byId("query");
const results = byId("results");
let latest; // the search that the page shows or waits for

/** `text` as strings and <mark> elements. */
function marked(text, finder) {
  let position = 0;
  const pieces = finder.spans(text).flatMap(([start, end]) => {
    const before = text.slice(position, start);
    position = end;
    return [before, element("mark", {}, text.slice(start, end))];
  });
  return [...pieces, text.slice(position)];
}

function resultItem(page, finder) {
  const [anchor, heading, text] = finder.bestPassage(page);
  const href = localAddress(page.path) + (anchor && `#${encodeURIComponent(anchor)}`);
  return element("li", {},
    element("a", { href, dir: "auto" }, ...marked(page.title, finder)),
    element("p", { dir: "auto" },
      heading && !page.title.includes(heading) && element("b", {}, ...marked(heading, finder), text && " · "),
      ...marked(finder.excerpt(text), finder)),
    element("small", { className: "muted" }, page.path.replaceAll("/", " › ")));
}

async function resultItems({ manifest, found, finder }, start) {
  const numbers = found.slice(start, start + RESULTS_AT_ONCE);
  return Promise.all(numbers.map(async (number) => resultItem(await loadPage(manifest, number), finder)));
}

/** Runs a step of a search, and shows its result items and status unless the user has typed on meanwhile. */
async function show(search, step) {
  results.ariaBusy = "true";
  byId("more").hidden = true;
  const [items, status] = await step().catch((error) => [[], `${error.message} Try again, or run the index step again.`]);
  if (search !== latest) return;
  results.replaceChildren(...items);
  byId("status").textContent = status;
  byId("more").hidden = !items.length || items.length >= search.found.length;
  byId("hints").hidden = Boolean(search.typed);
  results.ariaBusy = "false";
}

function startSearch() {
  const search = (latest = { typed: box.value.trim() });
  const query = parse(search.typed);
  search.shown = show(search, async () => {
    const manifest = await load("index");
    if (!query.length) return [[], `${counted(manifest.standings.length, "page")} to search`];
    Object.assign(search, { manifest, finder: new Finder(query), found: await rank(manifest, query) });
    if (!search.found.length) return [[], `No page has “${search.typed}”. Try fewer or shorter words.`];
    return [search === latest ? await resultItems(search, 0) : [], `${counted(search.found.length, "page")} found`];
  });
}

async function showMore() {
  const search = latest;
  const shown = [...results.children];
  await show(search, async () => [[...shown, ...await resultItems(search, shown.length)], byId("status").textContent]);
  if (search === latest) results.children[shown.length]?.firstChild.focus();
}

function onTyping() {
  startSearch();
  // The address keeps the query, for the Back button and for bookmarks.
  history.replaceState(null, "", latest.typed ? `?${new URLSearchParams({ q: latest.typed })}` : location.pathname);
}

function onKey(event) {
  if (event.isComposing || event.ctrlKey || event.metaKey || event.altKey) return;
  const stops = [box, ...results.querySelectorAll("a"), byId("more")].filter((stop) => !stop.hidden);
  const step = { ArrowDown: 1, ArrowUp: -1 }[event.key];
  if (step) {
    stops[Math.max(0, stops.indexOf(document.activeElement) + step)]?.focus();
  } else if (document.activeElement !== box && ["/", "Escape"].includes(event.key)) {
    box.focus();
    box.select();
  } else {
    return;
  }
  event.preventDefault();
}

showHeader(DATA.site, DATA.links);
box.value = new URLSearchParams(location.search).get("q") ?? box.value;
box.addEventListener("input", onTyping);
box.form.addEventListener("submit", async (event) => {
  event.preventDefault();
  await latest.shown;
  results.querySelector("a")?.click();
});
byId("more").addEventListener("click", showMore);
document.addEventListener("keydown", onKey);
startSearch();
