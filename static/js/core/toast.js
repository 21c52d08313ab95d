import { byId, make, withCode } from "./dom.js";

const element = byId("toast");
const home = element.parentElement;
let timer = null;

function clear() {
  if (element.contains(document.activeElement)) timer = setTimeout(clear, 1_000);
  else element.replaceChildren();
}

// Moves the toast into the modal dialog while that is open, as nothing outside it can be clicked.
export function placeToast() {
  const parent = byId("sheet").open ? byId("sheet") : home;
  if (element.parentElement !== parent) parent.prepend(element);
}

export function toast(text, action = null, { silent = false } = {}) {
  placeToast();
  element.setAttribute("aria-live", silent ? "off" : "polite");
  element.replaceChildren(make("span", {}, ...withCode(text)));
  if (action) {
    const onclick = () => {
      byId("main").focus({ preventScroll: true });
      clear();
      action.run();
    };
    element.append(make("button", { onclick }, action.label));
  }
  clearTimeout(timer);
  timer = setTimeout(clear, action ? 8_000 : 2_500 + 40 * text.length);
}

// A tap elsewhere dismisses a toast about the agent's activity, so that it cannot cover a button.
// Other toasts, such as one that offers Undo, stay for their full time.
document.addEventListener("pointerdown", ({ target }) => {
  if (element.ariaLive === "off" && !element.contains(target)) element.replaceChildren();
});

// Has a screen reader say the text, without showing it.
export function announce(text) {
  if (text) byId("announcer").replaceChildren(make("p", {}, text));
}
