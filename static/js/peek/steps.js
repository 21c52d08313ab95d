// Opens code lookups in the dialog. Each one is a history entry, so Back returns to the one before.

import { closeComposer, composing, isBlank } from "../comments/composer.js";
import { byId, on } from "../core/dom.js";
import { numberOf } from "../core/lines.js";
import { notePlace } from "../core/place.js";
import { url } from "../core/server.js";
import { openSheet, peekedFile, shownSheet } from "../core/sheet.js";
import { arriveAtFile, placeInFile } from "./file.js";

const sheet = byId("sheet");
const leftAt = new Map();
let shown = null;

const stepTo = (address, depth) => ({ address, depth, key: Math.random() });

function note() {
  if (!shown || !sheet.querySelector(".peek")) return;
  const place = { scroll: sheet.scrollTop, isOpen: sheet.querySelector("details")?.open };
  leftAt.set(shown.key, { ...place, ...placeInFile() });
}

export async function show(step, from) {
  note();
  const place = leftAt.get(step.key);
  if (!(await openSheet(place?.address ?? step.address, from, { afresh: true }))) return false;
  shown = step;
  sheet.toggleAttribute("data-ui-deep", step.depth > 1);
  if (place?.isOpen) sheet.querySelector("details")?.setAttribute("open", "");
  sheet.scrollTop = place?.scroll ?? 0;
  arriveAtFile(place);
  return true;
}

export async function peek(address, from) {
  const depth = (sheet.open && shown?.depth) || 0;
  // If another dialog, such as Search, is open, add it to the history so that Back returns to it.
  const steps = sheet.open && !depth ? [shownSheet(), address] : [address];
  const last = stepTo(address, depth + steps.length);
  if (!(await show(last, from))) return;
  if (!depth) history.replaceState({ places: notePlace() }, "");
  if (steps.length > 1) history.pushState({ peek: stepTo(steps[0], 1) }, "");
  history.pushState({ peek: last }, "");
}

// Closes the code lookup by going back past all its history entries, so Back cannot reopen it.
function leave() {
  note();
  if (shown) history.go(-shown.depth);
}

sheet.addEventListener(
  "click",
  ({ target }) => (target === sheet || target.closest("[data-dismiss]") ? leave() : note()),
  true,
);
sheet.addEventListener("keydown", (event) => {
  if (event.key !== "Escape" || event.defaultPrevented || !shown) return;
  event.preventDefault();
  if (peekedFile() && composing() && isBlank()) closeComposer();
  else leave();
});
// Makes Android's Back button, which fires the dialog's `cancel`, go to the previous code lookup.
function stepBack(event) {
  if (!shown) return;
  event.preventDefault();
  history.back();
}
sheet.addEventListener("cancel", stepBack, true);
sheet.addEventListener("close", () => {
  if (!sheet.open) shown = null;
});

on("click", "#peek-back", () => history.back());

// A tap on a definition, or a click on its line number, opens the whole file. A click on its code
// does not, so that the code can be selected.
on("click", ".peek-definition .row", (row, event) => {
  const isTap = event.pointerType === "touch" || matchMedia("(pointer: coarse)").matches;
  if (!(isTap || event.target.matches("i")) || !getSelection().isCollapsed) return;
  peek(url("peek", { path: row.closest("[data-peek]").dataset.peek, line: numberOf(row) }));
});
