// The comment form's one-tap buttons. "Explain this" asks the agent about the selected lines, and
// leaves typed text unsent. "Show me" asks the agent to run the code on the example typed in.

import { on } from "../core/dom.js";
import { post } from "../core/server.js";
import { newKey } from "./drafts.js";

// The idempotency key of each unconfirmed request, so that a retry or double tap is stored once.
const keys = new Map();

on("click", "[data-explain]", async (button) => {
  const { form } = button;
  const ask = button.dataset.explain ? { show: 1 } : { body: "", explain: 1 };
  const fields = { ...Object.fromEntries(new FormData(form)), ...ask };
  const what = JSON.stringify(fields);
  if (!keys.has(what)) keys.set(what, newKey());
  if (!(await post(form.getAttribute("hx-post"), { ...fields, key: keys.get(what) }))) return;
  keys.delete(what);
  const { body, anchor } = form.elements;
  const isSent = body.value.trim() === fields.body.trim();
  if (form.isConnected && isSent && anchor.value === fields.anchor)
    form.querySelector("[data-cancel]").click();
});
