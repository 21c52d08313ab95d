// Extra behaviour for the forms that answer a question.
import { openDisclosure } from "../core/disclosure.js";
import { byId, focus, on } from "../core/dom.js";

// The answer to a `predict` question is one line, so Enter submits it.
on("keydown", "textarea.value", (field, event) => {
  if (event.key !== "Enter" || event.isComposing) return;
  event.preventDefault();
  field.form.requestSubmit();
});

// "I meant the same" asks the agent for a grade, and the button then disappears. If it is still on
// the page, no agent is there, so the form for marking one's own answer opens.
function offerSelfMarking(button) {
  const form = byId(button.dataset.orOpen);
  if (!form) return;
  openDisclosure(form);
  form.scrollIntoView({ block: "nearest" });
  focus(form.querySelector("input"));
}
on("reviewtool:sent", "[data-or-open]", offerSelfMarking, true);
