// Reports which lines and warnings have been on screen, so that the Finish dialog can list those
// that the reviewer never saw.
import { isInUse } from "../core/activity.js";
import { all, byId, clearArea, isShown, lastPassing, root, topOf } from "../core/dom.js";
import { spanHeader, url } from "../core/server.js";
import { beforeSheet } from "../core/sheet.js";
import { afterSwap } from "../core/swap.js";

const MOMENT = 500; // A line counts as seen if it is on screen at two checks this many ms apart.
const BATCH = 2000;
const PER_POST = 200;
const PATIENCE = 5000;
const LEGIBLE = 16; // an element counts as on screen once this many pixels of it show
const END = 999_999_999;
const LEAD = [-1, -1]; // A dummy line range, used to record that a risky-edit warning was seen.

const sheet = byId("sheet");
// The line ranges seen so far, keyed by "FILE-ID VERSION". A risky-edit warning that was seen is
// stored under its hash, with the dummy range `LEAD`.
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

// Returns the first and last new-side line numbers of `file` that are within `area`, or null. The
// file's top counts as line 0 and its bottom as `END`, to cover removed lines at either end.
function linesIn(area, file) {
  const body = file.querySelector(".file-body");
  // A file that starts collapsed, such as a lock file, counts as seen once its header is on screen.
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

// Returns the line ranges and warnings on screen that are not yet recorded as seen.
function onScreen() {
  const found = new Map();
  if (document.hidden || !isInUse() || "covered" in root.dataset) return found;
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

// Posts the lines and warnings seen since the last report. A failed batch goes with the next one.
async function send() {
  clearTimeout(sendTimer);
  sendTimer = null;
  // The first report is sent even if it is empty, to tell the server that the page was opened.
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

// Report what is on screen before the Finish dialog opens, so that it is not listed as unseen.
beforeSheet((address) => {
  if (address !== url("finish")) return;
  for (const each of onScreen()) note(...each);
  return send();
});

for (const type of ["scroll", "resize", "click", "keyup", "close"])
  addEventListener(type, lookSoon, { passive: true, capture: true });
document.addEventListener("visibilitychange", () => (document.hidden ? send() : lookSoon()));
document.addEventListener("reviewtool:activity", lookSoon);
addEventListener("pagehide", send);
afterSwap(lookSoon);
