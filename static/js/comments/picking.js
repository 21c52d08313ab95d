// Picks what to comment on: lines by tapping, dragging or shift-clicking, and text by selecting it.

import { all, byId, on } from "../core/dom.js";
import {
  fileOf,
  highlight,
  isBlock,
  lastOf,
  numberOf,
  ROW,
  rowAt,
  sideOf,
  textsOf,
} from "../core/lines.js";
import { closeComposer, compose, composing, isBlank } from "./composer.js";

const isNumbered = (row) => Boolean(row?.matches(ROW) && (row.dataset.new || row.dataset.old));
const isGone = (row) =>
  Boolean(row?.matches('.removed, [data-state="removed"]')) && !isNumbered(row);
const PRESS = 400;
// The last pointer type. Guessed at first, as start.js replays early clicks with no pointerdown.
let pointer = matchMedia("(pointer: coarse)").matches ? "touch" : "mouse";
let dragFrom = null;

// Returns { side, rows } for the diff rows from `start` to `end`. `side` is "old" or "new",
// whichever both rows have a line number on, and "new" if they share neither.
export function rangeBetween(start, end) {
  const rows = all(ROW, fileOf(start));
  const [first, last] = [rows.indexOf(start), rows.indexOf(end)].sort((a, b) => a - b);
  const side =
    [sideOf(start), sideOf(end)].find((each) => start.dataset[each] && end.dataset[each]) ?? "new";
  const between = rows.slice(first, last + 1).filter((row) => row.dataset[side]);
  return { side, rows: between };
}

// Starts a comment on a removed row that has no line number, as its text was added and removed
// during the review. The comment goes on the nearest numbered line, and quotes the removed text.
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
  // The rows may not be in file order, because a notebook stores a cell's outputs before its code.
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

// Handles a tap on a diff row, which starts a comment, extends it to a range, or cancels it. The
// text box gets no focus, since the keyboard would get in the way of a second tap.
function tap(row) {
  const start = firstPicked(fileOf(row));
  const single = start && composing().anchor.to_line <= lastOf(start, composing().anchor.side);
  if (single && start === row && isBlank()) closeComposer();
  else if (single && start !== row) commentOnRows(start, row, { type: false });
  else commentOnRows(row, row, { type: false, hint: "Tap another for a range" });
}

on("pointerdown", ROW, (row, event) => {
  pointer = event.pointerType;
  // In the side-by-side view, confine a text selection to the side on which it began.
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

// Returns the column within `element` of a selection boundary (`node`, `offset`). Characters that
// are omitted from a very long line are counted too.
function columnIn(element, node, offset) {
  const before = new Range();
  before.selectNodeContents(element);
  const where = before.comparePoint(node, offset);
  if (where < 0) return 0;
  if (where === 0) before.setEnd(node, offset);
  const cuts = all(".cut", before.cloneContents());
  return cuts.reduce((sum, cut) => sum + Number(cut.dataset.size), [...before.toString()].length);
}

// Returns the source lines and columns of text selected in rendered Markdown, or null if unknown.
function sourceOf(range, blocks) {
  const stretches = blocks
    .flatMap((block) => all("[data-at]", block))
    .filter((span) => range.intersectsNode(span) && span.textContent.trim())
    .map((span) => {
      const [line, column] = span.dataset.at.split(":").map(Number);
      const from = column + columnIn(span, range.startContainer, range.startOffset);
      const to = column + columnIn(span, range.endContainer, range.endOffset);
      return { line, from, to };
    })
    .filter(({ from, to }) => from < to);
  if (!stretches.length) return null;
  const [first, last] = [stretches[0], stretches.at(-1)];
  return { from_line: first.line, from_col: first.from, to_line: last.line, to_col: last.to };
}

function selectedText() {
  const selection = getSelection();
  if (selection.isCollapsed || !selection.rangeCount) return null;
  const range = selection.getRangeAt(0);
  const rowOf = (node) => (node.closest ? node : node.parentElement)?.closest(ROW);
  const [start, end] = [rowOf(range.startContainer), rowOf(range.endContainer)];
  if (!isNumbered(start) || !isNumbered(end) || fileOf(start) !== fileOf(end)) return null;
  return start.closest(".file") && { start, end, range: range.cloneRange() };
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
  const from_col = columnIn(start.querySelector("code"), range.startContainer, range.startOffset);
  const to_col = columnIn(end.querySelector("code"), range.endContainer, range.endOffset);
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
// The last text selection, kept because pressing "Comment on selection" may clear the real one.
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
