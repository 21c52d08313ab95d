// Commenting in a peeked file. It has a form of its own, since the page's may hold a draft.
import { all, byId, focus, on, topOf } from "./dom.js";
import { draftNamed, updateDraft } from "./drafts.js";
import { findRows, numberOf, rowAt, rowsIn, textOf } from "./lines.js";
import { lookUpSelection, offerNames } from "./names.js";
import { peekedFile } from "./peeked-file.js";
import { afterSwap } from "./swap.js";

const ROW = "#peek-file .row";
const sheet = byId("sheet");
let pointer = "mouse";

const form = () => byId("peek-composer");
const isBlank = () => !form().elements.body.value.trim();
// { from, to, version, texts }. It is kept with the draft, and so outlives a step and a reload.
const picked = () => draftNamed(form().dataset.draft)?.pick;

// Where the picked lines are now, though the agent may have edited the file.
function pickedRows() {
  const [file, { from, to, version, texts }] = [peekedFile(), picked()];
  if (version === file.dataset.version) return rowsIn(file, "new", from, to);
  return findRows(file, "new", from, texts) ?? [];
}

function show() {
  const rows = picked() ? pickedRows() : [];
  for (const row of all(ROW)) row.toggleAttribute("data-ui-chosen", rows.includes(row));
  form().hidden = !picked();
  if (!picked()) return;
  const { from, to, version, texts } = picked();
  const { elements } = form();
  const file = peekedFile().dataset.peek;
  elements.anchor.value = JSON.stringify({ kind: "line", file, from_line: from, to_line: to });
  elements.version.value = version;
  elements.lines.value = texts.join("\n");
  const now = rows.length === texts.length ? numberOf(rows[0]) : from;
  const lines = from === to ? `line ${now}` : `lines ${now}–${now + to - from}`;
  form().querySelector("[data-place]").textContent = `on ${lines}`;
  const hint = from === to && pointer !== "mouse" ? "Tap another line for a range" : "";
  form().querySelector("[data-hint]").textContent = hint;
  if (rows.length) offerNames(form(), rows);
}

function pick(start, end) {
  const file = peekedFile();
  const rows = rowsIn(file, "new", Math.min(start, end), Math.max(start, end));
  if (!rows.length) return;
  const [from, to] = [numberOf(rows[0]), numberOf(rows.at(-1))];
  const texts = rows.map(textOf);
  updateDraft(form().dataset.draft, { pick: { from, to, version: file.dataset.version, texts } });
  show();
  const row = rowAt(file, "new", end);
  row?.scrollIntoView({ block: "nearest" });
  if (row) sheet.scrollTop += Math.max(row.getBoundingClientRect().bottom + 8 - topOf(form()), 0);
}

function close() {
  const hadFocus = form().contains(document.activeElement);
  updateDraft(form().dataset.draft, null);
  form().reset();
  form().querySelector("[data-problem]").textContent = "";
  show();
  if (hadFocus) focus(byId("sheet-title"));
}

on("pointerdown", ROW, (_, event) => {
  pointer = event.pointerType;
});

on("click", ROW, (row, event) => {
  const isTap = pointer !== "mouse";
  if (!(isTap ? getSelection().isCollapsed : event.target.matches("i"))) return;
  const [line, rows] = [numberOf(row), picked() ? pickedRows() : []];
  const extend = isTap ? rows.length === 1 : event.shiftKey && rows.length;
  if (isTap && extend && rows[0] === row && isBlank()) return close();
  pick(extend ? numberOf(rows[0]) : line, line);
  if (!isTap) focus(form().elements.body);
});

on("click", "#peek-composer [data-cancel]", close);
sheet.addEventListener(
  "reviewtool:sent",
  ({ target }) => target === form() && isBlank() && close(),
  true,
);
sheet.addEventListener("reviewtool:arrived", ({ detail: isReturn }) => {
  if (peekedFile() && !isReturn && isBlank()) close();
});
afterSwap((element) => element === peekedFile() && show());

// Moves the pick, or begins one at the line that was linked to, or else at the first in view.
function move(step, extend = false) {
  const rows = picked() ? pickedRows() : [];
  if (rows.length && !step) return;
  const inView = all(ROW).filter((row) => topOf(row) > topOf(byId("sheet-title")) + 40);
  const isLinked = (row) => "uiLinked" in row.dataset && topOf(row) < innerHeight;
  const from = (step > 0 ? rows.at(-1) : rows[0]) ?? inView.find(isLinked) ?? inView[0];
  if (!from) return;
  const line = numberOf(from) + (rows.length ? step : 0);
  pick(extend && rows.length ? numberOf(step > 0 ? rows[0] : rows.at(-1)) : line, line);
}

function goTo(selector) {
  move(0);
  form().querySelector(selector)?.focus({ preventScroll: true });
}

const KEYS = {
  j: () => move(1),
  k: () => move(-1),
  J: () => move(1, true),
  K: () => move(-1, true),
  c: () => goTo("textarea"),
  d: () => lookUpSelection() || goTo(".names button"),
};

sheet.addEventListener(
  "keydown",
  (event) => {
    const { key, target, ctrlKey, metaKey, isComposing } = event;
    if (!peekedFile() || ctrlKey || metaKey || isComposing) return;
    if (key === "Escape" && picked() && isBlank()) close();
    else if (Object.hasOwn(KEYS, key) && !target.matches("textarea")) KEYS[key]();
    else return;
    event.preventDefault();
  },
  true,
);
