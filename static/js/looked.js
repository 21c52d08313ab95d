// Tells the server which files' code, and which leads, have stayed on the screen for a moment.
import { all, byId, clearArea, lastPassing, topOf } from "./dom.js";
import { url } from "./server.js";
import { beforeSheet } from "./sheet.js";
import { thisTab } from "./storage.js";
import { afterSwap } from "./swap.js";

const MOMENT = 500; // what is on screen at two looks this far apart did not just fly past
const BATCH = 2000;
const PER_POST = 200;
const ENDS_KEPT = 200;
const PATIENCE = 5000;
const LEGIBLE = 16; // pixels
const CHANGED = ".row.added, .row.removed, .image, [data-state]:not([data-state=kept])";

const sheet = byId("sheet");
// Each of these maps a file's id to its version, and a lead's stamp to null.
const noted = new Map();
const unsent = new Map();
const ends = new Set(thisTab.get("ends seen") ?? []); // so that a reload keeps a half-read file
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

const stretchesOf = (file) => {
  const stretches = all(".part, .images", file).filter((each) => each.offsetHeight >= LEGIBLE);
  return stretches.length ? stretches : all(".file-body", file);
};
const endName = (file, stretch, end) => `${file.id} ${file.dataset.version} ${stretch} ${end}`;

// The first and last changed row of each part. A file is seen once all of those have been.
function endsIn(area, file) {
  return stretchesOf(file).flatMap((stretch, index) => {
    if ("lazy" in stretch.dataset || !isIn(area, stretch)) return [];
    const rows = all(CHANGED, stretch);
    const both = rows.length ? [rows[0], rows.at(-1)] : [stretch, stretch];
    return both.flatMap((row, end) => (isIn(area, row) ? endName(file, index, end) : []));
  });
}

const isSeen = (file) =>
  stretchesOf(file).every((_, index) => [0, 1].every((end) => ends.has(endName(file, index, end))));

// Only what has not been noted yet: the name of an end with its file, or a lead's stamp with null.
function onScreen() {
  const found = new Map();
  if (document.hidden) return found;
  const area = sheet.open ? sheet.getBoundingClientRect() : clearArea();
  for (const place of sheet.open ? [sheet] : filesIn(area)) {
    const { version } = place.dataset;
    if (version && noted.get(place.id) !== version) {
      // A file that is seen but not noted lost its report to a reload, or has shrunk by a fold.
      const names = endsIn(area, place).filter((name) => !ends.has(name) || isSeen(place));
      for (const name of names) found.set(name, place);
    }
    for (const lead of all("[data-lead-stamp]", place)) {
      const stamp = lead.dataset.leadStamp;
      if (!noted.has(stamp) && isIn(area, lead)) found.set(stamp, null);
    }
  }
  return found;
}

function note(things) {
  for (const [key, file] of things) {
    if (file) thisTab.set("ends seen", [...ends.add(key)].slice(-ENDS_KEPT));
    if (file && !isSeen(file)) continue;
    const [name, version] = file ? [file.id, file.dataset.version] : [key, null];
    noted.set(name, version);
    unsent.set(name, version);
  }
  if (unsent.size) sendTimer ??= setTimeout(send, BATCH);
}

function look() {
  lookTimer = null;
  const now = onScreen();
  note([...now].filter(([name]) => lastLook.has(name)));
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
