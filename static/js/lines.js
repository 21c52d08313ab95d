// Finding and marking rows, also after an edit has renumbered them. A block of a rendered document
// is a row that may stand for several lines.
import { all, isShown } from "./dom.js";

export const ROW = ".part > .row, .pair > .row, [data-block]";
export const isBlock = (row) => Boolean(row?.dataset.block);
export const sideOf = (row) => (row.dataset.new ? "new" : "old");
export const numberOf = (row, side = sideOf(row)) => Number(row.dataset[side]);
// With the blank lines under a block, and without them.
const endOf = (row, side) => Number(row.dataset[`${side}End`] ?? row.dataset[side]);
export const lastOf = (row, side = sideOf(row)) =>
  isBlock(row) && side === sideOf(row) ? Number(row.dataset.to) : endOf(row, side);
export const textsOf = (row) =>
  row.dataset.source?.split("\n") ?? [row.querySelector("code").textContent];
export const textOf = (row) => textsOf(row)[0];
const rowsOf = (file, side) => all(`:is(.row, [data-block])[data-${side}]`, file);
export const shownRows = (within) => all(ROW, within).filter(isShown);

export const rowsIn = (file, side, from, to) =>
  rowsOf(file, side).filter((row) => endOf(row, side) >= from && numberOf(row, side) <= to);

export const rowAt = (file, side, line) =>
  file?.querySelector(`.row[data-${side}="${line}"]`) ??
  (file?.querySelector(".document") && rowsIn(file, side, line, line)[0]);

// A block holds the text of its own side alone.
const linesOf = (file, side) =>
  rowsOf(file, side)
    .filter((row) => !isBlock(row) || sideOf(row) === side)
    .flatMap((row) => textsOf(row).map((text, n) => ({ text, line: numberOf(row, side) + n })));

export const textsIn = (file, side, from, to) =>
  linesOf(file, side)
    .filter(({ line }) => line >= from && line <= to)
    .map(({ text }) => text);

export function highlight(rows) {
  for (const row of all("[data-ui-picked]")) delete row.dataset.uiPicked;
  for (const row of rows) row.dataset.uiPicked = "";
}

// The first and last of the lines that now hold `texts` in order, nearest to where they began.
export function findLines(file, side, line, texts) {
  const lines = linesOf(file, side);
  const distance = (index) => Math.abs(lines[index].line - line);
  const holds = (start) => texts.every((text, n) => lines[start + n]?.text === text);
  const [start] = [...lines.keys()].filter(holds).sort((a, b) => distance(a) - distance(b));
  return start === undefined ? null : [lines[start].line, lines[start + texts.length - 1].line];
}

export function findRows(file, side, line, texts) {
  const lines = findLines(file, side, line, texts);
  return lines && rowsIn(file, side, ...lines);
}
