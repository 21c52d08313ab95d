// Shows a whole file in the dialog. Chunks load as they scroll near, and reload after an update.

import { closeComposer, composing, isBlank } from "../comments/composer.js";
import { all, byId, focus, oncePerFrame, parse, root, topOf } from "../core/dom.js";
import { rowAt } from "../core/lines.js";
import { fetchText, url } from "../core/server.js";
import { peekedFile } from "../core/sheet.js";
import { swap } from "../core/swap.js";

const sheet = byId("sheet");
const NEAR_SCREENS = 1.5;
let [isLoading, isStale] = [false, false];

function nearParts() {
  const reach = innerHeight * NEAR_SCREENS;
  return all("[data-peek-part]", sheet).filter((part) => {
    const { top, bottom } = part.getBoundingClientRect();
    return bottom > -reach && top < innerHeight + reach;
  });
}

function addressOfView() {
  const { peek: path, line } = peekedFile().dataset;
  const parts = nearParts().map((part) => ["part", part.dataset.peekPart]);
  return url("peek", [["path", path], ["line", line], ...parts]);
}

// Returns a selector and offset for the first row in view, to restore the dialog's scroll later.
function landmark() {
  const isInView = (element) => element.getBoundingClientRect().bottom > topOf(sheet);
  const element = all(".row, [data-lazy]", sheet).find(isInView);
  const selector = element?.id ? `#${element.id}` : `.row[data-new="${element?.dataset.new}"]`;
  return element && { selector, top: topOf(element) - topOf(sheet) };
}

function returnTo(mark) {
  const element = mark && sheet.querySelector(mark.selector);
  if (element) sheet.scrollTop += topOf(element) - topOf(sheet) - mark.top;
}

async function draw() {
  if (isLoading || !peekedFile()) return;
  if (!isStale && !nearParts().some((part) => "lazy" in part.dataset)) return;
  const lines = byId("peek-file");
  [isLoading, isStale] = [true, false];
  const html = await fetchText(addressOfView()).catch(() => null);
  isLoading = false;
  if (html === null) {
    isStale = true;
    return;
  }
  if (lines.isConnected) {
    const mark = landmark();
    swap(parse(html).children);
    returnTo(mark);
  }
  drawSoon();
}

const drawSoon = oncePerFrame(draw);

sheet.addEventListener("scroll", drawSoon, { passive: true });
addEventListener("online", drawSoon);
new MutationObserver(() => {
  isStale = Boolean(peekedFile());
  draw();
}).observe(root, { attributeFilter: ["data-version"] });

export const placeInFile = () => peekedFile() && { address: addressOfView(), mark: landmark() };

// Scrolls the file in the dialog to the saved position `place`, or else to the linked line.
export function arriveAtFile(place) {
  const file = peekedFile();
  if (!file) return;
  if (!place && composing() && isBlank()) closeComposer();
  const row = rowAt(file, "new", file.dataset.line);
  row?.setAttribute("data-ui-linked", "");
  focus(row);
  if (place?.mark) returnTo(place.mark);
  else if (row) sheet.scrollTop += topOf(row) - topOf(sheet) - sheet.clientHeight / 4;
  drawSoon();
}
