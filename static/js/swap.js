// Puts the server's HTML into the page, and the browser's own state back on top of it.
import htmx from "../vendor/htmx/htmx.esm.min.js";
import { byId, focus, isShown } from "./dom.js";
import { keepPlace } from "./place.js";

Object.assign(htmx.config, {
  defaultSwap: "none",
  history: false,
  // What the browser has set, the server's HTML leaves alone.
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

// Each replacement takes the place of the element with its id, unless a target is given.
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
        decorate(old.isConnected ? old : (byId(old.id) ?? old)); // one of another tag is replaced
      }
    }),
  );
}

// If the focused element goes, focus falls to the nearest thing around it that is still there.
export function keepFocus(change) {
  const active = document.activeElement;
  const around = [".card", ".file", "dialog", "main"].map((each) => active?.closest(each)?.id);
  change();
  if (!active || active === document.body) return;
  if (document.activeElement === active && isShown(active)) return;
  const candidates = [active, byId(active.id), ...around.map(byId), byId("main")];
  focus(candidates.find((element) => element?.isConnected && isShown(element)));
}
