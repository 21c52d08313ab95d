import { byId, make, withCode } from "./dom.js";

const element = byId("toast");
const home = element.parentElement;
let timer = null;

function clear() {
  // Removing the toast while its button has the focus would lose the focus, so it waits.
  if (element.contains(document.activeElement)) timer = setTimeout(clear, 1_000);
  else element.replaceChildren();
}

// An open sheet makes the rest of the page unclickable, so the toast is moved inside the sheet.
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

// A toast about the agent's activity (a silent one) is dismissed by a tap elsewhere, so that it
// does not cover a button. Others, such as one that offers Undo, stay for their full time.
document.addEventListener("pointerdown", ({ target }) => {
  if (element.ariaLive === "off" && !element.contains(target)) element.replaceChildren();
});

// Has a screen reader say the text, without showing it.
export function announce(text) {
  if (text) byId("announcer").replaceChildren(make("p", {}, text));
}
