// Shortcuts. templates/sheets/shortcuts.html lists them.

import { copy } from "./clipboard.js";
import { closeComposer, composing, isBlank } from "./composer.js";
import { closeDisclosure } from "./disclosure.js";
import { all, byId, clearArea, desktop, focus, isShown, topOf } from "./dom.js";
import { jump, permalink } from "./jump.js";
import { highlight, numberOf, ROW, shownRows, sideOf } from "./lines.js";
import { lookUpSelection } from "./names.js";
import { next } from "./next.js";
import { commentOnRows, commentOnSelection, rangeBetween } from "./picking.js";
import { fileAt } from "./place.js";
import { togglePreference } from "./preferences.js";
import { url } from "./server.js";
import { openSheet } from "./sheet.js";

let rangeStart = null;

// Focus counts only while it is on the screen: after scrolling away, keys act on what is in view.
function focused(selector) {
  const element = document.activeElement.closest(selector);
  const { top, bottom } = element?.getBoundingClientRect() ?? {};
  return bottom > 0 && top < innerHeight ? element : null;
}

const currentFile = () => focused(".file") ?? fileAt(clearArea().top);
const firstRowInView = () =>
  shownRows(byId("files")).find((row) => topOf(row) >= clearArea().top - 1);
const currentRow = () => focused(ROW) ?? firstRowInView();

function moveLine(step, extend) {
  const from = focused(`${ROW}, .card`);
  const stops = all(extend ? ROW : `${ROW}, [data-card]`, byId("main")).filter(isShown);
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

const KEYS_AT = { BracketLeft: "[", BracketRight: "]", Slash: "/" };

// A key that types no Latin letter stands for the one that a US keyboard has in its place.
function shortcutOf({ key, code, shiftKey, altKey }) {
  if (altKey || !/^[^ -~]$/u.test(key)) return key;
  const [, letter] = code.match(/^(?:Key|Digit)(.)$/) ?? [];
  if (!letter) return shiftKey && code === "Slash" ? "?" : KEYS_AT[code];
  return shiftKey ? letter : letter.toLowerCase();
}

document.addEventListener("keydown", (event) => {
  const { key, target } = event;
  if (event.isComposing || event.defaultPrevented) return;
  const modified = event.metaKey || (event.ctrlKey && !event.altKey); // AltGr types [ and ]
  let action = null;
  if (key === "Enter" && target.form && (modified || target.type === "radio")) {
    // A form with a choice of buttons, such as the verdict, is not sent on a guess.
    const choice = target.form.querySelector("button[name]");
    action = () => (choice ? choice.focus() : target.form.requestSubmit());
  } else if (byId("sheet").open) return;
  else if (key === "Enter" && target.matches("[data-card]")) action = () => enter(target);
  else if (key === "Escape") action = backOut;
  else if (modified || target.matches("textarea, input:not([type=radio], [type=checkbox])")) return;
  else {
    const name = shortcutOf(event);
    action = /^[1-8]$/.test(name) ? () => pick(Number(name)) : SHORTCUTS[name];
  }
  if (!action) return;
  event.preventDefault();
  action();
});
