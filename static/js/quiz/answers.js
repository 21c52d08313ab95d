import { openDisclosure } from "../core/disclosure.js";
import { byId, focus, on } from "../core/dom.js";

// Enter submits a one-line quiz answer, instead of adding a line break.
on("keydown", "textarea.value", (field, event) => {
  if (event.key !== "Enter") return;
  event.preventDefault();
  field.form.requestSubmit();
});

// Opens the self-grading form after the reviewer disputes a wrong answer ("I meant the same"). If
// an agent will regrade the answer instead, that form has left the page and nothing happens.
function offerSelfMarking(button) {
  const form = byId(button.dataset.orOpen);
  if (!form) return;
  openDisclosure(form);
  form.scrollIntoView({ block: "nearest" });
  focus(form.querySelector("input"));
}
on("reviewtool:sent", "[data-or-open]", offerSelfMarking, true);
