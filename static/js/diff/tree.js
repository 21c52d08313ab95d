// Loads the file tree into the desktop sidebar, filters it, and highlights the file in view.
import { all, allIn, byId, clearArea, desktop, on, oncePerFrame, parse } from "../core/dom.js";
import { fileAt } from "../core/place.js";
import { fetchText, url } from "../core/server.js";
import { afterSwap, swap } from "../core/swap.js";

const entryIn = (tree, id) => tree.querySelector(`.entry[data-jump="${id}"]`);

export async function loadTree() {
  if (desktop.matches) swap(parse(await fetchText(url("tree"))).children);
}

export function updateEntries(html) {
  for (const entry of [...parse(html).children]) {
    const old = entryIn(byId("tree"), entry.dataset.jump);
    if (old && !old.isEqualNode(entry)) swap([entry], old);
  }
}

function filter(tree) {
  const words = tree
    .querySelector("[data-filter]")
    .value.toLowerCase()
    .split(/\s+/)
    .filter(Boolean);
  for (const entry of all(".entry", tree)) {
    entry.hidden = !words.every((word) => entry.title.toLowerCase().includes(word));
  }
  for (const folder of all("details", tree)) {
    folder.hidden = !folder.querySelector(".entry:not([hidden])");
    folder.open ||= words.length > 0;
  }
  tree.querySelector("[data-no-match]").hidden =
    !words.length || Boolean(tree.querySelector(".entry:not([hidden])"));
}

function markCurrent() {
  const file = fileAt(clearArea().top);
  for (const tree of file ? all("[data-tree]") : []) {
    const [was, now] = [tree.querySelector("[aria-current]"), entryIn(tree, file.id)];
    if (!now || was === now) continue;
    was?.removeAttribute("aria-current");
    now.setAttribute("aria-current", "location");
    const pane = tree.closest(".sidebar, dialog");
    const [inner, outer] = [now, pane].map((each) => each.getBoundingClientRect());
    if (inner.height && (inner.top < outer.top || inner.bottom > outer.bottom)) {
      pane.scrollTop += inner.top - outer.top - outer.height / 2;
    }
  }
}

const markSoon = oncePerFrame(markCurrent);
addEventListener("scroll", markSoon, { passive: true });
on("input", "[data-tree]", filter);
on("keydown", "[data-filter]", (field, event) => {
  if (event.key !== "Enter") return;
  event.preventDefault();
  field.parentElement.querySelector(".entry:not([hidden])")?.click();
});
afterSwap((element) => {
  const tree = element.closest("[data-tree]") ?? allIn("[data-tree]", element)[0];
  if (tree?.querySelector("[data-filter]").value) filter(tree);
  if (tree) markSoon();
});
desktop.addEventListener("change", loadTree);
loadTree().catch(() => {});
