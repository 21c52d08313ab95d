// Handles a "find the line" quiz question. While its bar is shown, tapping a diff row picks that
// row as the answer instead of starting a comment.
import { byId, focus, markOnly, on, root } from "../core/dom.js";
import { findRows, lastOf, numberOf, ROW, sideOf, textsOf } from "../core/lines.js";
import { afterSwap, decorate } from "../core/swap.js";
import { jump } from "../navigation/jump.js";

// The "find the line" question being answered, or null. It holds the `form` that sends the answer
// and the HTML ids of the question's elements. `find()` returns the picked row, even after an edit.
let asked = null;

function mark(row) {
  markOnly("data-ui-located", [row]);
  if (!row) return;
  const name = row.closest(".file").dataset.file.split("/").at(-1);
  asked.form.querySelector("b").textContent = `${name}:${numberOf(row)}.`;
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

export function start(button) {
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
  const [{ id }, texts] = [row.closest(".file"), textsOf(row)];
  asked.find = () => byId(id) && findRows(byId(id), side, line, texts)?.[0];
  form.querySelector(".primary").hidden = false;
  mark(row);
}

function rowOf({ target }) {
  const row = asked && !target.closest?.("a, button, summary") && target.closest?.(ROW);
  return row && numberOf(row) && row.closest(".file") ? row : null;
}

// Listen in the capture phase, to run before the listeners that would open the comment form.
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

on("click", "#locating [data-cancel]", backToCard);
on("click", "#locating .asked", (prompt) => {
  prompt.ariaExpanded = prompt.ariaExpanded !== "true";
});

// Close the "find the line" bar if its question was revised or answered elsewhere, unless a row is
// already picked. Then the bar stays until this tab's answer is sent.
afterSwap(() => {
  const isOver = asked && byId(asked.card) && !byId(`${asked.attempt}-bar`);
  if (isOver && !asked.form.elements.anchor.value) stop();
  if (asked?.find) mark(asked.find());
});
