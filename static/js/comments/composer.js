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

// What the comment is about: { file, version, anchor, texts }, where `file` is an element's id and
// `texts` are the picked lines. After a send, `tried` holds the anchor and version that were sent,
// so that a retry is the same request even if the lines have moved.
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
  // The lines' text is sent too, so that a restarted server can find them in a file that has
  // changed.
  form.elements.lines.value = subject.texts.join("\n").slice(0, MOST_QUOTED);
  form.querySelector("[data-place]").textContent = subject.label ?? describe(subject.anchor);
  form.querySelector("[data-copy-link]").hidden = !citesLines(anchor) || peekedFile();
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

// Opens the composer. With `type`, its text box gets the focus. `seen` overrides fields of
// `subject`, for a pin on a previewed page.
export function compose(file, anchor, { type = true, hint = "", quote = "", seen } = {}) {
  const { body } = form.elements;
  // If the box holds only the quotation of the previous place, that is replaced.
  if (isBlank() || body.value === quotation) body.value = quote;
  quotation = quote;
  placeAt(file, anchor, hint, seen);
  if (type) focus(body);
  form.scrollIntoView({ block: "nearest" });
}

// Adds text that was rescued from a form which has disappeared, and shows `why` under it.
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

// A file opened in the dialog has its own draft, so picking a line there does not move a comment
// that is being written in the diff. This loads the draft that belongs to what is on screen.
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

// If the file has been edited, this moves the anchor to where the picked lines are now.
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

// An empty copy of the composer is put in the incoming HTML, so that the morph keeps the real one,
// and with it the focus and the on-screen keyboard.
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

// Runs `change`, which may remove the composer's file or bring it back. Without its file the
// composer moves to the top of the review. If it was on screen, the page scrolls to keep it there.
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
// After a send the composer closes, unless more was typed or other lines were picked meanwhile.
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
on("click", "[data-compose]", (button) => {
  const file = byId(button.dataset.compose);
  closeSheet();
  if (file) foldFile(file, false);
  compose(file, { kind: "file" });
});
