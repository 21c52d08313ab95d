// The composer is the form for a new comment. It sits under the picked lines, and follows them when
// the agent edits the file.

import { copy } from "../core/clipboard.js";
import { all, byId, clearArea, focus, make, on, topOf } from "../core/dom.js";
import { findLines, highlight, pathOf, rowAt, rowsIn, textsIn } from "../core/lines.js";
import { keepPlace } from "../core/place.js";
import { post, url } from "../core/server.js";
import { closeSheet, peekedFile } from "../core/sheet.js";
import { afterSwap, beforeSwap, decorate } from "../core/swap.js";
import { foldFile } from "../diff/folding.js";
import { permalink, reveal } from "../navigation/jump.js";
import { draftNamed, updateDraft } from "./drafts.js";

const MOST_QUOTED = 50_000;
const form = byId("composer-template").content.firstElementChild.cloneNode(true);
const holder = make("div", { className: "composing", id: "composing" }, form);
holder.setAttribute("hx-morph-skip", "");

// What the new comment is on: { file, version, anchor, texts }, where `file` is an HTML id and
// `texts` are the selected lines. After a send, `tried` holds the anchor and version that were
// sent, so that a retry is the same request even if the lines have moved.
let subject = null;
let quotation = "";

export const composing = () => subject;
export const isBlank = () => !form.elements.body.value.trim();
const citesLines = (anchor) => Boolean(anchor.from_line);
const citedRows = (file, anchor) =>
  citesLines(anchor) ? rowsIn(file, anchor.side, anchor.from_line, anchor.to_line) : [];

function describe({ kind, file, side, from_line: from, to_line: to }) {
  if (kind === "file") return file ? "on this file" : "on the whole change";
  if (kind === "area") return "on the marked area";
  const numbers = from === to ? `line ${from}` : `lines ${from}–${to}`;
  const lines = side === "old" ? `old ${numbers}` : numbers;
  return kind === "text" ? `on the selected text, ${lines}` : `on ${lines}`;
}

function show() {
  const { anchor, version } = subject.tried ?? subject;
  form.elements.anchor.value = JSON.stringify(anchor);
  form.elements.version.value = version ?? "";
  // Send the selected lines' text too, so that the server can find them if the file has changed.
  form.elements.lines.value = subject.texts.join("\n").slice(0, MOST_QUOTED);
  form.querySelector("[data-place]").textContent = subject.label ?? describe(subject.anchor);
  updateDraft(form.dataset.draft, { place: subject });
}

function mark() {
  const file = byId(subject?.file);
  highlight(
    file && file.dataset.version === subject.version ? citedRows(file, subject.anchor) : [],
  );
  document.dispatchEvent(new Event("reviewtool:composer"));
}

function insert(element, within) {
  const { kind, side, to_line } = subject.anchor;
  const row = to_line && within.dataset.version === subject.version && rowAt(within, side, to_line);
  const image = kind === "area" && within.querySelector(`.image[data-side="${side}"] .frame`);
  const above = image || (row && (row.closest(".pair") ?? row));
  if (above) above.after(element);
  else (within.querySelector("[data-head]") ?? within).append(element);
}

function placeAt(file, anchor, hint = "", seen = {}) {
  const rows = citedRows(file, anchor);
  subject = {
    file: file?.id,
    version: file?.dataset.version,
    anchor: { ...anchor, file: file ? pathOf(file) : null },
    texts: rows.length ? textsIn(file, anchor.side, anchor.from_line, anchor.to_line) : [],
    ...seen,
  };
  if (anchor.kind === "area")
    post(url("mark-image", { file: file.id, side: anchor.side }), {}, { quiet: true });
  form.querySelector("[data-hint]").textContent = hint;
  keepPlace(open, rows.at(-1));
}

// Opens the new-comment form at `anchor` in `file`. `type` focuses its text box and `quote`
// prefills it. `seen` overrides fields of `subject`, for a comment on a previewed page's element.
export function compose(file, anchor, { type = true, hint = "", quote = "", seen } = {}) {
  const { body } = form.elements;
  // Prefill the box with the new quotation, unless the reviewer has typed something of their own.
  if (isBlank() || body.value === quotation) body.value = quote;
  quotation = quote;
  placeAt(file, anchor, hint, seen);
  if (type) focus(body);
  form.scrollIntoView({ block: "nearest" });
}

// Moves `text` from a form that has vanished into the new-comment form, and shows `why` under it.
export function continueInComposer(text, why, { file, anchor, type }) {
  const { body } = form.elements;
  if (peekedFile()) closeSheet();
  switchDraft();
  if (!subject || isBlank()) placeAt(file, anchor);
  body.value = isBlank() ? text : `${body.value}\n\n${text}`;
  body.dispatchEvent(new Event("input", { bubbles: true }));
  form.querySelector("[data-problem]").textContent = why;
  if (!type) return;
  focus(body);
  form.scrollIntoView({ block: "nearest" });
}

function open() {
  insert(holder, byId(subject.file) ?? byId("head"));
  show();
  decorate(holder);
}

function reopen() {
  if (byId(subject.file)) follow(byId(subject.file));
  open();
}

function putAway() {
  subject = null;
  form.reset();
  for (const each of all("[data-problem], [data-hint]", form)) each.replaceChildren();
  keepPlace(() => holder.remove());
  mark();
}

// Loads the right unsent text into the comment form. The diff has one draft, and each file opened
// in the file viewer dialog has its own, so that they do not overwrite each other.
function switchDraft() {
  const name = peekedFile() ? `peek ${pathOf(peekedFile())}` : "composer";
  if (form.dataset.draft === name) return;
  form.dataset.draft = name;
  putAway();
  subject = draftNamed(name)?.place ?? null;
  if (subject) keepPlace(reopen);
}

export function closeComposer() {
  const { file, anchor } = subject;
  const hadFocus = holder.contains(document.activeElement);
  updateDraft(form.dataset.draft, null);
  putAway();
  if (hadFocus) focus(rowAt(byId(file), anchor.side, anchor.to_line) ?? byId(file) ?? byId("main"));
}

// If `file` was edited, moves the unsent comment to wherever its selected lines are now.
function follow(file) {
  const { anchor, texts } = subject;
  if (file.dataset.version === subject.version) return;
  const lines = texts.length ? findLines(file, anchor.side, anchor.from_line, texts) : null;
  if (!lines) return;
  const [from_line, to_line] = lines;
  subject = {
    ...subject,
    version: file.dataset.version,
    anchor: { ...anchor, from_line, to_line },
  };
  show();
}

export async function resumeComposer() {
  const { place: saved, texts } = draftNamed("composer") ?? {};
  if (!saved || !texts?.body) return updateDraft("composer", null);
  await reveal({ file: saved.file, side: saved.anchor.side, line: saved.anchor.to_line });
  subject = saved;
  reopen();
}

// Put a stub of the open comment form in the incoming HTML, so that the DOM update keeps the real
// form, and with it the focus and the on-screen keyboard.
beforeSwap((replacement, old) => {
  if (!old.contains(holder)) return;
  if (replacement.querySelector(`#${holder.closest(".part")?.id}[data-keep]`)) return;
  if (replacement.id === subject.file) follow(replacement);
  insert(holder.cloneNode(), replacement);
});

byId("sheet").addEventListener("close", switchDraft);
afterSwap(() => {
  switchDraft();
  if (subject && !holder.isConnected) insert(holder, byId(subject.file) ?? byId("head"));
  if (subject) mark();
});

// Runs `change`, which may add or remove files, and keeps the open comment form on screen. If the
// form's file is removed, the form moves to the top of the review until the file returns.
export function keepComposer(change) {
  const { top, bottom } = holder.getBoundingClientRect();
  const focused = holder.contains(document.activeElement) && document.activeElement;
  change();
  const file = byId(subject?.file);
  if (!subject?.file || (file ?? byId("head")).contains(holder)) return;
  if (file?.matches("[data-lazy]") && holder.isConnected) return;
  keepPlace(() => insert(holder, file ?? byId("head")));
  const hint = file ? "" : `${subject.anchor.file} has left the change`;
  form.querySelector("[data-hint]").textContent = hint;
  if (bottom > clearArea().top && top < clearArea().bottom) scrollBy(0, topOf(holder) - top);
  if (focused) focus(focused);
}

form.addEventListener("reviewtool:sending", () => {
  subject.tried ??= { anchor: subject.anchor, version: subject.version };
  show();
});
// After a send, close the comment form unless more was typed or other lines were selected.
form.addEventListener("reviewtool:sent", ({ detail: { isEmpty } }) => {
  if (!subject) return;
  if (isEmpty && subject.tried) return closeComposer();
  delete subject.tried;
  show();
});
on("click", "#composer [data-cancel]", closeComposer);
on("click", "[data-copy-link]", ({ dataset: { copyLink: id } }) => {
  const { side, from_line } = subject?.file === id ? subject.anchor : {};
  closeSheet();
  copy(permalink(byId(id), side, from_line));
});
on("click", "[data-compose]", (button) => {
  const file = byId(button.dataset.compose);
  closeSheet();
  if (file) foldFile(file, false);
  compose(file, { kind: "file" });
});
