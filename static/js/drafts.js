// A form with `data-draft="NAME"` keeps what is typed or ticked in it through swaps, reloads and
// failed sends, and each sending of it carries a key. Drafts belong to their tab.
import { openDisclosure } from "./disclosure.js";
import { all, allIn, on } from "./dom.js";
import { kept, thisTab } from "./storage.js";
import { afterSwap } from "./swap.js";

const TYPED = "textarea, input:is([type=text], :not([type]))";
const TICKED = "input:is([type=radio], [type=checkbox])";
const restored = new WeakSet();

// crypto.randomUUID needs HTTPS, which a phone on the local network does not have.
export const newKey = () => crypto.getRandomValues(new Uint32Array(3)).join("-");

// A draft has `texts` by field name, `ticks`, `keys` by what was sent, and the composer's `place`.
export const draftNamed = (name) => thisTab.get("drafts")?.[name];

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
  };
}

function restore(form) {
  const { texts, ticks } = draftNamed(form.dataset.draft) ?? {};
  if (!texts) return;
  for (const field of all(TYPED, form)) field.value = texts[field.name] ?? field.value;
  for (const field of all(TICKED, form)) field.checked = ticks.includes(tickOf(field));
  const isWritten = all(TYPED, form).some((field) => field.value !== field.defaultValue);
  if (form.matches(".disclosure") && isWritten) openDisclosure(form);
}

// A retry of the same words to the same place has the same key, and nothing else ever has.
export function beginSending(form) {
  const name = form.dataset.draft;
  const what = JSON.stringify([form.getAttribute("hx-post"), ...new FormData(form)]);
  const keys = { [what]: newKey(), ...draftNamed(name)?.keys };
  const content = contentOf(form);
  updateDraft(name, { keys, ...content });
  // An edit or an answer is one text. A message that grows during its send has begun the next.
  const isOneText = form.matches(".answer") || all(TYPED, form).some((each) => each.defaultValue);
  return { name, key: keys[what], texts: content.texts, isOneText };
}

// What has been typed since the send began, by field name.
export function unsent({ name, texts, isOneText }) {
  const changed = Object.entries(draftNamed(name)?.texts ?? {}).map(([field, now]) => {
    const sent = texts[field] ?? "";
    const rest = now.startsWith(sent) ? now.slice(sent.length).trimStart() : now;
    return [field, rest && isOneText ? now : rest];
  });
  return Object.fromEntries(changed.filter(([, text]) => text));
}

// Clears what was sent, and says whether the form is now empty.
export function endSending(sending) {
  const texts = unsent(sending);
  const isEmpty = !Object.keys(texts).length;
  updateDraft(sending.name, isEmpty ? null : { texts, ticks: [], keys: {} });
  for (const form of all("form[data-draft]").filter(
    (each) => each.dataset.draft === sending.name,
  )) {
    if (isEmpty) form.reset();
    else for (const field of all(TYPED, form)) leave(field, texts[field.name] ?? "");
  }
  return isEmpty;
}

// Cutting, rather than setting the value, keeps the caret where the reviewer is typing.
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
    if (!restored.has(form)) restore(form);
    restored.add(form);
  }
});

// A tab leaves its drafts behind as it goes. It takes them back after a reload; if it was closed,
// the next tab that has none of its own does.
const tab = thisTab.get("id") ?? newKey();
thisTab.set("id", tab);
const holdsWork = (draft) =>
  draft?.ticks?.length || Object.values(draft?.texts ?? {}).some(Boolean);
const hasDrafts = () => Object.values(thisTab.get("drafts") ?? {}).some(holdsWork);

function takeBack() {
  const left = (kept.get("left drafts") ?? []).filter((each) => each.tab !== tab);
  if (!hasDrafts() && left.length) thisTab.set("drafts", left.pop().drafts);
  kept.set("left drafts", left.length ? left : null);
}

addEventListener("pagehide", () => {
  const mine = { tab, drafts: thisTab.get("drafts") };
  if (hasDrafts()) kept.set("left drafts", [...(kept.get("left drafts") ?? []), mine]);
});
addEventListener("pageshow", (event) => event.persisted && takeBack());
takeBack();
