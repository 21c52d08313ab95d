import { root } from "./dom.js";

// Returns a JSON store over `window[name]`, which is localStorage or sessionStorage. If that is
// full or blocked, values are kept in memory until the next reload.
function shelf(name) {
  const unsaved = new Map();
  const full = (key) => `reviewtool ${root.dataset.storage} ${key}`;
  return {
    get(key) {
      try {
        return unsaved.get(key) ?? JSON.parse(window[name].getItem(full(key)));
      } catch {
        return null;
      }
    },
    set(key, value) {
      unsaved.delete(key);
      try {
        if (value === null) window[name].removeItem(full(key));
        else window[name].setItem(full(key), JSON.stringify(value));
      } catch {
        unsaved.set(key, value);
      }
    },
  };
}

export const kept = shelf("localStorage");
export const thisTab = shelf("sessionStorage");
