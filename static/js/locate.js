// Answering a `locate` question: while its bar is up, a row is picked as the answer and not to comment on.
import { all, byId, focus, on, root } from "./dom.js";
import { jump } from "./jump.js";
import { lastOf, numberOf, ROW, sideOf } from "./lines.js";
import { afterSwap, decorate } from "./swap.js";

// { form, card, file, attempt }: the bar, and the ids of what it was opened from.
let asked = null;

function mark(row) {
  for (const each of all("[data-ui-located]")) delete each.dataset.uiLocated;
  if (row) row.dataset.uiLocated = "";
}

function stop() {
  asked?.form.remove();
  asked = null;
  delete root.dataset.locating;
  mark(null);
}

function backToCard() {
  if (!asked) return;
  const { card, file } = asked;
  stop();
  jump({ card, file });
}

function start(button) {
  stop();
  const attempt = button.dataset.locate;
  const form = byId(`${attempt}-bar`).content.firstElementChild.cloneNode(true);
  const card = button.closest("[data-card]");
  asked = { form, attempt, card: card.id, file: card.closest(".file")?.id };
  form.elements.confidence.value = card.querySelector("[name=confidence]:checked")?.value ?? "";
  form.addEventListener("reviewtool:sent", backToCard);
  document.querySelector(".overlays").append(form);
  root.dataset.locating = "";
  decorate(form);
  focus(card);
}

function pick(row) {
  const { form } = asked;
  const [file, side, line] = [row.closest(".file").dataset, sideOf(row), numberOf(row)];
  const anchor = { file: file.file, side, from_line: line, to_line: lastOf(row) };
  form.elements.anchor.value = JSON.stringify(anchor);
  form.elements.version.value = file.version;
  form.querySelector("b").textContent = `${file.file.split("/").at(-1)}:${line}.`;
  form.querySelector(".primary").hidden = false;
  mark(row);
}

function rowOf({ target }) {
  const row = asked && !target.closest?.("a, button, summary") && target.closest?.(ROW);
  return row && numberOf(row) ? row : null;
}

// In the capturing phase, ahead of the listeners that would open the composer.
addEventListener("pointerdown", (event) => rowOf(event) && event.stopPropagation(), true);
addEventListener(
  "click",
  (event) => {
    const row = rowOf(event);
    if (!row) return;
    event.stopPropagation();
    pick(row);
  },
  true,
);
addEventListener(
  "keydown",
  (event) => {
    const row = event.key === "Enter" && rowOf(event);
    if (row && "uiLocated" in row.dataset) asked.form.requestSubmit();
    else if (row) pick(row);
    else if (asked && event.key === "Escape" && !byId("sheet").open) backToCard();
    else return;
    event.preventDefault();
  },
  true,
);

on("click", "[data-locate]", start);
on("click", "#locating [data-cancel]", backToCard);
on("click", "#locating .asked", (prompt) => {
  prompt.ariaExpanded = prompt.ariaExpanded !== "true";
});

// It may be answered in another tab, or revised. A send of our own ends by `backToCard`.
afterSwap(() => {
  const isOver = asked && byId(asked.card) && !byId(`${asked.attempt}-bar`);
  if (isOver && !asked.form.elements.anchor.value) stop();
});
