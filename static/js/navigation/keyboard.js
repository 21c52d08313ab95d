// Keyboard shortcuts. templates/sheets/shortcuts.html lists them for the reviewer.

import { closeComposer, composing, isBlank } from "../comments/composer.js";
import { commentOnRows, commentOnSelection, rangeBetween } from "../comments/picking.js";
import { copy } from "../core/clipboard.js";
import { closeDisclosure } from "../core/disclosure.js";
import { all, byId, clearArea, desktop, focus, isShown, topOf } from "../core/dom.js";
import { highlight, numberOf, ROW, shownRows, sideOf } from "../core/lines.js";
import { fileAt } from "../core/place.js";
import { url } from "../core/server.js";
import { openSheet, peekedFile } from "../core/sheet.js";
import { togglePreference } from "../diff/preferences.js";
import { lookUpSelection } from "../peek/names.js";
import { jump, permalink } from "./jump.js";
import { next } from "./next.js";

let rangeStart = null;

// Returns the focused element's closest match for `selector`, or null if that is off screen.
function focused(selector) {
  const element = document.activeElement.closest(selector);
  const { top, bottom } = element?.getBoundingClientRect() ?? {};
  return bottom > 0 && top < innerHeight ? element : null;
}

const currentFile = () => focused(".file") ?? fileAt(clearArea().top);

function firstRowInView() {
  const top = peekedFile() ? byId("sheet-title").getBoundingClientRect().bottom : clearArea().top;
  return shownRows(peekedFile() ?? byId("files")).find((row) => topOf(row) >= top - 1);
}

const currentRow = () => focused(ROW) ?? firstRowInView();

function moveLine(step, extend) {
  const from = focused(`${ROW}, .card`);
  const stops = all(extend ? ROW : `${ROW}, [data-card]`, peekedFile() ?? byId("main")).filter(
    isShown,
  );
  const to = from && stops.includes(from) ? stops[stops.indexOf(from) + step] : firstRowInView();
  if (!to) return;
  const sameFile = from?.matches(ROW) && from.closest(".file") === to.closest(".file");
  if (extend && from && !sameFile) return;
  rangeStart = extend && sameFile ? (rangeStart?.isConnected ? rangeStart : from) : null;
  if (!composing()) highlight(rangeStart ? rangeBetween(rangeStart, to).rows : []);
  focus(to);
  to.scrollIntoView({ block: "nearest" });
}

function moveFile(step) {
  const files = all(".file");
  const file = files[files.indexOf(currentFile()) + step];
  if (file) jump({ file: file.id });
}

function comment() {
  const row = currentRow();
  if (!commentOnSelection() && row) commentOnRows(rangeStart?.isConnected ? rangeStart : row, row);
  rangeStart = null;
}

function lookUp() {
  const row = currentRow();
  if (lookUpSelection() || !row) return;
  commentOnRows(row, row);
  document.querySelector("#composer .names button")?.focus();
}

function copyLink() {
  const row = currentRow();
  if (row) copy(permalink(row.closest(".file"), sideOf(row), numberOf(row)));
}

function pick(number) {
  const option = focused("[data-card]")?.querySelectorAll(".options input")[number - 1];
  option?.focus();
  option?.click();
}

const enter = (card) => all("textarea, input, button", card).find(isShown)?.focus();

function backOut() {
  const disclosure = document.activeElement.closest(".disclosure");
  if (disclosure) closeDisclosure(disclosure);
  else if (composing() && isBlank()) closeComposer();
  else if (document.activeElement.matches("textarea"))
    focus(document.activeElement.closest(".card"));
  else if (!composing()) highlight([]);
  rangeStart = null;
}

const SHORTCUTS = {
  n: () => next(1),
  p: () => next(-1),
  "]": () => moveFile(1),
  "[": () => moveFile(-1),
  j: () => moveLine(1),
  k: () => moveLine(-1),
  J: () => moveLine(1, true),
  K: () => moveLine(-1, true),
  c: comment,
  d: lookUp,
  y: copyLink,
  r: () => byId(`${focused("[data-card]")?.id}-reply-toggle`)?.click(),
  v: () => currentFile()?.querySelector(".viewed")?.click(),
  x: () => currentFile()?.querySelector("[data-fold-file]")?.click(),
  q: () => byId("quiz-me").click(),
  o: () => openSheet(url("overview")),
  a: () => openSheet(url("comments")),
  f: () =>
    desktop.matches ? document.querySelector("[data-filter]")?.focus() : openSheet(url("files")),
  "/": () => openSheet(url("search")),
  s: () => togglePreference("split"),
  w: () => togglePreference("nospace"),
  m: () => openSheet(url("menu")),
  F: () => byId("finish").click(),
  "?": () => openSheet(url("shortcuts")),
};

const IN_A_PEEK = ["j", "k", "J", "K", "c", "d"];
const KEYS_AT = { BracketLeft: "[", BracketRight: "]", Slash: "/" };

// Returns the shortcut key for a key event. On a non-Latin layout, such as Russian, that is the key
// in the same position on a US keyboard.
function shortcutOf({ key, code, shiftKey, altKey }) {
  if (altKey || !/^[^ -~]$/u.test(key)) return key;
  const [, letter] = code.match(/^(?:Key|Digit)(.)$/) ?? [];
  if (!letter) return shiftKey && code === "Slash" ? "?" : KEYS_AT[code];
  return shiftKey ? letter : letter.toLowerCase();
}

// True if an input method (IME) is using the key, such as Enter to confirm a Japanese word. Safari
// has already cleared `isComposing` for that Enter, but still gives it the key code 229.
const isForInputMethod = (event) => event.isComposing || event.keyCode === 229;
addEventListener("keydown", (event) => isForInputMethod(event) && event.stopPropagation(), true);

document.addEventListener("keydown", (event) => {
  const { key, target } = event;
  if (event.defaultPrevented) return;
  // AltGr is reported as Ctrl+Alt, and some layouts need it to type [ and ].
  const modified = event.metaKey || (event.ctrlKey && !event.altKey);
  const name = shortcutOf(event);
  let action = null;
  if (key === "Enter" && target.form && (modified || target.type === "radio")) {
    // If the form has several submit buttons, such as the verdicts, only focus the first.
    const choice = target.form.querySelector("button[name]");
    action = () => (choice ? choice.focus() : target.form.requestSubmit());
  } else if (byId("sheet").open && !(peekedFile() && IN_A_PEEK.includes(name))) return;
  else if (key === "Enter" && target.matches("[data-card]")) action = () => enter(target);
  else if (key === "Escape") action = backOut;
  else if (modified || target.matches("textarea, input:not([type=radio], [type=checkbox])")) return;
  else action = /^[1-8]$/.test(name) ? () => pick(Number(name)) : SHORTCUTS[name];
  if (!action) return;
  event.preventDefault();
  action();
});
