// Sizes images once they have loaded, without moving the page, and handles their Enlarge button.
import { all, on } from "../core/dom.js";
import { keepPlace } from "../core/place.js";
import { afterSwap } from "../core/swap.js";

const PICTURE = ".picture img";
const IN_DOCUMENT = "[data-block] :not(.diagram) > img";

function fit(image) {
  if (!image.naturalWidth) return;
  const { style } = image.parentElement;
  style.setProperty("--ratio", image.naturalWidth / image.naturalHeight);
  style.setProperty("--largest", `${Math.max(image.naturalWidth * 2, 200)}px`);
}

function showSize(image) {
  const isEnlarged = "uiEnlarged" in image.dataset;
  image.querySelector("[data-enlarge]").ariaPressed = isEnlarged;
  // An enlarged image scrolls sideways, so its frame must be reachable by keyboard.
  image.querySelector(".frame").tabIndex = isEnlarged ? 0 : -1;
}

on("click", "[data-enlarge]", (button) => {
  const image = button.closest(".image");
  keepPlace(() => image.toggleAttribute("data-ui-enlarged"), button);
  showSize(image);
});

function reveal(image) {
  const isLoaded = image.complete && image.naturalWidth > 0;
  if (isLoaded !== "uiLoaded" in image.dataset)
    keepPlace(() => image.toggleAttribute("data-ui-loaded", isLoaded));
}

on("load", PICTURE, (image) => keepPlace(() => fit(image)), true);
on("load", IN_DOCUMENT, reveal, true);
on("error", IN_DOCUMENT, reveal, true);
afterSwap((element) => {
  all(PICTURE, element).forEach(fit);
  all(IN_DOCUMENT, element).forEach(reveal);
  all(".image[data-ui-enlarged]", element).forEach(showSize);
});
