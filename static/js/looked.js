// Tells the server which files' code, and which leads, have stayed on the screen for a moment.
import { all, byId, clearArea, lastPassing, topOf } from "./dom.js";
import { url } from "./server.js";
import { beforeSheet } from "./sheet.js";
import { afterSwap } from "./swap.js";

const MOMENT = 500; // what is on screen at two looks this far apart did not just fly past
const BATCH = 2000;
const PER_POST = 200;
const PATIENCE = 5000;
const LEGIBLE = 16; // pixels
const CHANGED = ".row:not(.context), .image, [data-block]:not([data-state=kept]), .md-removed";

const sheet = byId("sheet");
// Each of these maps a file's id to its version, and a lead's stamp to null.
const noted = new Map();
const unsent = new Map();
let lastLook = new Map();
let lookTimer = null;
let sendTimer = null;

function isIn(area, element) {
  const box = element.getBoundingClientRect();
  return Math.min(box.bottom, area.bottom) - Math.max(box.top, area.top) >= LEGIBLE;
}

function filesIn(area) {
  const files = all(".file[data-file]");
  const [first, last] = [area.top, area.bottom].map((y) => lastPassing(files, (f) => topOf(f) < y));
  return files.slice(Math.max(first, 0), last + 1);
}

// Its head or its unchanged lines are not enough, unless the view has nothing else to show.
function showsCode(area, file) {
  if (!file.querySelector(`${CHANGED}, [data-lazy]`)) {
    return all(".file-body", file).some((body) => isIn(area, body));
  }
  const parts = all(".part, .images", file).filter((part) => isIn(area, part));
  return parts.some((part) => all(CHANGED, part).some((row) => isIn(area, row)));
}

// Only what has not been noted yet.
function onScreen() {
  const found = new Map();
  if (document.hidden) return found;
  const area = sheet.open ? sheet.getBoundingClientRect() : clearArea();
  for (const place of sheet.open ? [sheet] : filesIn(area)) {
    const { version } = place.dataset;
    if (version && noted.get(place.id) !== version && showsCode(area, place)) {
      found.set(place.id, version);
    }
    for (const lead of all("[data-lead-stamp]", place)) {
      const stamp = lead.dataset.leadStamp;
      if (!noted.has(stamp) && isIn(area, lead)) found.set(stamp, null);
    }
  }
  return found;
}

function note(things) {
  for (const [name, version] of things) {
    noted.set(name, version);
    unsent.set(name, version);
  }
  if (unsent.size) sendTimer ??= setTimeout(send, BATCH);
}

function look() {
  lookTimer = null;
  const now = onScreen();
  note([...now].filter(([name, version]) => lastLook.get(name) === version));
  lastLook = now;
  if (now.size) lookSoon();
}

function lookSoon() {
  if (!lookTimer) lookTimer = setTimeout(look, MOMENT);
}

// Not through htmx, since the page has nothing to catch up with. What fails goes with the next.
async function send() {
  clearTimeout(sendTimer);
  sendTimer = null;
  while (unsent.size) {
    const batch = [...unsent].slice(0, PER_POST);
    const body = new URLSearchParams(
      batch.map(([name, version]) => (version ? ["file", `${name} ${version}`] : ["lead", name])),
    );
    const options = {
      method: "POST",
      body,
      keepalive: true,
      signal: AbortSignal.timeout(PATIENCE),
    };
    const response = await fetch(url("looked"), options).catch(() => null);
    if (!response?.ok) return;
    for (const [name, version] of batch) if (unsent.get(name) === version) unsent.delete(name);
  }
}

// What is on screen at the tap on Finish has been there for as long as the tap took.
beforeSheet((address) => {
  if (address !== url("finish")) return;
  note(onScreen());
  return send();
});

for (const type of ["scroll", "resize", "click", "keyup", "close"])
  addEventListener(type, lookSoon, { passive: true, capture: true });
document.addEventListener("visibilitychange", () => (document.hidden ? send() : lookSoon()));
afterSwap(lookSoon);
