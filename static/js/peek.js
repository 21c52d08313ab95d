// The steps of a peek. Each is an entry in the browser's history, so that Back retraces them.
import { byId, on } from "./dom.js";
import { notePlace } from "./place.js";
import { url } from "./server.js";
import { openSheet, shownSheet } from "./sheet.js";
import { beforeSwap } from "./swap.js";

const LINK = /^#(peek(?:-name|-text)?)\?(.*)/;
const sheet = byId("sheet");
const leftAt = new Map(); // by a step's key: how the reviewer left its sheet
let shown = null; // the step on the screen: { address, depth, key }
let isComing = false;

const stepTo = (address, depth) => ({ address, depth, key: Math.random() });

function note() {
  if (!shown || !sheet.querySelector(".peek")) return;
  const place = { scroll: sheet.scrollTop, isOpen: sheet.querySelector("details")?.open };
  sheet.dispatchEvent(new CustomEvent("reviewtool:leaving", { detail: place }));
  leftAt.set(shown.key, place);
}

async function show(step, from) {
  note();
  const place = leftAt.get(step.key);
  isComing = step;
  const hasCome = await openSheet(place?.address ?? step.address, from);
  if (isComing === step) isComing = false;
  if (!hasCome) return false;
  shown = step;
  sheet.toggleAttribute("data-ui-deep", step.depth > 1);
  if (place?.isOpen) sheet.querySelector("details")?.setAttribute("open", "");
  sheet.scrollTop = place?.scroll ?? 0;
  if (sheet.querySelector(".peek")) byId("sheet-title").focus({ preventScroll: true });
  sheet.dispatchEvent(new CustomEvent("reviewtool:arrived", { detail: place }));
  return true;
}

export async function peek(address, from) {
  const depth = (sheet.open && shown?.depth) || 0;
  // Another sheet that leads to a peek, such as the search, is a step too.
  const steps = sheet.open && !depth ? [shownSheet(), address] : [address];
  const last = stepTo(address, depth + steps.length);
  if (!(await show(last, from))) return;
  if (!depth) history.replaceState({ places: notePlace() }, "");
  if (steps.length > 1) history.pushState({ peek: stepTo(steps[0], 1) }, "");
  history.pushState({ peek: last }, "");
}

function follow(hash, from) {
  const [, route, query] = hash.match(LINK) ?? [];
  if (route) peek(url(route, query), from);
}

// Closing takes the steps out of the way of Back.
function leave() {
  note();
  if (shown) history.go(-shown.depth);
}

// One step's elements are not morphed into another's.
beforeSwap((_, old) => isComing && old.id === "sheet-body" && old.replaceChildren());

addEventListener("popstate", ({ state }) => state?.peek && show(state.peek));
sheet.addEventListener(
  "click",
  ({ target }) => (target === sheet || target.closest("[data-dismiss]") ? leave() : note()),
  true,
);
sheet.addEventListener("keydown", (event) => {
  if (event.key !== "Escape" || event.defaultPrevented || !shown) return;
  event.preventDefault();
  leave();
});
// With Escape taken above, this is Android's Back, which goes to an open dialog first.
function stepBack(event) {
  if (!shown) return;
  event.preventDefault();
  history.back();
}
sheet.addEventListener("cancel", stepBack, true);
sheet.addEventListener("close", () => {
  if (!sheet.open) shown = null;
});

on("click", "[data-peek-at]", (button) => follow(button.dataset.peekAt, button));
on("click", "#peek-back", () => history.back());
on("click", 'a[href^="#peek"]', (link, event) => {
  if (event.ctrlKey || event.metaKey) return;
  event.preventDefault();
  follow(link.getAttribute("href"), link);
});

// Once every module listens: after a reload, or for a link that was opened in a new tab.
export function resumePeek() {
  const { hash, pathname } = location;
  if (history.state?.peek) return show(history.state.peek);
  if (!LINK.test(hash)) return;
  history.replaceState(null, "", pathname);
  follow(hash);
}
