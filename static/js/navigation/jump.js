// Jumps to a comment, question, line or file: loads it, expands it, and scrolls it into view.

import { all, byId, clearArea, focus, isShown, make, markOnly, root, topOf } from "../core/dom.js";
import { ROW, rowAt, textOf } from "../core/lines.js";
import { keepPlace, stuckTop } from "../core/place.js";
import { publicAddress } from "../core/session.js";
import { afterSwap } from "../core/swap.js";
import { toast } from "../core/toast.js";
import { isCurrent, load, openLines } from "../diff/files.js";
import { foldCards, foldFile, isFileFolded } from "../diff/folding.js";
import { bringBack, putAside } from "./aside.js";

const MARGIN = 8;
// After a jump to a comment, this many pixels show above the code that it cites.
const CONTEXT = 52;
const FOLD_BADGE = 24;
const READABLE = 80; // a tall element counts as readable once this many pixels of it show
const SIDES = { o: "old", n: "new" };
let landed = null;
let jumps = 0;
let signed = null;

// Returns the element that was last jumped to, or null if the page has scrolled since.
export function landing() {
  const element = byId(landed?.id);
  return isShown(element) && Math.abs(topOf(element) - landed.top) < 3 ? element : null;
}

// Returns the visible element nearest to where a comment or question is: the item itself, its row
// if it is collapsed, or a placeholder if it is not loaded.
export function standIn({ card, file }) {
  const element = byId(card);
  const row = (element?.closest("tr") ?? element?.parentElement)?.previousElementSibling;
  const part = card && !element && byId(file)?.querySelector(`[data-holds~="${card}"]`);
  return [element, row, part].find((each) => each && isShown(each)) ?? byId(file) ?? byId("head");
}

// Loads and expands a comment, line or walkthrough chapter without scrolling. Returns its element,
// or the file's element if it is not found.
export async function reveal({ file: id, card, side, line, chapter }) {
  if (chapter) return byId(chapter);
  const file = byId(id);
  const find = () => (card ? byId(card) : line ? rowAt(file, side, line) : file);
  if (file) {
    if ((card || line) && (isFileFolded(file) || !isCurrent(file))) foldFile(file, false);
    if (!isCurrent(file) || !find()) await load(id, card ? { card } : line ? { side, line } : {});
    if (line && !find()) await openLines(file, line - 3, line + 3, side, line);
  }
  const element = find();
  if (element?.matches("[data-card]")) foldCards(element.parentElement, false);
  return element ?? file;
}

function landingTop(element) {
  const { top, bottom } = clearArea();
  if (element.matches(".file, .chapter")) return stuckTop();
  if (!element.matches("[data-card]")) return top + (bottom - top) / 3;
  const file = element.closest(".file");
  const { side, from } = element.dataset;
  const subject = rowAt(file, side, from) ?? element.closest(".image");
  const code = subject ? topOf(element) - topOf(subject) + CONTEXT : FOLD_BADGE;
  const room = bottom - top - 2 * MARGIN;
  // If a comment and its code do not both fit on screen, the code gets at least this much height.
  const least = room * (element.id === signed ? 0.15 : 0.4);
  return (
    (file ? top : stuckTop()) +
    MARGIN +
    Math.min(code, Math.max(room - element.offsetHeight, least))
  );
}

// True if the whole element is on screen, or enough of a tall one is.
export function isReadable(element) {
  const [box, clear] = [element.getBoundingClientRect(), clearArea()];
  const inView = Math.min(box.bottom, clear.bottom) - Math.max(box.top, clear.top);
  return box.height > 0 && inView >= Math.min(box.height - 2, READABLE);
}

// Returns the element to read first in a comment or question (`card`): its unread reply or quiz
// grade, or else its newest message, or else `card` itself.
export function lastWordsOn(card) {
  const unread = card.querySelector(`[data-message="${card.dataset.unread}"]`);
  const grade = card.dataset.unread && card.querySelector(".verdict");
  return unread || grade || all(".thread > li", card).at(-1) || card;
}

function showLastWords(card) {
  const [box, clear] = [lastWordsOn(card).getBoundingClientRect(), clearArea()];
  const overhang = box.bottom + 2 * MARGIN - clear.bottom;
  if (overhang > 0) scrollBy(0, Math.min(overhang, box.top - clear.top - MARGIN));
}

const firstCitedRow = (card) => rowAt(card.closest(".file"), card.dataset.side, card.dataset.from);

// Adds an "↑ Line N" link to the comment or question last jumped to, if its code starts off screen.
function showSign() {
  const card = byId(signed);
  const file = card?.closest(".file");
  if (!file || !card.dataset.from || card.querySelector(".sign")) return;
  const { side, from } = card.dataset;
  const row = firstCitedRow(card);
  const sign = make(
    "a",
    { className: "sign", href: `#${file.id}-${side[0]}${from}` },
    `↑ Line ${from}`,
    make("code", {}, row ? textOf(row).trim().slice(0, 200) : "is further up"),
  );
  sign.dataset.jump = file.id;
  card.querySelector(".card-head")?.after(sign);
}

function land(element) {
  if (element.matches("[data-card]")) {
    signed = null;
    keepPlace(() => document.querySelector(".sign")?.remove());
  }
  scrollBy(0, topOf(element) - landingTop(element));
  if (!element.matches(".part [data-card][data-from]")) return;
  const row = firstCitedRow(element);
  const isSeen = () => row && topOf(row) >= clearArea().top - 1;
  if (!isSeen() && element.dataset.card === "question") {
    putAside(element);
    scrollBy(0, topOf(element) - landingTop(element));
  }
  if (isSeen()) return;
  signed = element.id;
  showSign();
  scrollBy(0, topOf(element) - landingTop(element));
}

afterSwap(showSign);

export async function jump(target) {
  const mine = ++jumps;
  let element;
  try {
    element = await reveal(target);
  } catch (error) {
    return toast(error.message);
  }
  if (mine !== jumps) return;
  if (root.dataset.span && (!element || (target.card && element.id !== target.card))) {
    return location.assign(`?span=whole#${hashOf(target)}`);
  }
  if (!element) return toast("That is no longer in the change.");
  bringBack();
  markOnly("data-ui-linked", element.matches(ROW) ? [element] : []);
  focus(element.matches(".file") ? element.querySelector("[data-fold-file]") : element);
  land(element);
  if (target.reply || element.matches("[data-card][data-unread]")) showLastWords(element);
  landed = { id: element.id, top: topOf(element) };
  document.dispatchEvent(new Event("reviewtool:landed"));
}

export function targetOf(hash, file) {
  const id = hash.slice(1);
  if (id.startsWith("card-")) return { card: id, file };
  const [, inFile, side, line] = id.match(/^(f[0-9a-f]+)(?:-([on])(\d+))?$/) ?? [];
  return inFile ? { file: inFile, side: SIDES[side], line: Number(line) || null } : null;
}

const hashOf = ({ card, file, side, line }) => card ?? (line ? `${file}-${side[0]}${line}` : file);

export function permalink(file, side, line) {
  // Put which diff is shown in the URL, since old-side line numbers differ from diff to diff.
  const name = root.dataset.span || (side === "old" ? "whole" : "");
  const span = name && `?span=${encodeURIComponent(name)}`;
  return `${publicAddress}${span}#${hashOf({ file: file.id, side, line })}`;
}
