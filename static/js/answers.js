// What an answer's form does beyond being posted.
import { openDisclosure } from "./disclosure.js";
import { byId, focus, on } from "./dom.js";

// A value is one line, so Enter sends it.
on("keydown", "textarea.value", (field, event) => {
  if (event.key !== "Enter" || event.isComposing) return;
  event.preventDefault();
  field.form.requestSubmit();
});

// "I meant the same" is still there after it was sent only if nobody is there to grade it.
document.addEventListener(
  "reviewtool:sent",
  ({ target }) => {
    const form = byId(target.dataset.orOpen);
    if (!form) return;
    openDisclosure(form);
    form.scrollIntoView({ block: "nearest" });
    focus(form.querySelector("input"));
  },
  true,
);
