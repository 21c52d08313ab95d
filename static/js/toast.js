import { byId, make, withCode } from "./dom.js";

const element = byId("toast");
const home = element.parentElement;
let timer = null;

function clear() {
  // Not from under the keyboard: focus would be lost with it.
  if (element.contains(document.activeElement)) timer = setTimeout(clear, 1_000);
  else element.replaceChildren();
}

// Everything outside an open sheet is inert, so the toast goes inside it.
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

// News must not lie over a button that the reviewer has moved on to. An Undo stays its time.
document.addEventListener("pointerdown", ({ target }) => {
  if (element.ariaLive === "off" && !element.contains(target)) element.replaceChildren();
});

export function announce(text) {
  if (text) byId("announcer").replaceChildren(make("p", {}, text));
}
