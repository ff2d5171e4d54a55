// Brings the page to its finished state, in steps between which the crawl waits for the page's requests.

const QUIET = 100; // ms without a change that count as rest
const PATIENCE = 3500; // ms in all that a page's timers and changes are waited for: clocks and carousels never rest
const SCROLL_PATIENCE = 300; // ms for which a lazy loader may put off its work after a scroll
const LONGEST_STEP = 1000; // ms
const MOST_SCREENS = 50; // A longer page is scrolled in longer strides.
const MOST_GROWTHS = 25; // times that an endless page may add to its end
const MOST_PANES = 8;

let patience = PATIENCE;
const scrolled = new Map(); // for each pane that has moved, its height when its end was reached, or 0
let growths = 0;

const pause = (time) => new NativePromise((resolve) => startTimer(resolve, time));
const nextFrame = () =>
  new NativePromise((resolve) => {
    requestFrame(() => startTimer(resolve));
    startTimer(resolve, 1000);
  });

/** Whether a timer that was set since `since` has yet to fire, and will by `until`. */
function awaitsTimer(since, until) {
  for (const [id, { set, due }] of timers) {
    if (due + 20 < now()) timers.delete(id);
    else if (set >= since && due <= until) return true;
  }
  return false;
}

/** Waits a little, and tells whether the page is at rest. */
async function rest() {
  const began = now();
  const isBusy = () => patience > 0 && (now() - lastChange < QUIET || awaitsTimer(0, now() + patience));
  await nextFrame();
  while (isBusy() && now() - began < LONGEST_STEP) {
    await pause(25);
    patience -= 25;
  }
  await nextFrame();
  return !isBusy();
}

function findPanes() {
  const isPane = (element) =>
    element.clientHeight > 150 &&
    element.scrollHeight > element.clientHeight + 50 &&
    /auto|scroll/.test(getComputedStyle(element).overflowY);
  const elements = [...allElements()];
  const reacts = (target) => target.onscroll || target.onscrollend || target.loading === "lazy";
  if (!noticesScrolling && !window.onscroll && ![document, ...elements].some(reacts)) return [];
  const inner = elements.filter(isPane).sort((a, b) => b.clientHeight - a.clientHeight);
  return [document.scrollingElement, ...inner.slice(0, MOST_PANES)].filter(Boolean);
}

function bringIntoView(pane) {
  const page = document.scrollingElement;
  if (page && !scrolled.has(page)) scrolled.set(page, 0);
  pane.scrollIntoView({ block: "nearest", behavior: "instant" });
}

/** Scrolls on for a while, and tells whether anything moved. */
async function scrollOn(element) {
  if (scrolled.get(element) === element.scrollHeight) return false;
  if (element !== document.scrollingElement) bringIntoView(element);
  const began = now();
  let hasMoved = false;
  if (element.scrollHeight > (scrolled.get(element) || Infinity)) growths++;
  while (growths <= MOST_GROWTHS && now() - began < LONGEST_STEP) {
    const [top, height, since] = [element.scrollTop, element.scrollHeight, now()];
    const stride = Math.max(0.9 * Math.min(element.clientHeight, innerHeight), height / MOST_SCREENS);
    element.scrollTo({ top: top + stride, behavior: "instant" });
    if (element.scrollTop <= top) break;
    hasMoved = true;
    const isAtEnd = element.scrollTop + element.clientHeight >= height - 1;
    scrolled.set(element, isAtEnd ? height : 0);
    await nextFrame();
    while (now() < since + SCROLL_PATIENCE && awaitsTimer(since, since + SCROLL_PATIENCE)) await pause(25);
    if (isAtEnd) break;
  }
  // What the scrolling set off deserves a wait, even if a clock has used up the page's patience.
  if (hasMoved) patience = Math.max(patience, 2 * SCROLL_PATIENCE);
  return hasMoved;
}

/** Takes one step, and tells whether there was nothing left to do. */
async function advance() {
  if (document.readyState === "loading") {
    await pause(25);
    return false;
  }
  if (!(await rest())) return false;
  for (const element of findPanes()) {
    if (await scrollOn(element)) return false;
  }
  return !awaitedReplies;
}

/** Scrolls back to the top, where a visitor begins. */
async function finish() {
  if (!scrolled.size) return;
  for (const element of scrolled.keys()) element.scrollTo({ top: 0, behavior: "instant" });
  scrolled.clear();
  patience = SCROLL_PATIENCE;
  await rest();
}

/** Clicks the link to `url`, if the page has one. */
function click(url) {
  const link = [...allElements()].find((each) => each.localName === "a" && String(each.href).split("#")[0] === url);
  patience = PATIENCE;
  growths = 0;
  link?.click();
  return Boolean(link);
}

/** Whether the view is an application's own page for an unknown route. */
function saysNotFound() {
  const headings = [document.title, document.querySelector("h1, h2")?.textContent ?? ""];
  return headings.some((text) => /^\s*(error )?404\b|not (be )?found\b/i.test(text));
}
