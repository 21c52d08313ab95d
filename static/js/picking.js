// Picking lines or text to comment on: tap then tap, drag, shift-click, or select.

import { closeComposer, compose, composing, isBlank } from "./composer.js";
import { sourceOf } from "./documents.js";
import { all, byId, on } from "./dom.js";
import { highlight, isBlock, lastOf, numberOf, ROW, rowAt, sideOf, textsOf } from "./lines.js";

const isNumbered = (row) => Boolean(row?.matches(ROW) && (row.dataset.new || row.dataset.old));
const isGone = (row) =>
  Boolean(row?.matches('.removed, [data-state="removed"]')) && !isNumbered(row);
const fileOf = (row) => row.closest(".file");
const PRESS = 400;
let pointer = "mouse";
let dragFrom = null;

// A range has one side: that of its ends, or the new one if they differ.
export function rangeBetween(start, end) {
  const rows = all(ROW, fileOf(start));
  const [first, last] = [rows.indexOf(start), rows.indexOf(end)].sort((a, b) => a - b);
  const side =
    [sideOf(start), sideOf(end)].find((each) => start.dataset[each] && end.dataset[each]) ?? "new";
  const between = rows.slice(first, last + 1).filter((row) => row.dataset[side]);
  return { side, rows: between };
}

// What an earlier draft had is in neither side of the change. The comment quotes it, where it stood.
function commentOnGone(row, options) {
  const rows = all(ROW, fileOf(row));
  const at = rows.indexOf(row);
  const near = rows.slice(at).find(isNumbered) ?? rows.slice(0, at).findLast(isNumbered);
  const lines = textsOf(row).join("\n").trim().replace(/^/gm, "> ");
  const quoting = { ...options, hint: "", quote: `On what was removed here:\n${lines}\n\n` };
  if (near) commentOnRows(near, near, quoting);
  else compose(fileOf(row), { kind: "file" }, quoting);
}

export function commentOnRows(start, end, options) {
  if (isGone(start)) return commentOnGone(start, options);
  if (!isNumbered(start) || !isNumbered(end)) return;
  const { side, rows } = rangeBetween(start, end);
  // A notebook's outputs stand under its code on the page, and above it in the file.
  const from_line = Math.min(...rows.map((row) => numberOf(row, side)));
  const to_line = Math.max(...rows.map((row) => lastOf(row, side)));
  compose(fileOf(start), { kind: "line", side, from_line, to_line }, options);
}

function firstPicked(file) {
  const { file: id, anchor } = composing() ?? {};
  return id === file.id && anchor.kind === "line"
    ? rowAt(file, anchor.side, anchor.from_line)
    : null;
}

// The keyboard stays down after a tap, so that a second tap can end a range.
function tap(row) {
  const start = firstPicked(fileOf(row));
  const single = start && composing().anchor.to_line <= lastOf(start, composing().anchor.side);
  if (single && start === row && isBlank()) closeComposer();
  else if (single && start !== row) commentOnRows(start, row, { type: false });
  else commentOnRows(row, row, { type: false, hint: "Tap another line for a range" });
}

on("pointerdown", ROW, (row, event) => {
  pointer = event.pointerType;
  // In the split view a selection keeps to the side that it began on.
  if (row.matches(".pair > *"))
    fileOf(row).dataset.uiSelecting = row.nextElementSibling ? "old" : "new";
  if (pointer !== "mouse" || event.button || !event.target.matches("i") || !isNumbered(row)) return;
  event.preventDefault();
  dragFrom = { start: (event.shiftKey && firstPicked(fileOf(row))) || row, end: row };
  highlight(rangeBetween(dragFrom.start, row).rows);
});

on("pointerover", ROW, (row) => {
  if (!dragFrom || !isNumbered(row) || fileOf(row) !== fileOf(dragFrom.start)) return;
  dragFrom.end = row;
  highlight(rangeBetween(dragFrom.start, row).rows);
});

document.addEventListener("pointerup", () => {
  if (dragFrom?.start.isConnected) commentOnRows(dragFrom.start, dragFrom.end);
  dragFrom = null;
});

on("click", ROW, (row, event) => {
  const isTap =
    pointer !== "mouse" &&
    !event.target.closest("a, button, summary") &&
    getSelection().isCollapsed;
  if (isGone(row) && (isTap || event.target.matches("i"))) commentOnGone(row, { type: !isTap });
  else if (isTap && isNumbered(row)) tap(row);
});

function columnOf(row, node, offset) {
  const before = new Range();
  before.selectNodeContents(row.querySelector("code"));
  const where = before.comparePoint(node, offset);
  if (where < 0) return 0;
  if (where === 0) before.setEnd(node, offset);
  const cuts = all(".cut", before.cloneContents());
  return cuts.reduce((sum, cut) => sum + Number(cut.dataset.size), [...before.toString()].length);
}

function selectedText() {
  const selection = getSelection();
  if (selection.isCollapsed || !selection.rangeCount) return null;
  const range = selection.getRangeAt(0);
  const rowOf = (node) => (node.closest ? node : node.parentElement)?.closest(ROW);
  const [start, end] = [rowOf(range.startContainer), rowOf(range.endContainer)];
  if (!isNumbered(start) || !isNumbered(end) || fileOf(start) !== fileOf(end)) return null;
  return { start, end, range: range.cloneRange() };
}

export function commentOnSelection(selected = selectedText()) {
  const { start, end, range } = selected ?? {};
  if (!start?.isConnected || !end.isConnected) return false;
  const { side, rows } = rangeBetween(start, end);
  if (isBlock(start)) {
    const source = sourceOf(
      range,
      rows.filter((row) => sideOf(row) === side),
    );
    getSelection().removeAllRanges();
    if (source) compose(fileOf(start), { kind: "text", side, ...source });
    else commentOnRows(start, end);
    return true;
  }
  const from_col = columnOf(start, range.startContainer, range.startOffset);
  const to_col = columnOf(end, range.endContainer, range.endOffset);
  getSelection().removeAllRanges();
  if (rows[0] !== start || rows.at(-1) !== end || !to_col) {
    commentOnRows(start, to_col || rows.length < 2 ? end : rows.at(-2));
  } else {
    const [from_line, to_line] = [numberOf(start, side), numberOf(end, side)];
    compose(fileOf(start), { kind: "text", side, from_line, to_line, from_col, to_col });
  }
  return true;
}

const offer = byId("comment-on-text");
// Pressing the button may clear the selection first, so the last one is remembered.
let offered = null;
let withdrawal = null;

function withdrawOffer() {
  if (offer.matches(":active")) withdrawal = setTimeout(withdrawOffer, PRESS);
  else offer.hidden = true;
}

document.addEventListener("selectionchange", () => {
  const selected = selectedText();
  clearTimeout(withdrawal);
  if (selected) [offered, offer.hidden] = [selected, false];
  else withdrawal = setTimeout(withdrawOffer, PRESS);
});
offer.addEventListener("click", () => {
  offer.hidden = true;
  commentOnSelection(offered);
});
