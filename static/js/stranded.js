// Puts a draft right when the review has moved on under it: it is cleared if its answer was lost
// but it was stored, and it moves to the composer if its form has gone.
import { finishSending } from "./actions.js";
import { continueInComposer } from "./composer.js";
import { all, allIn, byId } from "./dom.js";
import { draftNamed, formNamed, isOnItsWay, updateDraft, writtenDrafts } from "./drafts.js";
import { lastOf, numberOf, ROW, rowAt } from "./lines.js";
import { closeSheet } from "./sheet.js";
import { beforeSwap } from "./swap.js";

// What to ask with each update: whether these sends were stored, and whether these cards are gone.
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

// The card's lines, or failing those its file, or the whole change.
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

// Takes what it needs from the form while that is still on the page.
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

// A card or the Finish sheet that comes back without the form, as when another tab has used it.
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
