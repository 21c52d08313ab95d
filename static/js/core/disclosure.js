// Buttons that show and hide a section of a comment or question, such as its reply box or a hint.
import { all, byId, on } from "./dom.js";
import { afterSwap, keepFocus } from "./swap.js";

function set(element, open) {
  element.toggleAttribute("data-ui-open", open);
  byId(`${element.id}-toggle`)?.setAttribute("aria-expanded", open);
}

export const openDisclosure = (element) => set(element, true);
export const closeDisclosure = (element) => keepFocus(() => set(element, false));

on("click", "[data-toggle]", (button) => {
  const element = byId(button.getAttribute("aria-controls"));
  const open = !("uiOpen" in element.dataset);
  set(element, open);
  if (!open) return;
  element.querySelector("textarea")?.focus({ preventScroll: true });
  element.scrollIntoView({ block: "nearest" });
});

afterSwap((element) => all(".disclosure[data-ui-open]", element).forEach(openDisclosure));
