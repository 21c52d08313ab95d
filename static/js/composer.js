// The one form for a new comment. It sits under what it is about, and follows that through edits.

import { post } from "./actions.js";
import { copy } from "./clipboard.js";
import { byId, clearArea, focus, make, on, topOf } from "./dom.js";
import { draftNamed, updateDraft } from "./drafts.js";
import { permalink, reveal } from "./jump.js";
import { findLines, highlight, rowAt, rowsIn, textsIn } from "./lines.js";
import { keepPlace } from "./place.js";
import { url } from "./server.js";
import { closeSheet } from "./sheet.js";
import { afterSwap, beforeSwap, decorate } from "./swap.js";

const MOST_QUOTED = 50_000;
const form = byId("composer-template").content.firstElementChild.cloneNode(true);
const holder = make("div", { className: "composing", id: "composing" }, form);
holder.setAttribute("hx-morph-skip", "");

// { file, version, anchor, texts }: the file's element and version, and the lines as they read.
// `tried` is the anchor and version of a send, which a retry repeats though the lines have moved.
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
  const lines = `${side === "old" ? "old " : ""}${from === to ? `line ${from}` : `lines ${from}–${to}`}`;
  return kind === "text" ? `on the selected text, ${lines}` : `on ${lines}`;
}

function show() {
  const { anchor, version } = subject.tried ?? subject;
  form.elements.anchor.value = JSON.stringify(anchor);
  form.elements.version.value = version ?? "";
  // By these a server that never saw this version of the file can find the place.
  form.elements.lines.value = subject.texts.join("\n").slice(0, MOST_QUOTED);
  form.querySelector("[data-place]").textContent = describe(subject.anchor);
  form.querySelector("[data-copy-link]").hidden = !citesLines(anchor);
  updateDraft("composer", { place: subject });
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

function placeAt(file, anchor, hint = "") {
  const rows = citedRows(file, anchor);
  subject = {
    file: file?.id,
    version: file?.dataset.version,
    anchor: { ...anchor, file: file?.dataset.file ?? null },
    texts: rows.length ? textsIn(file, anchor.side, anchor.from_line, anchor.to_line) : [],
  };
  if (anchor.kind === "area")
    post(url("mark-image", { file: file.id, side: anchor.side }), {}, { quiet: true });
  form.querySelector("[data-hint]").textContent = hint;
  keepPlace(open, rows.at(-1));
}

export function compose(file, anchor, { type = true, hint = "", quote = "" } = {}) {
  const { body } = form.elements;
  // A quotation that nothing was added to belongs to the last place, and not to this one.
  if (isBlank() || body.value === quotation) body.value = quote;
  quotation = quote;
  placeAt(file, anchor, hint);
  if (type) focus(body);
  form.scrollIntoView({ block: "nearest" });
}

// Takes in text whose own form has gone, after any that it holds already.
export function continueInComposer(text, why, { file, anchor, type }) {
  const { body } = form.elements;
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

export function closeComposer() {
  const { file, anchor } = subject;
  const hadFocus = holder.contains(document.activeElement);
  subject = null;
  updateDraft("composer", null);
  form.reset();
  form.querySelector("[data-problem]").textContent = "";
  keepPlace(() => holder.remove());
  mark();
  if (hadFocus) focus(rowAt(byId(file), anchor.side, anchor.to_line) ?? byId(file) ?? byId("main"));
}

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
  if (!saved || !texts?.body) return;
  await reveal({ file: saved.file, side: saved.anchor.side, line: saved.anchor.to_line });
  subject = saved;
  if (byId(saved.file)) follow(byId(saved.file));
  open();
}

// A stand-in in the new HTML makes the morph keep the form, with its focus and its keyboard.
beforeSwap((replacement, old) => {
  if (!old.contains(holder)) return;
  if (replacement.querySelector(`#${holder.closest(".part")?.id}[data-keep]`)) return;
  if (replacement.id === subject.file) follow(replacement);
  insert(holder.cloneNode(), replacement);
});

afterSwap(() => {
  if (subject && !holder.isConnected) insert(holder, byId(subject.file) ?? byId("head"));
  if (subject) mark();
});

// Runs a change that may take the composer's file away, or bring it back. The composer goes to the
// head of the review meanwhile, and the page goes with it if it was in view.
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
// It stays open for the next comment, if that was begun or its place picked meanwhile.
form.addEventListener("reviewtool:sent", ({ detail: { isEmpty } }) => {
  if (!subject) return;
  if (isEmpty && subject.tried) return closeComposer();
  delete subject.tried;
  show();
});
on("click", "#composer [data-cancel]", closeComposer);
on("click", "#composer [data-copy-link]", () =>
  copy(permalink(byId(subject.file), subject.anchor.side, subject.anchor.from_line)),
);
on("click", "[data-compose]", async (button) => {
  const file = byId(button.dataset.compose);
  closeSheet();
  if (file?.querySelector("[data-fold-file][aria-expanded=false]"))
    file.querySelector("[data-fold-file]").click();
  compose(file, { kind: "file" });
});
