// Collapses and expands files and groups of comments, without asking the server.
import { all, allIn, byId, on } from "../core/dom.js";
import { ROW } from "../core/lines.js";
import { keepPlace } from "../core/place.js";
import { kept } from "../core/storage.js";
import { afterSwap, beforeSwap } from "../core/swap.js";

// The ids of the collapsed comments and questions. Using ids and not line numbers means that they
// stay collapsed through edits, and that a new comment on the same line expands its group.
const folded = new Set(kept.get("folded") ?? []);
const idsIn = (group) => [...group.children].map((card) => card.id);

function showFolds(within) {
  for (const badge of all(".fold", within)) {
    const group = byId(badge.getAttribute("aria-controls"));
    const isFolded = idsIn(group).every((id) => folded.has(id));
    group.toggleAttribute("data-ui-folded", isFolded);
    badge.setAttribute("aria-expanded", !isFolded);
  }
}

export function foldCards(group, fold) {
  for (const id of idsIn(group)) folded[fold ? "add" : "delete"](id);
  kept.set("folded", [...folded]);
  showFolds(group.closest(".part") ?? group.parentElement);
}

export const isFileFolded = (file) =>
  file.dataset.uiFold ? file.dataset.uiFold === "closed" : "folded" in file.dataset;

function showFileFold(file) {
  file.querySelector("[data-fold-file]")?.setAttribute("aria-expanded", !isFileFolded(file));
}

export function foldFile(file, fold) {
  keepPlace(() => {
    file.dataset.uiFold = fold ? "closed" : "open";
    showFileFold(file);
  });
}

// When a file's Viewed checkbox changes, forget that the reviewer collapsed or expanded the file.
beforeSwap((replacement, old) => {
  const viewed = (file) => file.querySelector(".viewed")?.getAttribute("aria-checked");
  if (old.matches(".file:not([data-lazy])") && viewed(old) !== viewed(replacement)) {
    delete old.dataset.uiFold;
  }
});

afterSwap((element) => {
  showFolds(element);
  allIn(".file[data-ui-fold]", element).forEach(showFileFold);
});

on("click", ".fold", (badge) => {
  const group = byId(badge.getAttribute("aria-controls"));
  const fold = badge.getAttribute("aria-expanded") === "true";
  keepPlace(() => foldCards(group, fold), badge.closest(ROW) ?? badge.closest("[id]"));
});

on("click", "[data-fold-file]", (button) => {
  const file = button.closest(".file");
  foldFile(file, !isFileFolded(file));
});
