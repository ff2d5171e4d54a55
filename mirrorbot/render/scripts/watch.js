// Runs before the page's own scripts, and notes what the DOM will not tell afterwards.

/** Replaces a method with `around(original, arguments, receiver)`, where `original()` makes the intended call. */
function intercept(owner, name, around) {
  owner[name] = new Proxy(owner[name], {
    apply: (method, receiver, args) => around(() => Reflect.apply(method, receiver, args), args, receiver),
  });
}

// The same "random" ids and orders each time, so that an unchanged page gives the same bytes.
let randomState = 0x2545f491;
Math.random = () => {
  randomState ^= randomState << 13;
  randomState ^= randomState >>> 17;
  randomState ^= randomState << 5;
  return (randomState >>> 0) / 2 ** 32;
};

// Pop-ups, peer connections and shared workers would have traffic that is not the tab's.
window.open = () => null;
for (const name of ["RTCPeerConnection", "webkitRTCPeerConnection", "WebTransport", "SharedWorker"]) {
  delete window[name];
}

// Recordings are left to the crawl, and a player must not take that for a fault.
const hideMediaError = (event) => event.target.matches?.("video, audio, source") && event.stopImmediatePropagation();
addEventListener("error", hideMediaError, true);

// Pages replace these, with frameworks' versions or with fakes.
const startTimer = setTimeout.bind(window);
const requestFrame = requestAnimationFrame.bind(window);
const now = performance.now.bind(performance);
const NativePromise = Promise;

const timers = new Map(); // for each id, when it was set and when it first fires
for (const name of ["setTimeout", "setInterval"]) {
  intercept(window, name, (original, [, delay]) => {
    const id = original();
    timers.set(id, { set: now(), due: now() + (Number(delay) || 0) });
    return id;
  });
}
for (const name of ["clearTimeout", "clearInterval"]) {
  intercept(window, name, (original, [id]) => {
    timers.delete(id);
    return original();
  });
}

// Scrolling takes time, so it is left out if no script could notice it: by an event, an observer or repeated looks.
let noticesScrolling = false;
let framesAsked = 0;
function noteScrollWatchers(owner, name, isWatcher = () => true) {
  intercept(owner, name, (original, args) => {
    noticesScrolling ||= isWatcher(...args);
    return original();
  });
}
noteScrollWatchers(EventTarget.prototype, "addEventListener", (type) => /scroll|contentvisibility/.test(type));
noteScrollWatchers(IntersectionObserver.prototype, "observe");
noteScrollWatchers(window, "setInterval");
noteScrollWatchers(window, "requestAnimationFrame", () => ++framesAsked > 3);

let lastChange = 0;
const changes = new MutationObserver(() => (lastChange = now()));
const watchChanges = (root) => changes.observe(root, { subtree: true, childList: true, characterData: true });
watchChanges(document);

// The crawl hears of a request only after the page has made it, and is done with it before the page has read the reply.
let awaitedReplies = 0;
function noteAwaited(promise) {
  const end = () => {
    awaitedReplies--;
    lastChange = now();
  };
  awaitedReplies++;
  promise.then(end, end);
  return promise;
}
intercept(window, "fetch", (original) => noteAwaited(original()));
for (const name of ["json", "text", "blob", "arrayBuffer"]) {
  intercept(Response.prototype, name, (original) => noteAwaited(original()));
}
intercept(XMLHttpRequest.prototype, "send", (original, _, request) => {
  original();
  if (request.readyState === request.DONE) return;
  noteAwaited(new NativePromise((resolve) => request.addEventListener("loadend", resolve, { once: true })));
});

const shadowRoots = new WeakMap(); // closed ones too
const shadowRootOf = (element) => element.shadowRoot ?? shadowRoots.get(element);
intercept(Element.prototype, "attachShadow", (original, _, host) => {
  const root = original();
  shadowRoots.set(host, root);
  watchChanges(root);
  return root;
});

const blobs = new Map();
intercept(URL, "createObjectURL", (original, [source]) => {
  const url = original();
  if (source instanceof Blob) blobs.set(url, source);
  return url;
});

// WebGL wipes its picture once that is shown, unless it is told otherwise.
intercept(HTMLCanvasElement.prototype, "getContext", (original, args) => {
  if (/webgl/.test(args[0])) args[1] = { ...args[1], preserveDrawingBuffer: true };
  return original();
});

// A rule's own text loses what this browser does not know, and shorthands that hold var(). So keep what was given.
const editedSheets = new WeakSet();
const givenTexts = new WeakMap(); // for a rule or a sheet: what it was given, and how it then read
const rulesText = (sheet) => Array.from(sheet.cssRules, (rule) => rule.cssText).join("\n");
for (const name of ["insertRule", "deleteRule", "addRule", "removeRule"]) {
  intercept(CSSStyleSheet.prototype, name, (original, [text], sheet) => {
    const index = original();
    editedSheets.add(sheet);
    const rule = name === "insertRule" && sheet.cssRules[index];
    if (rule) givenTexts.set(rule, { given: String(text), read: rule.cssText });
    return index;
  });
}
intercept(CSSStyleSheet.prototype, "replaceSync", (original, [text], sheet) => {
  original();
  givenTexts.set(sheet, { given: String(text), read: rulesText(sheet) });
});

const fontSources = new WeakMap();
window.FontFace = new Proxy(FontFace, {
  construct(target, args, newTarget) {
    const face = Reflect.construct(target, args, newTarget);
    const source = args[1];
    fontSources.set(face, typeof source === "string" ? source : `url(${URL.createObjectURL(new Blob([source]))})`);
    return face;
  },
});

/** Every element of a document or shadow root, and of the shadow roots inside it. */
function* allElements(root = document) {
  for (const element of root.querySelectorAll("*")) {
    yield element;
    const shadow = shadowRootOf(element);
    if (shadow) yield* allElements(shadow);
  }
}
