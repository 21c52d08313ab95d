// Runs inside the iframe of the page under review. It lets the reviewer pick an element, and
// reports where commented elements are. That page is untrusted, so it never gets a comment's text.
import { describe, find } from "./elements.js";

const LINES = "data-reviewtool-lines";
const CONTROL = "a, button, label, select, summary, [role=button], svg";
const DRAG = 8; // A drag of fewer pixels than this counts as a tap.
const SETTLING = 150;
const source = { ...document.currentScript.dataset };
const pickingStyle = new CSSStyleSheet();

let pins = [];
let elements = [];
let lastReport = null;
let isPicking = false;
let press = null;
let marked = null;
let quietUntil = 0;
let finding = null;

const tell = (type, more) => parent.postMessage({ reviewtool: type, ...more }, "*");
const pageBox = () => {
  const { scrollWidth: width, scrollHeight: height } = document.documentElement;
  return new DOMRect(-scrollX, -scrollY, width, Math.max(height, innerHeight));
};

function fractionOf(box, whole) {
  const part = (length, of) => Math.round(Math.min(Math.max(length / of || 0, 0), 1) * 1e4) / 1e4;
  const x = Math.min(part(box.left - whole.left, whole.width), 0.9999);
  const y = Math.min(part(box.top - whole.top, whole.height), 0.9999);
  const w = part(box.right - whole.left, whole.width) - x;
  const h = part(box.bottom - whole.top, whole.height) - y;
  return { x, y, w: Math.max(+w.toFixed(4), 1e-4), h: Math.max(+h.toFixed(4), 1e-4) };
}

function boxOf(pin, element) {
  const isOfPage = element === document.documentElement;
  if (!element?.getClientRects().length) return null;
  const { left, top, width, height } = isOfPage ? pageBox() : element.getBoundingClientRect();
  const { x, y, w, h } = (isOfPage ? pin.area : pin.landmarks?.part) ?? { x: 0, y: 0, w: 1, h: 1 };
  return [left + x * width, top + y * height, w * width, h * height];
}

// Returns the element whose HTML source spans `lines`, given as "FIRST LAST" or "FIRST" line
// numbers. If several match, returns the one that contains the rest, or null if none does.
function elementOn(lines) {
  const selector = `[${LINES}="${lines}"], [${LINES}^="${lines} "]`;
  const [first, ...others] = document.querySelectorAll(selector);
  return others.every((each) => first.contains(each)) ? first : null;
}

function elementOf(pin) {
  if (pin.lines) return elementOn(pin.lines);
  return pin.selector || pin.text ? find(pin) : document.documentElement;
}

function findAll() {
  finding = null;
  elements = document.body ? pins.map(elementOf) : [];
}

function findSoon() {
  if (!finding) finding = setTimeout(findAll, SETTLING);
}

// Posts the positions of commented elements to the parent window when they change. It checks on
// every animation frame, because no event covers all scrolling, animation and layout changes.
function report() {
  requestAnimationFrame(report);
  if (document.readyState === "loading") return;
  const places = pins.map((pin, n) => ({
    id: pin.id,
    box: boxOf(pin, elements[n]),
    isGone: !elements[n],
  }));
  const state = {
    path: location.pathname + location.search + location.hash,
    source,
    places,
    marked,
  };
  const text = JSON.stringify(state);
  if (text !== lastReport) tell("state", state);
  lastReport = text;
}

function setPicking(on) {
  [isPicking, press, marked] = [on, null, null];
  const rules =
    "* { touch-action: none !important; cursor: crosshair !important; user-select: none }";
  pickingStyle.replaceSync(on ? `${rules} iframe { pointer-events: none }` : "");
  const others = document.adoptedStyleSheets.filter((each) => each !== pickingStyle);
  document.adoptedStyleSheets = [...others, pickingStyle];
}

function elementAt(x, y) {
  const element = document.elementFromPoint(x, y) ?? document.body;
  const control = element.closest(CONTROL);
  return control?.parentElement?.closest(CONTROL) ?? control ?? element;
}

function holding(box) {
  let element = elementAt(box.x + box.width / 2, box.y + box.height / 2);
  for (; element !== document.body && element.parentElement; element = element.parentElement) {
    const { left, top, right, bottom } = element.getBoundingClientRect();
    if (left <= box.left && top <= box.top && right >= box.right && bottom >= box.bottom) break;
  }
  return element;
}

function pick(element, dragged) {
  const box = element.getBoundingClientRect();
  const described = describe(element);
  if (dragged) described.landmarks.part = fractionOf(dragged, box);
  const lines = element.closest(`[${LINES}]`)?.getAttribute(LINES);
  tell("picked", {
    ...described,
    area: fractionOf(dragged ?? box, pageBox()),
    viewport: { width: innerWidth, height: innerHeight },
    lines,
    isOnItsOwn: Boolean(lines) && elementOn(lines) === element,
  });
  setPicking(false);
  // Keep blocking input briefly, so the click that picked the element does not also activate it.
  quietUntil = performance.now() + 400;
}

function draggedTo({ clientX: x, clientY: y }) {
  if (!press || Math.hypot(x - press.x, y - press.y) < DRAG) return null;
  const [left, top] = [Math.min(x, press.x), Math.min(y, press.y)];
  return new DOMRect(left, top, Math.abs(x - press.x), Math.abs(y - press.y));
}

const WHILE_PICKING = {
  pointerdown: ({ clientX: x, clientY: y }) => (press = { x, y }),
  pointermove(event) {
    const box = draggedTo(event) ?? elementAt(event.clientX, event.clientY).getBoundingClientRect();
    marked = [box.x, box.y, box.width, box.height];
  },
  pointerup(event) {
    const box = draggedTo(event);
    pick(box ? holding(box) : elementAt(event.clientX, event.clientY), box);
  },
  keydown: ({ key, target }) => (key === "Enter" ? pick(target) : key === "Escape" && tell("left")),
};

function intercept(event) {
  if (!isPicking && performance.now() > quietUntil) return;
  event.stopImmediatePropagation();
  if (event.cancelable && event.key !== "Tab") event.preventDefault();
  if (isPicking) WHILE_PICKING[event.type]?.(event);
}

function hear({ source: sender, data }) {
  if (sender !== parent || !data?.reviewtool) return;
  if (data.reviewtool === "pick") setPicking(data.on);
  if (data.reviewtool === "pins") {
    [pins, lastReport] = [data.pins, null];
    findAll();
  }
  if (data.reviewtool !== "show") return;
  show(data.id);
  // Scroll to the element again shortly, since opening its comment may shrink the iframe.
  setTimeout(show, SETTLING, data.id);
}

function show(id) {
  const n = pins.findIndex((pin) => pin.id === id);
  if (!pins[n]?.landmarks?.part) elements[n]?.scrollIntoView({ block: "nearest" });
  const [, top, , height] = boxOf(pins[n], elements[n]) ?? [];
  if (top < 0 || top + height > innerHeight - 16)
    scrollBy(0, top - Math.max(innerHeight - height, 0) / 2);
}

function watchPreview() {
  const leftOut = (address) => address && tell("left out", { address });
  addEventListener("error", ({ target }) => leftOut(target.src || target.href), true);
  addEventListener("securitypolicyviolation", (event) => leftOut(event.blockedURI));
  new PerformanceObserver((list) => {
    for (const entry of list.getEntries()) if (entry.responseStatus >= 400) leftOut(entry.name);
  }).observe({ type: "resource" });
  // Web Storage throws in a sandboxed iframe, so give the previewed page an in-memory substitute.
  for (const name of ["localStorage", "sessionStorage"]) {
    const items = new Map();
    const value = {
      getItem: (key) => items.get(key) ?? null,
      setItem: (key, text) => void items.set(key, String(text)),
      removeItem: (key) => void items.delete(key),
      clear: () => items.clear(),
    };
    Object.defineProperty(window, name, { value });
  }
}

// Makes `history.back()`, `forward()` and `go()` affect only this iframe. In WebKit they can
// otherwise navigate the whole tab, even from a sandbox.
function confineHistory() {
  const go = (steps) => {
    if (!steps) return location.reload();
    const entry = window.navigation?.entries()[window.navigation.currentEntry?.index + steps];
    if (entry) window.navigation.traverseTo(entry.key);
  };
  Object.assign(History.prototype, { go, back: () => go(-1), forward: () => go(1) });
}

if (parent === top && window !== top) {
  // Remove this injected <script>, or a framework that hydrates the page would see a mismatch.
  document.currentScript.remove();
  const others = ["mousedown", "mouseup", "touchstart", "touchend", "click", "dragstart"];
  for (const type of [...Object.keys(WHILE_PICKING), ...others]) {
    addEventListener(type, intercept, { capture: true, passive: false });
  }
  addEventListener("message", hear);
  addEventListener("pagehide", () => tell("unloaded"));
  const changes = { subtree: true, childList: true, characterData: true, attributes: true };
  new MutationObserver(findSoon).observe(document, changes);
  confineHistory();
  if (source.file) watchPreview();
  tell("loaded");
  report();
}
