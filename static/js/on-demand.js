// Features whose code is fetched only when it is first needed, which keeps the first screen small.
import { make, on, root } from "./core/dom.js";
import { url } from "./core/server.js";
import { thisTab } from "./core/storage.js";
import { afterSwap, decorate } from "./core/swap.js";
import { toast } from "./core/toast.js";
import { landing } from "./navigation/jump.js";

const PEEK_LINK = /^#(peek(?:-name|-text)?)\?(.*)/;

// A browser remembers that an import failed, so only a reload can fetch that module again.
function reportFailure(error) {
  console.error(error);
  toast("A part of the page did not load.", { label: "Reload", run: () => location.reload() });
}

// Returns a function that imports a module with `load`, and then calls its export `name`.
function lazily(load, name) {
  return (...values) => load().then((module) => module[name](...values), reportFailure);
}

export const peek = lazily(() => import("./peek/steps.js"), "peek");
const showStep = lazily(() => import("./peek/steps.js"), "show");
const openPage = lazily(() => import("../pages/panel.js"), "openPage");
const attach = lazily(() => import("./comments/attach.js"), "attach");
const startLocating = lazily(() => import("./quiz/locate.js"), "start");

// Each of these modules is imported once the page has an element that matches its selector.
const unloaded = new Map([
  ["[data-diagram]", () => import("./diff/diagrams.js")],
  [".picture, [data-block] img", () => import("./diff/images.js")],
  [".canvas", () => import("./diff/areas.js")],
]);

export async function loadFeaturesIn(element) {
  const needed = [...unloaded].filter(([selector]) => element.querySelector(selector));
  if (!needed.length) return;
  for (const [selector] of needed) unloaded.delete(selector);
  await Promise.all(needed.map(([, load]) => load())).catch(reportFailure);
  decorate(document.body);
}

function followPeekLink(hash, from) {
  const [, route, query] = hash.match(PEEK_LINK) ?? [];
  return route && peek(url(route, query), from);
}

// Opens the code lookup (peek) that was showing before a reload, or that the URL names.
export function resumePeek() {
  const { hash, pathname } = location;
  if (history.state?.peek) return showStep(history.state.peek);
  if (!PEEK_LINK.test(hash)) return;
  history.replaceState(null, "", pathname);
  return followPeekLink(hash);
}

// Reopens the web page preview after a reload, but not after Back or Forward: if the previewed page
// had redirected this tab, reopening it would redirect the tab again.
export function resumePage() {
  const [{ type } = {}] = performance.getEntriesByType("navigation");
  if (type === "back_forward") thisTab.set("page", null);
  if (thisTab.get("page")) openPage(thisTab.get("page"));
}

afterSwap(loadFeaturesIn);
addEventListener("popstate", ({ state }) => state?.peek && showStep(state.peek));
on("click", "[data-peek-at]", (button) => followPeekLink(button.dataset.peekAt, button));
on("click", 'a[href^="#peek"]', (link, event) => {
  if (event.ctrlKey || event.metaKey) return;
  event.preventDefault();
  followPeekLink(link.getAttribute("href"), link);
});
on("click", "[data-locate]", startLocating);
on("click", "[data-attach]", ({ form }) => {
  const onchange = ({ target }) => attach(form, [...target.files]);
  make("input", { type: "file", accept: "image/*", onchange }).click();
});
// Cells copied from a spreadsheet are both text and a picture, and then only the text is pasted.
on("paste", "[data-attach] + textarea", ({ form }, { clipboardData }) => {
  if (!clipboardData.getData("text") && clipboardData.files.length)
    attach(form, [...clipboardData.files]);
});
on("click", "[data-open-page]", ({ dataset }) =>
  openPage({ file: dataset.previewOf, card: dataset.pinOf, confirm: dataset.confirm }),
);
// Jumping to a quiz question about an element of the previewed site also opens the preview.
document.addEventListener("reviewtool:landed", () => {
  const isOnPage =
    root.dataset.pagePort && landing()?.matches("[data-card=question]:has(.pin-place)");
  if (isOnPage && !thisTab.get("page")) openPage({ card: landing().id });
});
