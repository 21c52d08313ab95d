// Finds diff rows by line number, or by their text after an edit has renumbered them. In rendered
// Markdown a row is a block, such as a paragraph, which may span several source lines.
import { all, isShown, markOnly } from "./dom.js";

export const ROW = ".part > .row, .pair > .row, [data-peek-part] > .row, [data-block]";
export const fileOf = (element) => element.closest(".file, [data-peek]");
export const pathOf = (file) => file.dataset.file ?? file.dataset.peek;
export const isBlock = (row) => Boolean(row?.dataset.block);
export const sideOf = (row) => (row.dataset.new ? "new" : "old");
export const numberOf = (row, side = sideOf(row)) => Number(row.dataset[side]);
// Returns the last source line of a row, including any blank lines after a Markdown block.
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

// Returns { text, line } for each loaded line on the "old" or "new" side of a file's diff.
const linesOf = (file, side) =>
  rowsOf(file, side)
    .filter((row) => !isBlock(row) || sideOf(row) === side)
    .flatMap((row) => textsOf(row).map((text, n) => ({ text, line: numberOf(row, side) + n })));

export const textsIn = (file, side, from, to) =>
  linesOf(file, side)
    .filter(({ line }) => line >= from && line <= to)
    .map(({ text }) => text);

export const highlight = (rows) => markOnly("data-ui-picked", rows);

// Returns the first and last line numbers of the consecutive lines that equal `texts`, or null. Of
// several matches, the nearest to `line` wins.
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
