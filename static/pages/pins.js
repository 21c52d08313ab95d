// Draws pins, which are comments on elements of a previewed page: their outlines, the row of
// numbers under the iframe, and the selected pin's comment.
import { compose, composing } from "../js/comments/composer.js";
import { all, byId, make, root } from "../js/core/dom.js";
import { afterSwap } from "../js/core/swap.js";
import { jump, reveal } from "../js/navigation/jump.js";

const NEW = "new";
// A comment is marked outdated after its element is missing this many ms, to allow for rendering.
const PATIENCE = 1200;
const LOCAL = /^(localhost|127(\.\d+){3}|\[::1\])$/;
const NOUNS = { a: "link", button: "button", img: "picture", input: "field", textarea: "field" };

let pins = [];
let docked = null;
let missing = [];
let timer = null;
const gone = new Set();

// Drops an address's fragment, unless it is a client-side route such as `#/cart` or `#!cart`.
const pageOf = (path) => path?.replace(/#(?![/!]).*/, "");
const pinned = () => composing()?.pin;
export const dockedPin = () => docked ?? (pinned() ? NEW : null);

// Returns the path, query and fragment of a loopback URL, or null for any other host. The port is
// ignored, because a dev server's port may change between rounds.
function pathOf(address, base) {
  try {
    const { hostname, pathname, search, hash } = new URL(address ?? "", base);
    return LOCAL.test(hostname) ? pathname + search + hash : null;
  } catch {
    return null;
  }
}

export function setPins(found, base) {
  let count = 0;
  pins = found.map((pin) => ({
    ...pin,
    label: pin.number ? `Q${pin.number}` : String(++count),
    path: base && pathOf(pin.url, base),
  }));
  drawRow();
}

export function pinsOn({ file, side, path }) {
  const isHere = (pin) => (file ? pin.side === side : path && pageOf(pin.path) === pageOf(path));
  const shown = pins.filter((pin) => isHere(pin) && (!pin.is_resolved || pin.card === docked));
  const written = pinned() && pinned().on === (file ? side : pageOf(path));
  return [
    ...shown.map((pin) => ({ id: pin.card, ...pin.place })),
    ...(written ? [{ id: NEW, ...pinned().place }] : []),
  ];
}

function badge({ card, label, name, number }) {
  const button = make("button", { className: "pin" }, make("span", {}, label));
  const title = number ? name : `${name} at pin ${label}`;
  button.ariaLabel = gone.has(card) ? `${title}, outdated` : title;
  button.ariaExpanded = card === docked;
  button.toggleAttribute("data-gone", gone.has(card));
  Object.assign(button.dataset, { pin: card, kind: number ? "question" : "comment" });
  return button;
}

function drawRow() {
  const open = pins.filter((pin) => !pin.is_resolved || pin.card === docked);
  byId("page-pins")?.replaceChildren(...open.map(badge));
  markCards();
}

function markCards() {
  for (const card of all("[data-card]:has(.pin-place)")) {
    const [isGone, note] = [gone.has(card.id), card.querySelector(".pin-gone")];
    card.dataset.freshness = isGone ? "outdated" : "current";
    if (!isGone) note?.remove();
    if (!isGone || note) continue;
    const words = "Outdated: this element is no longer on the page.";
    card.querySelector(".card-head").after(make("p", { className: "callout pin-gone" }, words));
  }
}

export function forgetPlaces() {
  drawPins([], null);
}

export function drawPins(places, marked) {
  const marks = byId("page-marks");
  const known = places.filter(({ id }) => id === NEW || pins.some((pin) => pin.card === id));
  const boxes = new Map([...known.map(({ id, box }) => [id, box]), ["marked", marked]]);
  for (const mark of [...marks.children]) if (!boxes.get(mark.dataset.mark)) mark.remove();
  for (const [id, box] of boxes) {
    if (!Array.isArray(box)) continue;
    const pin = pins.find((each) => each.card === id);
    const drawn = [...marks.children].find((each) => each.dataset.mark === id);
    const mark = drawn ?? marks.appendChild(make("div", {}, ...(pin ? [badge(pin)] : [])));
    const [x, y, w, h] = box.map(Number);
    mark.dataset.mark = id;
    mark.hidden = y + h < 0 || y > marks.parentElement.clientHeight;
    mark.style.cssText = `left:${x}px;top:${y}px;width:${w}px;height:${h}px;--y:${y}px;
      --room:${marks.clientWidth - x - w}px`;
  }
  noteGone(known);
}

// Marks comments on the live site as outdated once their elements are gone, and unmarks any that
// return. Comments on an HTML preview are skipped, as the server tracks their source lines.
function noteGone(places) {
  const isBack = places.filter(({ id, isGone }) => !isGone && gone.delete(id)).length;
  if (isBack) drawRow();
  const isLive = (id) => pins.some((pin) => pin.card === id && pin.path);
  const now = places.filter(({ id, isGone }) => isGone && isLive(id)).map(({ id }) => id);
  if (String(now) === String(missing)) return;
  missing = now;
  clearTimeout(timer);
  timer = setTimeout(() => {
    for (const id of missing) gone.add(id);
    drawRow();
  }, PATIENCE);
}

// Shrinks the iframe by the height of the comment or comment form that is shown under it.
const room = new ResizeObserver(([{ target }]) => {
  byId("page-panel")?.style.setProperty("--dock", `${target.offsetHeight}px`);
  document.dispatchEvent(new Event("reviewtool:docked"));
});
let measured = null;

// True if a pinned comment should be shown under the iframe. A comment on `file`'s source lines is
// shown in the diff instead, unless the panel covers the diff.
const isDockable = (file) => byId("page-panel") && (!file || "covered" in root.dataset);

function redock() {
  const isComposing = pinned() && !docked && isDockable(composing().file);
  if (isComposing) root.dataset.dock = "composer";
  else delete root.dataset.dock;
  const element = isComposing ? byId("composer") : byId(docked);
  for (const card of all("[data-ui-docked]")) if (card !== element) delete card.dataset.uiDocked;
  if (element && !isComposing) element.dataset.uiDocked = "";
  if (element === measured && element) return;
  room.disconnect();
  measured = element;
  if (element) return room.observe(element);
  byId("page-panel")?.style.removeProperty("--dock");
  document.dispatchEvent(new Event("reviewtool:docked"));
}

export async function dock(card) {
  const pin = pins.find((each) => each.card === card);
  const isInPanel = pin && isDockable(pin.file);
  // If the comment cannot be shown under the iframe, scroll to it in the diff.
  if (pin && !(isInPanel && (await reveal(pin))?.id === card)) await jump(pin);
  docked = isInPanel ? card : null;
  drawRow();
  redock();
  return pin;
}

export async function composeOn(pick, { url, file: path, side, version }) {
  const [selector, text] = [pick.selector, pick.text].map((each) => String(each).slice(0, 500));
  const { area, viewport, landmarks } = pick;
  const noun = Object.hasOwn(NOUNS, landmarks?.tag) ? `the ${NOUNS[landmarks.tag]} ` : "";
  const shortened = text.length > 50 ? `${text.slice(0, 50)}…` : text;
  const words = text ? `“${shortened}”` : selector;
  const label = `on ${landmarks?.part ? "a box in " : ""}${noun}${words}`;
  const pin = { place: { selector, text, landmarks }, on: url ? pageOf(pathOf(url)) : side };
  const file = url ? null : all(".file").find((each) => each.dataset.file === path);
  const [from_line, to_line] = String(pick.lines ?? "1 1")
    .split(" ")
    .map(Number);
  const anchor = url
    ? { kind: "region", url, selector, text, area, viewport, landmarks }
    : { kind: "line", file: path, side, from_line, to_line };
  if (file) await reveal({ file: file.id, side, line: to_line });
  // Make the comment form visible before opening it, or it could not take the focus.
  if (isDockable(file)) root.dataset.dock = "composer";
  // Quote the element's text if line numbers cannot identify it, as when a script created it or
  // other elements share its source lines.
  const quote = url || pick.isOnItsOwn || !text ? "" : `> ${text}\n\n`;
  const hint = url ? "" : `${side === "old" ? "old " : ""}line ${from_line}`;
  const isStale = version !== file?.dataset.version;
  compose(file, anchor, {
    hint,
    quote,
    seen: { anchor, version, label, pin, ...(isStale && { texts: [] }) },
  });
  redock();
}

document.addEventListener("reviewtool:composer", redock);
afterSwap(() => {
  markCards();
  redock();
});
