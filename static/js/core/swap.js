// Morphs HTML from the server into the page, keeping the scroll position and the focus. Other
// modules restore their own state through `beforeSwap` and `afterSwap`.
import htmx from "../../vendor/htmx/htmx.esm.min.js";
import { byId, focus, isShown } from "./dom.js";
import { keepPlace } from "./place.js";

Object.assign(htmx.config, {
  defaultSwap: "none",
  history: false,
  // Scripts and the browser set these attributes, so HTML from the server must not reset them.
  morphIgnore: ["data-htmx-powered", "data-ui", "open", "aria-current", "tabindex"],
});

let morph;
htmx.registerExtension("reviewtool", {
  init: (api) => (morph = api.morph),
  htmx_before_morph_node: (_, { newNode }) => !newNode.hasAttribute("data-keep"),
});

const preparers = [];
const decorators = [];
export const beforeSwap = (work) => preparers.push(work);
export const afterSwap = (work) => decorators.push(work);

export function decorate(element) {
  htmx.process(element);
  for (const work of decorators) work(element);
}

// Updates the DOM in place from each replacement, matching it by id unless `target` is given.
export function swap(replacements, target = null) {
  keepPlace(() =>
    keepFocus(() => {
      for (const replacement of [...replacements]) {
        const old = target ?? byId(replacement.id);
        if (!old) continue;
        for (const work of preparers) work(replacement, old);
        const fragment = new DocumentFragment();
        fragment.append(replacement);
        morph(old, fragment, false);
        // If the element's tag changed, it was replaced and not updated, so look it up again.
        decorate(old.isConnected ? old : (byId(old.id) ?? old));
      }
    }),
  );
}

// Runs `change`. If that removes the focused element, the focus moves to its nearest container.
export function keepFocus(change) {
  const active = document.activeElement;
  const around = [".card", ".file", "dialog", "main"].map((each) => active?.closest(each)?.id);
  change();
  if (!active || active === document.body) return;
  if (document.activeElement === active && isShown(active)) return;
  const candidates = [active, byId(active.id), ...around.map(byId), byId("main")];
  focus(candidates.find((element) => element?.isConnected && isShown(element)));
}
