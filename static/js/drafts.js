// Picks and unsent text survive swaps, reloads and failed sends.

import { openDisclosure } from "./disclosure.js";
import { all, allIn, on } from "./dom.js";
import { kept } from "./storage.js";
import { afterSwap } from "./swap.js";

const FIELDS = "textarea, input[type=radio], input[type=checkbox]";
const restored = new WeakSet();
const nameOf = (form) => `draft ${form.dataset.draft}`;

// crypto.randomUUID needs HTTPS, which a phone on the local network does not have.
export const newKey = () => crypto.getRandomValues(new Uint32Array(3)).join("-");

// The same for every try at sending one draft, so that the server can drop a duplicate.
export function sendKey(form) {
  const draft = { key: newKey(), ...kept.get(nameOf(form)) };
  kept.set(nameOf(form), draft);
  return draft.key;
}

export function clearDraft(form) {
  if (form.dataset.draft) kept.set(nameOf(form), null);
}

function save(form) {
  const given = all(FIELDS, form).filter((field) => field.checked ?? true);
  const values = Object.fromEntries(given.map((field) => [field.name, field.value]));
  kept.set(nameOf(form), { ...kept.get(nameOf(form)), values });
}

function restore(form) {
  const values = kept.get(nameOf(form))?.values;
  if (!values) return;
  for (const field of all(FIELDS, form)) {
    if (field.type === "textarea") field.value = values[field.name] ?? field.value;
    else field.checked = values[field.name] === field.value;
  }
  const text = form.querySelector("textarea");
  if (form.matches(".disclosure") && text.value !== text.defaultValue) openDisclosure(form);
}

on("input", "form[data-draft]", (form, { target }) => {
  if (target.matches("[data-exclusive]")) {
    for (const other of all("[data-exclusive]", form)) other.checked &&= other === target;
  }
  form.querySelector("[data-problem]").textContent = "";
  save(form);
});

afterSwap((element) => {
  for (const form of allIn("form[data-draft]", element)) {
    if (!restored.has(form)) restore(form);
    restored.add(form);
  }
});
