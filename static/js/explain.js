// "Explain this": a comment in one tap, which leaves what was typed in the composer alone.
import { post } from "./actions.js";
import { on } from "./dom.js";
import { newKey } from "./drafts.js";

// By what is sent, until it is known to have arrived: a retry or a double tap adds nothing.
const keys = new Map();

on("click", "[data-explain]", async (button) => {
  const { form } = button;
  const fields = { ...Object.fromEntries(new FormData(form)), body: "", explain: 1 };
  const what = JSON.stringify(fields);
  if (!keys.has(what)) keys.set(what, newKey());
  if (!(await post(form.getAttribute("hx-post"), { ...fields, key: keys.get(what) }))) return;
  keys.delete(what);
  const { body, anchor } = form.elements;
  const isDone = form.isConnected && !body.value.trim() && anchor.value === fields.anchor;
  if (isDone) form.querySelector("[data-cancel]").click();
});
