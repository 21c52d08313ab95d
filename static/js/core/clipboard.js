import { make, on } from "./dom.js";
import { keepFocus } from "./swap.js";
import { toast } from "./toast.js";

// The clipboard API needs HTTPS or localhost, so elsewhere the text is copied from a hidden field.
function copyBySelecting(text) {
  const field = make("textarea", { value: text, className: "unseen", readOnly: true });
  let copied = false;
  field.style.cssText = "position: fixed; top: 0; white-space: pre";
  keepFocus(() => {
    (document.querySelector("dialog[open]") ?? document.body).append(field);
    field.select();
    copied = document.execCommand("copy");
    field.remove();
  });
  return copied;
}

export async function copy(text) {
  const copied = navigator.clipboard
    ? await navigator.clipboard.writeText(text).then(
        () => true,
        () => copyBySelecting(text),
      )
    : copyBySelecting(text);
  toast(copied ? "Copied" : "The browser would not copy it. Select the text and copy it by hand.");
}

on("click", "[data-copy]", (button) => copy(button.dataset.copy));
