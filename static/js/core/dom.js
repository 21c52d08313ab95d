export const root = document.documentElement;
export const byId = (id) => (id ? document.getElementById(id) : null);
export const all = (selector, within = document) => [...within.querySelectorAll(selector)];
export const allIn = (selector, element) => [
  ...(element.matches(selector) ? [element] : []),
  ...all(selector, element),
];
export const isShown = (element) => Boolean(element?.getClientRects().length);
export const topOf = (element) => element.getBoundingClientRect().top;
export const desktop = matchMedia("(width >= 900px)");

// Adds a delegated listener, which also covers elements matching `selector` that are added later.
export function on(type, selector, listener, options) {
  const handle = (event) => {
    const element = event.target.closest?.(selector);
    if (element) listener(element, event);
  };
  document.addEventListener(type, handle, options);
}

export function markOnly(attribute, elements) {
  for (const each of all(`[${attribute}]`)) each.removeAttribute(attribute);
  for (const each of elements) each?.setAttribute(attribute, "");
}

export function parse(html) {
  const template = document.createElement("template");
  template.innerHTML = html;
  return template.content;
}

export function make(tag, properties = {}, ...children) {
  const element = Object.assign(document.createElement(tag), properties);
  element.append(...children);
  return element;
}

// Turns the parts of a message that are between backticks into <code> elements.
export const withCode = (text) =>
  text.split(/`([^`]+)`/).map((part, n) => (n % 2 ? make("code", {}, part) : part));

export function focus(element) {
  if (!element) return;
  if (element.tabIndex < 0) element.tabIndex = -1;
  element.focus({ preventScroll: true });
}

export function oncePerFrame(work) {
  let asked = false;
  return () => {
    if (asked) return;
    asked = true;
    requestAnimationFrame(() => {
      asked = false;
      work();
    });
  };
}

// Binary-searches for the last index where `passes(item)` is true, or -1. Such items must be first.
export function lastPassing(items, passes) {
  let [low, high] = [0, items.length];
  while (low < high) {
    const middle = (low + high) >> 1;
    if (passes(items[middle])) low = middle + 1;
    else high = middle;
  }
  return low - 1;
}

// Returns the top and bottom of the part of the window that the fixed bars do not cover.
export function clearArea() {
  const style = getComputedStyle(root);
  return {
    top: parseFloat(style.scrollPaddingTop),
    bottom: innerHeight - parseFloat(style.scrollPaddingBottom),
  };
}
