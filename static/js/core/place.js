// Keeps the scroll position steady when content above it changes. It notes where some elements on
// screen (landmarks) are, and after the change scrolls until one of them is back in that position.
import { all, byId, clearArea, isShown, lastPassing, topOf } from "./dom.js";
import { findRows, isBlock, numberOf, ROW, rowAt, sideOf, textOf } from "./lines.js";

const LANDMARKS = `${ROW}, .card, .image`;
const ENOUGH = 12;

export function fileAt(y) {
  const files = byId("files").getElementsByClassName("file");
  return files[
    Math.max(
      lastPassing(files, (file) => topOf(file) <= y),
      0,
    )
  ];
}

function describe(element) {
  const place = { top: topOf(element), file: element.closest(".file")?.id };
  if (element.id) return { ...place, id: element.id };
  // Identify a row by its old line number if it has one, since further edits change only new ones.
  const side = element.dataset.old ? "old" : sideOf(element);
  return { ...place, side, line: numberOf(element, side), text: textOf(element) };
}

// Returns the screen positions of several visible elements, for restoring the scroll position after
// an update. There are several because the update may remove any one of them.
export function notePlace() {
  const { top, bottom } = clearArea();
  const isOnScreen = (element) => {
    const box = element.getBoundingClientRect();
    return box.bottom > top && box.top < bottom;
  };
  const landmarks = all(LANDMARKS, byId("head")).filter(isOnScreen);
  const first = fileAt(top);
  let file = first;
  for (
    ;
    file && topOf(file) < bottom && landmarks.length < ENOUGH;
    file = file.nextElementSibling
  ) {
    if (file.matches(".chapter") && isOnScreen(file)) landmarks.push(file);
    const parts = all(".head, .images, .part", file).filter(isOnScreen);
    landmarks.push(...parts.flatMap((part) => all(LANDMARKS, part)).filter(isOnScreen));
  }
  landmarks.push(...all(LANDMARKS, byId("foot")).filter(isOnScreen));
  const inUse = document.activeElement?.closest(".card");
  const chosen = [...(inUse && isOnScreen(inUse) ? [inUse] : []), ...landmarks.slice(0, ENOUGH)];
  return [...chosen, ...(first ? [first] : [])].map(describe);
}

function find(place) {
  if (place.id) return byId(place.id);
  const file = byId(place.file);
  if (!file) return null;
  // Find a Markdown block by its old line number, which stays the same when its text is edited.
  const block = place.side === "old" && rowAt(file, "old", place.line);
  if (block && isBlock(block)) return block;
  return findRows(file, place.side, place.line, [place.text])?.[0];
}

export function returnTo(places) {
  for (const place of places) {
    const element = find(place);
    if (!isShown(element)) continue;
    let wanted = place.top;
    // A file that was just collapsed would end up above the screen, so show its header at the top.
    if (element.matches(".file") && wanted + element.offsetHeight < clearArea().top) {
      wanted = stuckTop();
    }
    const drift = topOf(element) - wanted;
    if (Math.abs(drift) >= 1) scrollBy(0, drift);
    return;
  }
}

// Returns the distance from the window's top at which a file's sticky header rests.
export const stuckTop = () => parseFloat(getComputedStyle(byId("main")).paddingTop);

// True if the page is scrolled to the top and no comment is focused or being written. Scrolling is
// not adjusted then, so that content inserted above the code comes into view.
const isReadingTheTop = () =>
  scrollY < 1 && !byId("composing") && !document.activeElement?.closest(".card");

let depth = 0;

// Runs `change`, then scrolls so that visible content, preferably `landmark`, has not moved.
export function keepPlace(change, landmark = null) {
  const isNeeded = !depth && (landmark || !isReadingTheTop());
  const places = isNeeded ? [...(landmark ? [describe(landmark)] : []), ...notePlace()] : [];
  depth += 1;
  try {
    change();
  } finally {
    depth -= 1;
    returnTo(places);
  }
}
