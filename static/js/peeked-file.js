// A whole file in a peek: loads the parts that come near, and follows the review while it is open.
import { all, byId, on, oncePerFrame, parse, root, topOf } from "./dom.js";
import { numberOf, rowAt } from "./lines.js";
import { peek } from "./peek.js";
import { fetchText, url } from "./server.js";
import { swap } from "./swap.js";

const sheet = byId("sheet");
const NEAR_SCREENS = 1.5;
let [isLoading, isStale] = [false, false];

export const peekedFile = () => (sheet.open && byId("peek-file") ? byId("sheet-body") : null);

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

// The first row in view, or the part that will hold it.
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
    isStale = true; // tried again at the next scroll or update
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

sheet.addEventListener("reviewtool:leaving", ({ detail: place }) => {
  if (peekedFile()) Object.assign(place, { address: addressOfView(), mark: landmark() });
});

sheet.addEventListener("reviewtool:arrived", ({ detail: place }) => {
  const file = peekedFile();
  const row = file && rowAt(file, "new", file.dataset.line);
  row?.setAttribute("data-ui-linked", "");
  if (place?.mark) returnTo(place.mark);
  else if (row) sheet.scrollTop += topOf(row) - topOf(sheet) - sheet.clientHeight / 4;
  drawSoon();
});

// A plain click on a definition's code is left for selecting it, as in the diff.
on("click", ".peek-definition .row", (row, event) => {
  const isTap = event.pointerType === "touch" || matchMedia("(pointer: coarse)").matches;
  if (!(isTap || event.target.matches("i")) || !getSelection().isCollapsed) return;
  peek(url("peek", { path: row.closest("[data-peek]").dataset.peek, line: numberOf(row) }));
});
