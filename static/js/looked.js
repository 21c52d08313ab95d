// Tells the server which lines, and which leads, have stayed on the screen for a moment.
import { all, byId, clearArea, isShown, lastPassing, topOf } from "./dom.js";
import { spanHeader, url } from "./server.js";
import { beforeSheet } from "./sheet.js";
import { afterSwap } from "./swap.js";

const MOMENT = 500; // what is on screen at two looks this far apart did not just fly past
const BATCH = 2000;
const PER_POST = 200;
const PATIENCE = 5000;
const LEGIBLE = 16; // pixels
const END = 999_999_999;
const LEAD = [-1, -1]; // which has no lines

const sheet = byId("sheet");
// A lead's name is its stamp, and a file's is its id and version. Each has ranges of lines.
const noted = new Map();
const unsent = [];
let lastLook = new Map();
let lookTimer = null;
let sendTimer = null;
let hasReported = false;

function isIn(area, element) {
  const box = element.getBoundingClientRect();
  return Math.min(box.bottom, area.bottom) - Math.max(box.top, area.top) >= LEGIBLE;
}

function filesIn(area) {
  const files = all(".file[data-file]");
  const [first, last] = [area.top, area.bottom].map((y) => lastPassing(files, (f) => topOf(f) < y));
  return files.slice(Math.max(first, 0), last + 1).filter((file) => isIn(area, file));
}

// The first and last new line on screen. Removed rows have no number, so the file's top counts
// as line 0 and its bottom as the line after the last.
function linesIn(area, file) {
  const body = file.querySelector(".file-body");
  // A file that starts folded says why in its head, which is all that there is to see.
  if (!isShown(body)) return file.matches("[data-folded]") ? [0, END] : null;
  const parts = all(".part", body).filter((part) => isIn(area, part));
  if (parts.some((part) => "lazy" in part.dataset) || !isIn(area, body)) return null;
  const rows = parts.flatMap((part) => all("[data-new]", part)).filter((row) => isIn(area, row));
  const numbers = rows.flatMap(({ dataset }) => [dataset.new, dataset.to ?? dataset.new]);
  const { top, bottom } = body.getBoundingClientRect();
  if (top >= area.top - LEGIBLE) numbers.push(0);
  if (bottom <= area.bottom + LEGIBLE) numbers.push(END);
  return numbers.length ? [Math.min(...numbers), Math.max(...numbers)] : null;
}

const isNoted = (name, [first, last]) =>
  noted.get(name)?.some(([from, to]) => from <= first && last <= to);

// Only what has not been noted yet.
function onScreen() {
  const found = new Map();
  if (document.hidden) return found;
  const area = sheet.open ? sheet.getBoundingClientRect() : clearArea();
  for (const place of sheet.open ? [sheet] : filesIn(area)) {
    const lines = place.dataset.version && linesIn(area, place);
    if (lines) found.set(`${place.id} ${place.dataset.version}`, lines);
    for (const lead of all("[data-lead-stamp]", place)) {
      if (isIn(area, lead)) found.set(lead.dataset.leadStamp, LEAD);
    }
  }
  return new Map([...found].filter((each) => !isNoted(...each)));
}

function note(name, lines) {
  const [first, last] = lines;
  if (first > last || isNoted(name, lines)) return;
  noted.set(name, [...(noted.get(name) ?? []), lines]);
  unsent.push(first < 0 ? ["lead", name] : ["file", `${name} ${first}-${last}`]);
  sendTimer ??= setTimeout(send, BATCH);
}

function look() {
  lookTimer = null;
  const now = onScreen();
  for (const [name, [first, last]] of now) {
    const before = lastLook.get(name);
    if (before) note(name, [Math.max(first, before[0]), Math.min(last, before[1])]);
  }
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
  // The first report is sent even if empty: it tells the server that a person is reading.
  while (unsent.length || !hasReported) {
    const batch = unsent.slice(0, PER_POST);
    const options = {
      method: "POST",
      headers: spanHeader,
      body: new URLSearchParams(batch),
      keepalive: true,
      signal: AbortSignal.timeout(PATIENCE),
    };
    const response = await fetch(url("looked"), options).catch(() => null);
    if (!response?.ok) return;
    hasReported = true;
    unsent.splice(0, unsent.indexOf(batch.at(-1)) + 1);
  }
}

// What is on screen at the tap on Finish has been there for as long as the tap took.
beforeSheet((address) => {
  if (address !== url("finish")) return;
  for (const each of onScreen()) note(...each);
  return send();
});

for (const type of ["scroll", "resize", "click", "keyup", "close"])
  addEventListener(type, lookSoon, { passive: true, capture: true });
document.addEventListener("visibilitychange", () => (document.hidden ? send() : lookSoon()));
addEventListener("pagehide", send);
afterSwap(lookSoon);
