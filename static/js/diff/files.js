// Loads each file's diff, in chunks for a long file, as it comes near the screen.
import {
  all,
  byId,
  clearArea,
  focus,
  isShown,
  on,
  oncePerFrame,
  parse,
  topOf,
} from "../core/dom.js";
import { rowAt } from "../core/lines.js";
import { fileAt, keepPlace } from "../core/place.js";
import { fetchText, url } from "../core/server.js";
import { thisTab } from "../core/storage.js";
import { afterSwap, decorate, keepFocus, swap } from "../core/swap.js";
import { toast } from "../core/toast.js";

const MOST_PARTS = 8; // At most this many chunks of a file stay rendered; the farthest are dropped.
const REFRESHED_AT_ONCE = 12;
const NEAR_SCREENS = 1.5;

const stale = new Set();
const loading = new Map();
let near = new Set();
let updates = 0;

const isLazy = (element) => "lazy" in element.dataset;
const isNear = (element) => "uiNear" in element.dataset;
const openedIn = (id) => thisTab.get(`opened ${id}`) ?? [];

function distance(element) {
  const box = element.getBoundingClientRect();
  return Math.max(box.top - innerHeight, -box.bottom, 0);
}

// Sets `data-ui-near` on the files and diff chunks near the viewport. An IntersectionObserver is
// avoided, because it would test thousands of files in every frame.
function markNear() {
  const reach = innerHeight * NEAR_SCREENS;
  const was = near;
  near = new Set();
  let file = fileAt(-reach);
  for (; file && topOf(file) <= innerHeight + reach; file = file.nextElementSibling) {
    for (const each of [file, ...all(".part", file)]) {
      if (distance(each) <= reach && isShown(each)) near.add(each);
    }
  }
  for (const each of [...was, ...near]) each.toggleAttribute("data-ui-near", near.has(each));
}

// True if the file is on screen and none of its moved code is collapsed. If the server then detects
// moved code, it stays expanded until the file is off screen, so text being read does not vanish.
const isReadWithoutFolds = (file) =>
  ["none", "withheld"].includes(file.dataset.folding) &&
  !distance(file) &&
  file.getBoundingClientRect().bottom > clearArea().top &&
  isShown(file.querySelector(".row"));

export function loadWhatIsNear() {
  markNear();
  for (const file of [...near].filter((each) => each.matches(".file"))) {
    if (file.dataset.folding === "withheld" && !isReadWithoutFolds(file)) stale.add(file.id);
    const lacks = isLazy(file) || file.querySelector(".part[data-lazy][data-ui-near]");
    if ((lacks || stale.has(file.id)) && !loading.has(file.id)) load(file.id).catch(() => {});
  }
}

const loadSoon = oncePerFrame(loadWhatIsNear);

function query(file, extra) {
  const parts = all(".part", file);
  const fresh = !stale.delete(file.id);
  const drawn = parts.filter((part) => !isLazy(part)).sort((a, b) => distance(a) - distance(b));
  const held = drawn.filter((part, n) => n < MOST_PARTS || part.querySelector("#composer"));
  const coming = parts.filter((part) => isLazy(part) && isNear(part));
  const fields = [
    ["file", file.id],
    ["version", file.dataset.version ?? ""],
    ["findings", file.dataset.findings ?? ""],
    ["folding", file.dataset.folding ?? ""],
    ...held.map((part) => [fresh ? "keep" : "part", part.dataset.part]),
    ...coming.map((part) => ["part", part.dataset.part]),
    ...openedIn(file.id).flatMap(([from, to, side]) => [
      [side === "old" ? "old_from" : "from", from],
      [side === "old" ? "old_to" : "to", to],
    ]),
    ...Object.entries(extra),
  ];
  if (!parts.length) fields.push(["part", 0]);
  if (file.dataset.uiFold === "open") fields.push(["unfolded", 1]);
  if (isReadWithoutFolds(file)) fields.push(["no_new_folds", 1]);
  // Ask for the focused comment's chunk too, as an edit may have moved it to an unloaded one.
  const inUse =
    file.contains(document.activeElement) && document.activeElement.closest("[data-card]");
  if (inUse) fields.push(["card", inUse.id]);
  return fields;
}

async function fetchAndSwap(id, extra) {
  const file = byId(id);
  if (!file) return;
  const before = updates;
  let html;
  try {
    html = await fetchText(url("file", query(file, extra)));
  } catch (error) {
    stale.add(id);
    throw error;
  }
  const answer = parse(html);
  if (answer.firstElementChild.dataset.folding === "folded" && isReadWithoutFolds(file)) {
    // The file scrolled into view during the request, so fetch it again with moved code expanded.
    stale.add(id);
    return fetchAndSwap(id, extra);
  }
  swap(answer.children);
  // A live update arrived during the request, so this reply may be out of date already.
  if (updates !== before) stale.add(id);
}

// Fetches and redraws the file with the HTML id `id`, after any earlier load of it has ended.
// `extra` can name a comment or a line whose chunk of the diff must be included.
export function load(id, extra = {}) {
  const run = () => fetchAndSwap(id, extra);
  const done = loading.get(id)?.then(run, run) ?? run();
  const leave = () => loading.get(id) === done && loading.delete(id);
  loading.set(id, done);
  done.then(() => leave() && loadSoon(), leave);
  return done;
}

export function noteUpdate() {
  updates += 1;
}

export async function refresh(ids) {
  const files = ids.map(byId).filter((file) => file && !isLazy(file));
  for (const file of files) stale.add(file.id);
  const nearest = files.sort((a, b) => distance(a) - distance(b)).slice(0, REFRESHED_AT_ONCE);
  const catchUp = ({ id }) => (stale.has(id) ? load(id) : loading.get(id));
  // Files on screen are fetched first, so that they need not wait for the others.
  await Promise.allSettled(nearest.filter((file) => !distance(file)).map(catchUp));
  await Promise.allSettled(nearest.map(catchUp));
  loadWhatIsNear();
}

export const refreshAll = () => refresh(all(".file").map((file) => file.id));
export const isCurrent = (file) => !isLazy(file) && !stale.has(file.id) && !loading.has(file.id);

// Adds, removes and reorders files to match the list in `html`, keeping those already rendered. The
// order of a new walkthrough from the agent is applied only if `withTour` is set.
export function relist(html, { withTour = false } = {}) {
  const list = byId("files");
  const sent = parse(html).firstElementChild;
  let wanted = [...sent.children];
  if (withTour || sent.dataset.tour === list.dataset.tour) {
    Object.assign(list.dataset, sent.dataset);
    swap(wanted.filter((each) => each.matches(".chapter")));
  } else {
    const files = new Map(all(".file", sent).map((file) => [file.id, file]));
    const staying = [...list.children].filter(
      (each) => files.delete(each.id) || !each.matches(".file"),
    );
    wanted = [...staying, ...files.values()];
  }
  const ids = new Set(wanted.map((each) => each.id));
  keepPlace(() =>
    keepFocus(() => {
      for (const each of [...list.children]) if (!ids.has(each.id)) each.remove();
      let next = list.firstElementChild;
      for (const placeholder of wanted) {
        const present = byId(placeholder.id);
        if (present && present === next) next = next.nextElementSibling;
        else list.insertBefore(present ?? placeholder, next);
        if (!present) decorate(placeholder);
      }
    }),
  );
  loadSoon();
}

// Expands the collapsed lines `from` to `to`, and loads the diff chunk that holds `line`. That line
// must exist, but the range may run past the end of the file.
export function openLines(file, from, to, side = "new", line = to) {
  thisTab.set(
    `opened ${file.id}`,
    [...openedIn(file.id), [Math.max(from, 1), to, side]].slice(-100),
  );
  stale.add(file.id);
  return load(file.id, { side, line });
}

export function reopenLines() {
  return refresh(
    all(".file:not([data-lazy])")
      .map((file) => file.id)
      .filter((id) => openedIn(id).length),
  );
}

addEventListener("scroll", loadSoon, { passive: true });
addEventListener("resize", loadSoon);
new ResizeObserver(loadSoon).observe(byId("main"));
afterSwap(loadSoon);

on("click", "[data-open]", async (button, event) => {
  const file = button.closest(".file");
  const [from, to] = button.dataset.open.split("-").map(Number);
  const { side = "new" } = button.dataset;
  const top = topOf(button.parentElement);
  try {
    await openLines(file, from, to, side);
  } catch (error) {
    return toast(error.message);
  }
  const first = rowAt(file, side, from);
  if (first && event.detail === 0) focus(first);
  if (first && Math.abs(topOf(first) - top) > innerHeight) scrollBy(0, topOf(first) - top);
});
