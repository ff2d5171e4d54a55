const FIRST_ROWS = 10;
const MORE_ROWS = 200;

/** A link to the copy of a URL or, if it has none, to the URL itself. */
function placeLink(id) {
  const [url, path] = DATA.places[id];
  const isInSite = DATA.origin && url.startsWith(`${DATA.origin}/`) && url !== `${DATA.origin}/`;
  const label = readable(isInSite ? url.slice(DATA.origin.length) : url);
  if (!path && !/^https?:/.test(url)) return label;
  return element("a", { href: path ? localAddress(path) : url, title: url, className: path ? "" : "online" }, label);
}

/** A disclosure whose content is made only once it is opened. */
function disclosure(className, label, content, open = false) {
  const details = element("details", { className, open }, element("summary", {}, ...label));
  if (open) details.append(content());
  else details.addEventListener("toggle", () => details.append(content()), { once: true });
  return details;
}

function holderList({ holders, held }) {
  const items = () => holders.map((id) => element("li", {}, placeLink(id)));
  if (held === 1) return element("div", { className: "aside" }, "linked from ", placeLink(holders[0]));
  const rest = held > holders.length && element("li", {}, `and ${numeral(held - holders.length)} more`);
  return disclosure("aside", [`linked from ${counted(held, "page")}`], () => element("ul", {}, ...items(), rest), held <= 3);
}

function rowItem(row, tone) {
  const note = row.note && element("span", { className: tone ? `badge ${tone}` : "number muted" }, row.note);
  return element("li", {},
    element("div", { className: "row" }, element("span", {}, placeLink(row.id)), note),
    row.target && element("div", { className: "aside" }, "→ ", placeLink(row.target)),
    row.held && holderList(row));
}

function rowList(rows, group, tone) {
  const list = element("ul", { className: "list" });
  const more = element("button", { className: "button", onclick: () => extend(MORE_ROWS) });
  function extend(count) {
    const shown = list.children.length;
    list.append(...rows.slice(shown, shown + count).map((row) => rowItem(row, tone)));
    const left = rows.length - list.children.length;
    more.textContent = `Show ${numeral(Math.min(left, MORE_ROWS))} more`;
    more.hidden = !left;
  }
  extend(FIRST_ROWS);
  const rest = group.total > group.rows.length && element("span", { className: "muted" },
    `This list holds the first ${numeral(group.rows.length)}; `, element("a", { href: "urls.csv" }, "urls.csv"), " has all.");
  return element("div", { className: "rows" }, list, more, rest);
}

function groupView(group, tone, filter) {
  const has = (id) => id && [DATA.places[id][0], readable(DATA.places[id][0])].some((url) => url.toLowerCase().includes(filter));
  const rows = filter ? group.rows.filter((row) => has(row.id) || has(row.target) || row.holders?.some(has)) : group.rows;
  if (!rows.length && group.total === group.rows.length) return null;
  if (!group.title) return rowList(rows, group, tone);
  const key = group.key && element("code", { title: "The job key that would change this" }, group.key);
  const count = `${filter ? `${numeral(rows.length)} of ` : ""}${numeral(group.total)}`;
  const label = [element("span", {}, group.title, key), element("span", { className: "number muted" }, count)];
  return disclosure("group", label, () => rowList(rows, group, tone), Boolean(filter) || group.total <= 3);
}

function sectionView({ id, title, total, tone, groups, remark }, filter) {
  const views = groups.map((group) => groupView(group, tone, filter)).filter(Boolean);
  const badge = total && element("span", { className: `badge ${tone || "muted"}` }, numeral(total));
  const text = filter && !views.length ? "Nothing matches the filter." : remark;
  return element("section", { id, className: "card" },
    element("h2", {}, title, badge), text && element("p", { className: "muted" }, text), ...views);
}

function showSections() {
  const filter = byId("filter").value.trim().toLowerCase();
  byId("sections").replaceChildren(...DATA.sections.map((section) => sectionView(section, filter)));
}

function showChart(types) {
  byId("types").hidden = !types.length;
  for (const { mime, files, size, share } of types) {
    const bar = element("div", { className: "bar" });
    bar.style.width = `${share * 100}%`;
    byId("chart").append(
      element("span", {}, mime),
      element("div", { className: "track", title: `${(share * 100).toFixed(1)}% of the copy` }, bar),
      element("span", { className: "number muted" }, counted(files, "file")),
      element("b", { className: "number" }, size));
  }
}

function showSummary({ began, verdict, tone, headline, advice, totals }) {
  const date = new Date(began * 1000).toLocaleString(undefined, { dateStyle: "medium", timeStyle: "short" });
  byId("date").textContent = began ? `· ${date}` : "";
  byId("verdict").classList.add(tone);
  byId("verdict").append(
    element("p", {}, element("b", {}, verdict), " ", headline),
    ...advice.map((text) => element("p", {}, text)));
  byId("totals").append(...totals.map(({ label, value, section, tone }) =>
    element("a", { className: `card ${tone}`, href: `#${section}` }, element("b", {}, value), label)));
}

showHeader(DATA.site, DATA.links);
showSummary(DATA);
showChart(DATA.types);
showSections();
byId("filter").addEventListener("input", showSections);
