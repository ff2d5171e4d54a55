// Turns the page into markup that looks the same with no scripts. It builds a copy in a document that loads nothing.

const LARGEST_BLOB = 16 << 20;
const SRCDOC = "data-mirrorbot-srcdoc"; // A Trusted Types policy would refuse a string under the real name.
const HASH_ROUTE = /^#!?\//;
const HINTS = /\b(preload|modulepreload|prefetch|prerender|preconnect|dns-prefetch)\b/i;
const REPLACED_META = /^(content-type|content-security-policy)/i;
const URL_ATTRIBUTES = ["href", "src", "poster", "action"];
const BLOCKS = `address, article, aside, blockquote, center, dd, details, dialog, div, dl, dt, fieldset, figcaption,
  figure, footer, form, h1, h2, h3, h4, h5, h6, header, hgroup, hr, li, main, menu, nav, ol, p, pre, section, summary,
  table, ul`;
// A parser ends an element at any of these, though a script can put them inside it.
const ENDED_BY = { p: BLOCKS, a: "a", button: "button" };

const loadedAt = location.href.split("#")[0];
let inert;
let routeParameter;

function create(name, attributes = {}) {
  const element = inert.createElementNS("http://www.w3.org/1999/xhtml", name);
  for (const [attribute, value] of Object.entries(attributes)) element.setAttribute(attribute, value);
  return element;
}

function setCss(style, css) {
  style.textContent = asDefined(css).replace(/<\/(style)/gi, "<\\/$1");
  return style;
}

function styleFor(sheet, css) {
  return setCss(create("style", sheet.media.length ? { media: sheet.media.mediaText } : {}), css);
}

const adoptedStyles = (root) =>
  Array.from(root.adoptedStyleSheets)
    .filter((sheet) => !sheet.disabled)
    .map((sheet) => styleFor(sheet, sheetText(sheet)));

function isLeftOut(element) {
  switch (element.localName) {
    case "script":
      return element.type !== "application/ld+json" || /<\/script|<!--/i.test(element.textContent);
    case "noscript":
      return true;
    case "meta":
      return element.hasAttribute("charset") || REPLACED_META.test(element.httpEquiv);
    case "link":
      return (HINTS.test(element.rel) && !element.sheet) || element.sheet?.disabled;
    case "style":
      return element.sheet?.disabled;
  }
  return false;
}

/** A copy of a node and all below it, or null. */
function copyOf(node) {
  if (node.nodeType === Node.COMMENT_NODE && /--|^-?>|-$/.test(node.data)) return null;
  if (node.nodeType !== Node.ELEMENT_NODE) return inert.importNode(node);
  if (isLeftOut(node)) return null;
  const css = node.localName === "link" && node.sheet ? linkedText(node.sheet) : null;
  if (css !== null) return styleFor(node.sheet, css);
  const copy = (node.localName === "canvas" && pictureOf(node)) || inert.importNode(node);
  cleanAttributes(copy);
  keepAddresses(node, copy);
  if (copy.localName !== "img") copyContent(node, copy);
  keepState(node, copy);
  return copy;
}

function copyChildren(source, target) {
  for (const child of source.childNodes) {
    const copy = copyOf(child);
    if (copy) target.appendChild(copy);
  }
}

function copyContent(element, copy) {
  const name = element.localName;
  const shadow = shadowRootOf(element);
  if (shadow) {
    const template = copy.appendChild(create("template", { shadowrootmode: "open" }));
    copyChildren(shadow, template.content);
    template.content.append(...adoptedStyles(shadow));
  }
  if (name === "style") {
    setCss(copy, inlineText(element));
  } else if (element instanceof HTMLTemplateElement) {
    copyChildren(element.content, copy.content);
  } else if (Object.hasOwn(ENDED_BY, name) && element.querySelector(ENDED_BY[name])) {
    // The parser does not look past an <applet> for an element to end, and browsers give it no meaning.
    copyChildren(element, copy.appendChild(create("applet", { style: "display:contents" })));
  } else {
    copyChildren(element, copy);
  }
}

function cleanAttributes(copy) {
  for (const name of copy.getAttributeNames()) {
    const isScriptUrl = /href$|^src$|action$/.test(name) && /^\s*javascript:/i.test(copy.getAttribute(name));
    if (name === "nonce" || (name.startsWith("on") && (name in copy || name in window))) copy.removeAttribute(name);
    else if (isScriptUrl) copy.setAttribute(name, "javascript:;");
  }
}

/** The saved page is read as UTF-8, at the address that it was loaded from. Its references must mean the same. */
function keepAddresses(element, copy) {
  const hasMoved = element.ownerDocument.URL.split("#")[0] !== loadedAt;
  for (const name of URL_ATTRIBUTES) {
    const written = copy.getAttribute(name);
    if (!written || written.startsWith("#") || typeof element[name] !== "string") continue;
    const dependsOnCharset = document.characterSet !== "UTF-8" && /\?.*[^\0-\x7f]/.test(written);
    if (!(hasMoved || dependsOnCharset)) continue;
    const loaded = name === "href" ? element.sheet?.href : name === "src" && !element.srcset && element.currentSrc;
    copy.setAttribute(name, loaded || element[name]);
  }
  if (element instanceof HTMLAnchorElement && HASH_ROUTE.test(element.hash)) nameRoute(element, copy);
}

/** Gives a hash route of this page a URL of its own, which routes.py reads. */
function nameRoute(link, copy) {
  const [page, route] = [link.href.split("#")[0], link.hash.slice(1)];
  if (page !== loadedAt || document.getElementById(route)) return;
  const parameter = `${routeParameter}=${encodeURIComponent(route).replaceAll("%2F", "/")}`;
  const isHome = /^!?\/$/.test(route);
  copy.setAttribute("href", isHome ? page : `${page}${page.includes("?") ? "&" : "?"}${parameter}${link.hash}`);
}

function keepState(element, copy) {
  if (element instanceof HTMLInputElement) {
    const { type, value, defaultValue } = element;
    if (type === "checkbox" || type === "radio") copy.toggleAttribute("checked", element.checked);
    else if (type === "password") copy.removeAttribute("value");
    else if (type !== "file" && value !== defaultValue) copy.setAttribute("value", value);
  } else if (element instanceof HTMLOptionElement) {
    copy.toggleAttribute("selected", element.selected);
  } else if (element instanceof HTMLTextAreaElement) {
    copy.textContent = element.value;
  } else if (element instanceof HTMLIFrameElement && /^(about:|blob:|javascript:|$)/.test(element.src)) {
    keepFrame(element, copy);
  }
  // The parser drops a line break that comes straight after these tags.
  const dropsBreak = /^(pre|textarea|listing)$/.test(copy.localName) && inert.contentType === "text/html";
  if (dropsBreak && copy.firstChild?.nodeValue?.startsWith("\n")) copy.prepend("\n");
}

/** A frame that a script has filled has no URL to be fetched from. */
function keepFrame(frame, copy) {
  const inside = frame.contentDocument;
  if (!inside?.body?.hasChildNodes()) return;
  copy.removeAttribute("src");
  copy.removeAttribute("srcdoc");
  copy.setAttribute(SRCDOC, frame.contentWindow.__mirrorbot?.markup(routeParameter) ?? "");
}

/** An image of a canvas, with those of its styles that an image would not get. Null if it cannot be read. */
function pictureOf(canvas) {
  let src;
  try {
    src = canvas.toDataURL();
  } catch {
    return null; // It shows a picture from another origin.
  }
  if (!src.startsWith("data:image")) return null;
  const probe = document.createElement("img");
  for (const attribute of canvas.attributes) {
    if (!attribute.name.startsWith("on")) probe.setAttributeNode(attribute.cloneNode());
  }
  const picture = inert.importNode(probe);
  const own = getComputedStyle(canvas);
  const wanted = Array.from(own, (name) => [name, own.getPropertyValue(name)]);
  canvas.before(probe);
  const given = getComputedStyle(probe);
  for (const [name, value] of wanted) {
    if (given.getPropertyValue(name) !== value) picture.style.setProperty(name, value);
  }
  probe.remove();
  picture.setAttribute("alt", canvas.getAttribute("aria-label") ?? canvas.textContent.trim());
  picture.setAttribute("src", src);
  return picture;
}

function markup(parameter, forwardsTo) {
  [inert, routeParameter] = [document.cloneNode(), parameter];
  finishAnimations();
  const root = document.documentElement ? copyOf(document.documentElement) : create("html");
  const head = root.querySelector("head") ?? root.insertBefore(create("head"), root.firstChild);
  const fonts = addedFonts();
  if (fonts) head.append(setCss(create("style"), fonts));
  // Adopted sheets come last in the cascade.
  const last = root.querySelector("body style, body link[rel~=stylesheet]")?.closest("body") ?? head;
  last.append(...adoptedStyles(document));
  if (forwardsTo && !root.querySelector("meta[http-equiv=refresh i]")) {
    head.prepend(create("meta", { "http-equiv": "refresh", content: `0; url=${forwardsTo}` }));
  }
  head.prepend(create("meta", { charset: "utf-8" }));
  const xml = new XMLSerializer();
  const doctype = document.doctype ? `${xml.serializeToString(document.doctype)}\n` : "";
  const text = document.contentType === "text/html" ? root.outerHTML : xml.serializeToString(root);
  return doctype + text.replaceAll(` ${SRCDOC}="`, ' srcdoc="');
}

function dataUrl(blob) {
  return new NativePromise((resolve) => {
    const reader = new FileReader();
    reader.onloadend = () => resolve(reader.result);
    reader.readAsDataURL(new Blob([blob], { type: blob.type.replace(/[^\w/+.-].*/, "") }));
  });
}

function isBlank() {
  const shows = (element) => shadowRootOf(element) || element.matches("img, svg, canvas, video, iframe, frame, input");
  return !document.documentElement?.innerText?.trim() && ![...allElements()].some(shows);
}

/** The page's markup, whether that is XML, and whether it shows nothing. Null if it is too long. */
async function snapshot({ routeParameter, forwardsTo, longest }) {
  let text = markup(routeParameter, forwardsTo);
  for (const [url, blob] of blobs) {
    if (blob.size <= LARGEST_BLOB && text.includes(url)) text = text.replaceAll(url, await dataUrl(blob));
  }
  return text.length > longest ? null : [text.toWellFormed(), document.contentType !== "text/html", isBlank()];
}
