// Finding and marking rows, also after an edit has renumbered them.
import { all, isShown } from "./dom.js";

export const ROW = ".part > .row, .pair > .row";
export const sideOf = (row) => (row.dataset.new ? "new" : "old");
export const numberOf = (row, side = sideOf(row)) => Number(row.dataset[side]);
export const textOf = (row) => row.querySelector("code").textContent;
const rowsOf = (file, side) => all(`.row[data-${side}]`, file);
export const rowAt = (file, side, line) => file?.querySelector(`.row[data-${side}="${line}"]`);
export const shownRows = (within) => all(ROW, within).filter(isShown);

export function rowsIn(file, side, from, to) {
  return rowsOf(file, side).filter(
    (row) => numberOf(row, side) >= from && numberOf(row, side) <= to,
  );
}

export function highlight(rows) {
  for (const row of all("[data-ui-picked]")) delete row.dataset.uiPicked;
  for (const row of rows) row.dataset.uiPicked = "";
}

// The rows that now hold `texts` in order, nearest to where they began.
export function findRows(file, side, line, texts) {
  const rows = rowsOf(file, side);
  const distance = (index) => Math.abs(numberOf(rows[index], side) - line);
  const holds = (start) =>
    texts.every((text, n) => rows[start + n] && textOf(rows[start + n]) === text);
  const [start] = [...rows.keys()].filter(holds).sort((a, b) => distance(a) - distance(b));
  return start === undefined ? null : rows.slice(start, start + texts.length);
}
