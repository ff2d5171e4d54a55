const DATA = JSON.parse(document.getElementById("data").textContent);
const byId = (id) => document.getElementById(id);
const numeral = (number) => number.toLocaleString("en");
const counted = (number, noun) => `${numeral(number)} ${noun}${number === 1 ? "" : "s"}`;

/** A new element. Strings among its children become text, never markup; empty children are left out. */
function element(tag, properties, ...children) {
  const made = Object.assign(document.createElement(tag), properties);
  made.append(...children.filter(Boolean));
  return made;
}

/** The address of a copied file, as seen from the folder of this page. */
function localAddress(path) {
  return `../${path.split("/").map(encodeURIComponent).join("/")}`;
}

/** An address as a person would write it. Escapes that hide control characters stay. */
function readable(url) {
  try {
    return decodeURI(url).replace(/\p{C}/gu, encodeURIComponent);
  } catch {
    return url;
  }
}

function showHeader(site, links) {
  byId("site").textContent = site;
  byId("links").append(...links.map(([label, path]) => element("a", { className: "button", href: localAddress(path) }, label)));
}
