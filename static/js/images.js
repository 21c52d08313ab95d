// Fitting images to their frames, and enlarging them.
import { all, on } from "./dom.js";
import { keepPlace } from "./place.js";
import { afterSwap } from "./swap.js";

function fit(image) {
  if (!image.naturalWidth) return;
  const { style } = image.parentElement;
  style.setProperty("--ratio", image.naturalWidth / image.naturalHeight);
  style.setProperty("--largest", `${Math.max(image.naturalWidth * 2, 200)}px`);
}

function showSize(image) {
  const isEnlarged = "uiEnlarged" in image.dataset;
  image.querySelector("[data-enlarge]").ariaPressed = isEnlarged;
  // Only then does it scroll, which the keyboard must be able to do too.
  image.querySelector(".frame").tabIndex = isEnlarged ? 0 : -1;
}

on("click", "[data-enlarge]", (button) => {
  const image = button.closest(".image");
  keepPlace(() => image.toggleAttribute("data-ui-enlarged"), button);
  showSize(image);
});

document.addEventListener(
  "load",
  ({ target }) => target.matches?.(".picture img") && keepPlace(() => fit(target)),
  true,
);
afterSwap((element) => {
  all(".picture img", element).forEach(fit);
  all(".image[data-ui-enlarged]", element).forEach(showSize);
});
