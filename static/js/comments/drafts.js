// A form with `data-draft="NAME"` keeps what is typed or ticked in it through live updates, reloads
// and failed sends. Each tab has its own drafts. Every send carries an idempotency key, so that the
// server stores a retry only once.
import { closeDisclosure, openDisclosure } from "../core/disclosure.js";
import { all, allIn, on } from "../core/dom.js";
import { kept, thisTab } from "../core/storage.js";
import { afterSwap } from "../core/swap.js";

const TYPED = "textarea, input:is([type=text], :not([type]))";
const TICKED = "input:is([type=radio], [type=checkbox])";
const restored = new WeakSet();
const onItsWay = new Set(); // The names of the drafts that are being sent right now.

// Returns a random key. crypto.randomUUID is avoided, as it is missing over plain HTTP.
export const newKey = () => crypto.getRandomValues(new Uint32Array(3)).join("-");

// Returns a form's saved draft: `texts` by field name, ticked boxes, and idempotency `keys`. It may
// also have the item it replies to (`card`), the `revision` being edited, the last attempt to send
// it (`sending`), and the lines that it is on (`place`).
export const draftNamed = (name) => thisTab.get("drafts")?.[name];
export const formNamed = (name) =>
  all("form[data-draft]").find((form) => form.dataset.draft === name);
export const isOnItsWay = (name) => onItsWay.has(name);

const isWritten = (draft) => Object.values(draft?.texts ?? {}).some((text) => text.trim());
export const writtenDrafts = () =>
  Object.entries(thisTab.get("drafts") ?? {}).filter(([, draft]) => isWritten(draft));

export function updateDraft(name, changes) {
  const drafts = thisTab.get("drafts") ?? {};
  thisTab.set("drafts", {
    ...drafts,
    [name]: changes ? { ...drafts[name], ...changes } : undefined,
  });
}

const tickOf = (field) => `${field.name}=${field.value}`;

function contentOf(form) {
  const ticked = all(TICKED, form).filter((field) => field.checked);
  return {
    texts: Object.fromEntries(all(TYPED, form).map((field) => [field.name, field.value])),
    ticks: ticked.map(tickOf),
    card: form.closest("[data-card]")?.dataset.id,
    revision: draftNamed(form.dataset.draft)?.revision ?? form.dataset.revision,
  };
}

function restore(form) {
  const name = form.dataset.draft;
  const { texts, ticks, revision } = draftNamed(name) ?? {};
  const fields = all(TYPED, form);
  for (const field of fields) {
    const text = texts?.[field.name] ?? (form.dataset.revision ? field.defaultValue : field.value);
    if (field.value !== text) field.value = text;
  }
  const differs = fields.some((field) => field.value !== field.defaultValue);
  if (revision && !differs && !isOnItsWay(name)) updateDraft(name, null);
  if (!texts || restored.has(form)) return;
  for (const field of all(TICKED, form)) field.checked = ticks.includes(tickOf(field));
  if (form.matches(".disclosure") && differs) openDisclosure(form);
}

// Returns the idempotency key for the form's values. The same values always get the same key.
function keyFor(form) {
  const what = JSON.stringify([form.getAttribute("hx-post"), ...new FormData(form)]);
  const keys = { [what]: newKey(), ...draftNamed(form.dataset.draft)?.keys };
  updateDraft(form.dataset.draft, { keys });
  return keys[what];
}

// Saves the form's draft as being sent, and returns a record of the attempt.
export function beginSending(form) {
  const name = form.dataset.draft;
  const key = keyFor(form);
  const content = contentOf(form);
  // Text typed during a send normally becomes the next message. In a quiz answer or a comment being
  // edited, it continues the sent text, so the draft keeps both.
  const isOneText = form.matches(".answer") || all(TYPED, form).some((each) => each.defaultValue);
  const { texts, revision } = content;
  const isRetry = draftNamed(name)?.sending?.key === key;
  const sending = { name, key, texts, revision, isOneText, isRetry };
  updateDraft(name, { sending, ...content });
  onItsWay.add(name);
  return sending;
}

// Records a failed send. If the server refused a first attempt, nothing was stored and the attempt
// is forgotten. Otherwise it is kept, so that the next update can ask whether it was stored.
export function failSending({ name, isRetry }, { isRefused }) {
  onItsWay.delete(name);
  if (isRefused && !isRetry && draftNamed(name)) updateDraft(name, { sending: null });
}

// Rebases a draft edit onto the comment's latest revision, so that the next Save does not conflict.
export function catchUpWithRevision({ name }) {
  if (draftNamed(name)) updateDraft(name, { revision: formNamed(name)?.dataset.revision });
}

// Returns the text typed into a form since it was submitted, by field name.
export function unsent({ name, texts, isOneText }) {
  const changed = Object.entries(draftNamed(name)?.texts ?? {}).map(([field, now]) => {
    const sent = texts[field] ?? "";
    const rest = now.startsWith(sent) ? now.slice(sent.length).trimStart() : now;
    return [field, rest && isOneText ? now : rest];
  });
  return Object.fromEntries(changed.filter(([, text]) => text));
}

// Removes the sent text from the draft and its form, and returns true if nothing is left.
function endSending(sending) {
  const texts = unsent(sending);
  const isEmpty = !Object.keys(texts).length;
  const { name } = sending;
  onItsWay.delete(name);
  updateDraft(name, isEmpty ? null : { texts, ticks: [], keys: {}, sending: null });
  catchUpWithRevision(sending);
  const form = formNamed(name);
  if (isEmpty) form?.reset();
  else if (form) for (const field of all(TYPED, form)) leave(field, texts[field.name] ?? "");
  return isEmpty;
}

// Clears and closes the form `source` after a successful send, and returns true. If more was typed
// meanwhile, keeps that text and returns false. `source` may be missing if it has left the page.
export function finishSending(source, sending) {
  const isEmpty = sending ? endSending(sending) : true;
  if (!sending && source.matches("form")) source.reset();
  const disclosure = source?.closest(".disclosure");
  if (isEmpty && disclosure?.isConnected) closeDisclosure(disclosure);
  source?.dispatchEvent(new CustomEvent("reviewtool:sent", { detail: { isEmpty } }));
  return isEmpty;
}

// Sets the field's value to `text`. If `text` is the end of the old value, the caret stays put.
function leave(field, text) {
  if (!field.value.endsWith(text)) field.value = text;
  else field.setRangeText("", 0, field.value.length - text.length, "preserve");
}

on("input", "form[data-draft]", (form, { target }) => {
  if (target.matches("[data-exclusive]")) {
    for (const other of all("[data-exclusive]", form)) other.checked &&= other === target;
  }
  form.querySelector("[data-problem]")?.replaceChildren();
  updateDraft(form.dataset.draft, contentOf(form));
});

afterSwap((element) => {
  for (const form of allIn("form[data-draft]", element)) {
    restore(form);
    restored.add(form);
  }
});

// On unload a tab copies its drafts to localStorage. It takes them back after a reload, and if it
// was closed instead, the next tab that opens with no drafts of its own adopts them.
const tab = thisTab.get("id") ?? newKey();
thisTab.set("id", tab);
const holdsWork = (draft) => draft?.ticks?.length || isWritten(draft);
const hasDrafts = () => Object.values(thisTab.get("drafts") ?? {}).some(holdsWork);
const leftByOthers = () => (kept.get("left drafts") ?? []).filter((each) => each.tab !== tab);

function offerDrafts(isLeaving) {
  // Set the idempotency keys now, so a draft sent by this tab and an adopting tab is stored once.
  for (const form of writtenDrafts().map(([name]) => formNamed(name))) if (form) keyFor(form);
  const left = leftByOthers();
  if (isLeaving && hasDrafts()) left.push({ tab, drafts: thisTab.get("drafts") });
  kept.set("left drafts", left.length ? left : null);
}

function takeBack() {
  const left = leftByOthers();
  if (!hasDrafts() && left.length) thisTab.set("drafts", left.pop().drafts);
  kept.set("left drafts", left.length ? left : null);
}

addEventListener("pagehide", () => offerDrafts(true));
// A phone can kill a hidden tab without firing `pagehide`, so copy the drafts when it is hidden.
if (matchMedia("(pointer: coarse)").matches) {
  document.addEventListener("visibilitychange", () => offerDrafts(document.hidden));
}
addEventListener("pageshow", (event) => event.persisted && takeBack());
takeBack();
