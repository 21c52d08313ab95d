// Going to a card, a line or a file: load it, unfold it, and land clear of the bars.
import { all, byId, clearArea, focus, isShown, topOf } from "./dom.js";
import { isCurrent, load, openLines } from "./files.js";
import { foldCards, foldFile, isFileFolded } from "./folding.js";
import { rowAt } from "./lines.js";
import { stuckTop } from "./place.js";
import { toast } from "./toast.js";

const MARGIN = 8;
const CONTEXT = 52; // with the margin, three rows above the cited ones
const FOLD_BADGE = 24;
const SIDES = { o: "old", n: "new" };
let landed = null;
let jumps = 0;

// The element of the last jump, until the page is scrolled away from it.
export function landing() {
  const element = byId(landed?.id);
  return isShown(element) && Math.abs(topOf(element) - landed.top) < 3 ? element : null;
}

// What stands for a card on the page: itself, its row if it is folded, or a placeholder.
export function standIn({ card, file }) {
  const element = byId(card);
  const row = element?.parentElement.previousElementSibling;
  const part = card && !element && byId(file)?.querySelector(`[data-holds~="${card}"]`);
  return [element, row, part].find((each) => each && isShown(each)) ?? byId(file) ?? byId("head");
}

export async function reveal({ file: id, card, side, line }) {
  const file = byId(id);
  const find = () => (card ? byId(card) : line ? rowAt(file, side, line) : file);
  if (file) {
    if ((card || line) && (isFileFolded(file) || !isCurrent(file))) foldFile(file, false);
    if (!isCurrent(file) || !find()) await load(id, card ? { card } : line ? { side, line } : {});
    if (line && side === "new" && !find()) await openLines(file, line - 3, line + 3);
  }
  const element = find();
  if (element?.matches("[data-card]")) foldCards(element.parentElement, false);
  return element ?? file;
}

function landingTop(element) {
  const { top, bottom } = clearArea();
  if (element.matches(".file")) return stuckTop();
  if (!element.matches("[data-card]")) return top + (bottom - top) / 3;
  const file = element.closest(".file");
  const { side, from } = element.dataset;
  const subject = rowAt(file, side, from) ?? element.closest(".image");
  const code = subject ? topOf(element) - topOf(subject) + CONTEXT : FOLD_BADGE;
  const room = bottom - top - 2 * MARGIN;
  // All of its code if the card still fits; else as much as leaves the prompt well in view.
  return (
    (file ? top : stuckTop()) +
    MARGIN +
    Math.min(code, Math.max(room - element.offsetHeight, room * 0.4))
  );
}

export async function jump(target) {
  const mine = ++jumps;
  let element;
  try {
    element = await reveal(target);
  } catch (error) {
    return toast(error.message);
  }
  if (mine !== jumps) return;
  if (!element) return toast("That is no longer in the change.");
  for (const row of all("[data-ui-linked]")) delete row.dataset.uiLinked;
  if (element.matches(".row")) element.dataset.uiLinked = "";
  focus(element.matches(".file") ? element.querySelector("[data-fold-file]") : element);
  scrollBy(0, topOf(element) - landingTop(element));
  landed = { id: element.id, top: topOf(element) };
  document.dispatchEvent(new Event("reviewtool:landed"));
}

export function targetOf(hash, file) {
  const id = hash.slice(1);
  if (id.startsWith("card-")) return { card: id, file };
  const [, inFile, side, line] = id.match(/^(f[0-9a-f]+)(?:-([on])(\d+))?$/) ?? [];
  return inFile ? { file: inFile, side: SIDES[side], line: Number(line) || null } : null;
}

export const permalink = (file, side, line) => `${location.origin}/#${file.id}-${side[0]}${line}`;
