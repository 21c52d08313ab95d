// Repairs drafts after a live update. A draft is cleared if the server stored it but the response
// was lost, and is moved to the new-comment form if its own form has disappeared.

import { all, allIn, byId } from "../core/dom.js";
import { lastOf, numberOf, ROW, rowAt } from "../core/lines.js";
import { closeSheet } from "../core/sheet.js";
import { beforeSwap } from "../core/swap.js";
import { continueInComposer } from "./composer.js";
import {
  draftNamed,
  finishSending,
  formNamed,
  isOnItsWay,
  updateDraft,
  writtenDrafts,
} from "./drafts.js";

// Returns query fields that ask the server two things: which unconfirmed sends it stored, and which
// comments or questions with a draft reply it has deleted.
export const doubts = () =>
  writtenDrafts().flatMap(([, { sending, card }]) => [
    ...(sending ? [["sent", sending.key]] : []),
    ...(card ? [["card", card]] : []),
  ]);

export function settleDrafts({ stored, gone }) {
  for (const [name, { sending }] of writtenDrafts()) {
    if (!stored.includes(sending?.key) || isOnItsWay(name)) continue;
    formNamed(name)?.querySelector("[data-problem]").replaceChildren();
    finishSending(formNamed(name), sending);
  }
  for (const [name, { card }] of writtenDrafts()) {
    if (gone.includes(card) && !isOnItsWay(name))
      rescuer(name, "What you were replying to was removed.")();
  }
}

// Returns the file and anchor for a new comment in place of a reply to `card`: the same lines if
// they still exist, or else the same file, or else the whole change.
function placeOf(card) {
  const file = card?.closest(".file");
  const { side, from, freshness } = card?.dataset ?? {};
  if (!from || freshness === "outdated" || !rowAt(file, side, from))
    return [file, { kind: "file" }];
  const isAbove = (row) => row.compareDocumentPosition(card) & Node.DOCUMENT_POSITION_FOLLOWING;
  const last = all(ROW, file).findLast((row) => numberOf(row, side) && isAbove(row));
  const to_line = Math.max(from, last ? lastOf(last, side) : 0);
  return [file, { kind: "line", side, from_line: Number(from), to_line }];
}

// Returns a function that moves the draft `name` into the new-comment form, with `why` as the
// explanation. The draft's own form is read at once, as it is about to be removed.
function rescuer(name, why) {
  const form = formNamed(name);
  const [file, anchor] = placeOf(form?.closest("[data-card]"));
  const inSheet = Boolean(form?.closest("dialog"));
  const type = inSheet || Boolean(form?.contains(document.activeElement));
  const text = Object.values(draftNamed(name).texts).join("\n");
  return () => {
    if (inSheet) closeSheet();
    updateDraft(name, null);
    formNamed(name)?.reset();
    continueInComposer(text, `${why} Send your text as a comment, or cancel.`, {
      file: byId(file?.id),
      anchor,
      type,
    });
  };
}

// If an update removes a form that holds unsent text, as when another tab has submitted the same
// form, move the text to the new-comment form.
beforeSwap((replacement, old) => {
  const sent = (selector) => allIn(selector, replacement);
  for (const [name, { sending }] of writtenDrafts()) {
    const form = formNamed(name);
    if (sending || !old.contains(form)) continue;
    const isVerdict = form.id === "verdict";
    const home = form.closest(isVerdict ? "#sheet-body" : "[data-card]");
    if (!home || !sent(`#${home.id}`).length) continue;
    if (sent("form").some((each) => each.dataset.draft === name)) continue;
    const why = isVerdict ? "Another tab gave the verdict." : "This changed as you wrote.";
    queueMicrotask(rescuer(name, why));
  }
});
