// The panel that shows an HTML preview or the live dev site in a sandboxed iframe.
import { all, byId, desktop, focus, make, on, parse, root, withCode } from "../js/core/dom.js";
import { keepPlace } from "../js/core/place.js";
import { fetchJson, fetchText, postForm, url } from "../js/core/server.js";
import { closeSheet } from "../js/core/sheet.js";
import { kept, thisTab } from "../js/core/storage.js";
import { afterSwap } from "../js/core/swap.js";
import { toast } from "../js/core/toast.js";
import { landing } from "../js/navigation/jump.js";
import { composeOn, dock, dockedPin, drawPins, forgetPlaces, pinsOn, setPins } from "./pins.js";

// The iframe gets no top navigation or pop-ups, so its page cannot move this tab or open another.
const SANDBOX = "allow-scripts allow-forms";
const NAMED = 4;
const NO_PAGE = "This review has no live page. `reviewtool serve --page URL` adds one.";

let view = null; // What the panel shows: { file, side } for a preview, or { path } for a site.
let entry = null;
let known = null;
let frame = null;
let state = null;
let trouble = [];
let leftOut = new Set();
let toShow = null;
let opener = null;
let loads = 0;

const isPicking = () => byId("page-pin").ariaPressed === "true";
const proxyOrigin = () => `${location.protocol}//${location.hostname}:${entry.live.port}`;
const tell = (type, more) => frame?.contentWindow?.postMessage({ reviewtool: type, ...more }, "*");
// Returns `path` as a URL on the dev server. A path from the untrusted page cannot change the host.
const onDevServer = (path) => new URL(entry.live.url).origin + String(path).replace(/^\/*/, "/");

const enter = (fields) => postForm("page-passes", fields);

function draw() {
  const width = kept.get("page width") ?? "half";
  for (const each of all("#page-panel .segments button")) {
    each.ariaPressed = each.dataset.pageSide
      ? each.dataset.pageSide === view.side
      : each.dataset.pageWidth === width;
  }
  keepPlace(() => {
    root.dataset.panel = width;
    root.toggleAttribute("data-covered", !desktop.matches || width === "full");
  });
  byId("page-title").textContent = view.file ? "Preview" : "Live page";
  byId("page-path").textContent = view.file ? (state?.source.file ?? "") : (view.path ?? "");
  byId("page-sides").hidden = !(known?.paths?.old && known.paths.new);
  byId("page-pin").disabled = !state;
  const names = [...leftOut].slice(0, NAMED).join(", ");
  const more = leftOut.size > NAMED ? ` and ${leftOut.size - NAMED} more` : "";
  const note = trouble.length ? trouble : [names && `Not loaded: ${names}${more}`].filter(Boolean);
  byId("page-note").replaceChildren(...(isPicking() ? ["Tap an element, or drag a box."] : note));
  thisTab.set("page", view);
}

async function learnPins() {
  const [asked, version] = [view.file, root.dataset.version];
  const found = await fetchJson(url("pins", asked ? { file: asked } : {}));
  if (!view || view.file !== asked) return;
  known = { ...found, version };
  setPins(found.pins, view.file ? null : entry.live.url);
}

// Returns the comments pinned to the iframe's page, or none if a link led away from `view.file`.
function pinsShown() {
  const hasLeft = view.file && state && state.source.file !== byId(view.file)?.dataset.file;
  return hasLeft ? [] : pinsOn(view);
}

function sendPins() {
  if (state) tell("pins", { pins: pinsShown() });
}

// If a link in the preview led to another changed file, switches the panel to that file.
async function followLink() {
  const file = view.file && all(".file").find((each) => each.dataset.file === state.source.file);
  if (!file || file.id === view.file) return;
  view.file = file.id;
  await dock(null);
  await learnPins().catch(() => {});
}

async function address() {
  if (view.file) {
    if (!known.paths.old && !known.paths.new) throw new Error("The whole file is not at hand.");
    if (!known.paths[view.side]) view.side = known.paths.new ? "new" : "old";
    const parts = [view.side, root.dataset.span || "whole", ...known.paths[view.side].split("/")];
    return `${entry.previews}/${parts.map(encodeURIComponent).join("/")}`;
  }
  const { pathname, search, hash } = new URL(entry.live.url);
  view.path ??= pathname + search + hash;
  // Probe the proxy first, as an iframe cannot show a certificate warning or connection error.
  const href = `${proxyOrigin()}/__reviewtool/ready`;
  if (await fetch(href, { mode: "no-cors", signal: AbortSignal.timeout(10_000) }).catch(() => {})) {
    return proxyOrigin() + view.path;
  }
  trouble = [
    `The live page is on port ${entry.live.port}, which this browser cannot reach yet. `,
    make("a", { href, target: "_blank", rel: "noreferrer" }, "Open that port"),
    " and accept its certificate, then come back. A tunnel or a proxy must forward it too.",
  ];
}

async function load() {
  const mine = ++loads;
  let src;
  // Each load gets a new frame, so that no page inherits another's window name or history.
  frame?.remove();
  [frame, trouble] = [null, []];
  unload();
  try {
    entry = await enter();
    if (!view.file && !entry.live) throw new Error(NO_PAGE);
    // The review page's CSP allows only the proxy port it was loaded with, so reload on a change.
    if (!view.file && String(entry.live.port) !== root.dataset.pagePort) return location.reload();
    await learnPins();
    src = await address();
  } catch (error) {
    trouble = withCode(error.message);
  }
  if (mine !== loads) return;
  draw();
  frame = src && make("iframe", { title: "The page under review", referrerPolicy: "no-referrer" });
  if (!frame) return;
  frame.sandbox = view.file ? SANDBOX : `${SANDBOX} allow-same-origin allow-modals`;
  frame.dataset.preview = view.file ?? "live";
  frame.src = src;
  byId("page-stage").prepend(frame);
}

function unload() {
  [state, leftOut] = [null, new Set()];
  forgetPlaces();
  setPicking(false);
}

function setPicking(on) {
  byId("page-pin").ariaPressed = on;
  tell("pick", { on });
  if (on) dock(null);
  draw();
}

// Opens the panel on a `file` to preview, or else on the live site. `card` is the id of a pinned
// comment to show, and `confirm` is a dev server's URL that the reviewer has just allowed.
export async function openPage({ confirm, card, ...wanted }) {
  try {
    if (confirm) await enter({ confirm });
    const panel = byId("page-panel") ?? parse(await fetchText(url("page-panel"))).firstElementChild;
    if (!byId("page-panel")) keepPlace(() => byId("main").after(panel));
  } catch (error) {
    return toast(error.message);
  }
  closeSheet();
  opener = document.activeElement;
  const isShown = card && frame && !view.file;
  if (!isShown) view = { file: wanted.file, side: wanted.side ?? "new", path: wanted.path };
  draw();
  focus(byId("page-title"));
  if (!isShown) await load();
  if (card) await showPin(card);
}

async function showPin(card) {
  const pin = await dock(card);
  toShow = pin && card;
  if (!pin || !view) return;
  const elsewhere = view.file ? { side: pin.side } : { path: pin.path ?? view.path };
  if (pinsShown().some(({ id }) => id === card)) return sendPins();
  Object.assign(view, elsewhere);
  await load();
}

function closePage() {
  dock(null);
  loads += 1;
  view = frame = state = known = null;
  thisTab.set("page", null);
  keepPlace(() => {
    byId("page-panel").remove();
    root.removeAttribute("data-covered");
  });
  dispatchEvent(new Event("resize"));
  focus(opener?.isConnected && opener !== document.body ? opener : byId("main"));
}

// Handlers for messages from the iframe. The page under review can forge them, so their content is
// only ever shown as text, or used as the location of a comment.
const HEARD = {
  loaded() {
    trouble = [];
    unload();
  },
  unloaded: unload,
  left: () => setPicking(false),
  async state({ path, source, places, marked }) {
    const last = state?.path;
    state = { path, source: { ...source } };
    if (!view.file)
      view.path = onDevServer(path)
        .replace(/^\w+:\/\/[^/]+/, "")
        .slice(0, 2000);
    if (path !== last) {
      await followLink();
      if (!view) return;
      draw();
      return sendPins();
    }
    drawPins([...places], isPicking() && marked);
    if (!places.some(({ id, box }) => id === toShow && box)) return;
    tell("show", { id: toShow });
    toShow = null;
  },
  async picked(pick) {
    if (!isPicking()) return;
    setPicking(false);
    await composeOn(pick, view.file ? state.source : { url: onDevServer(view.path) });
    sendPins();
  },
  "left out"({ address }) {
    const name = String(address).replace(/^.*\/p\/\w+\/\w+\/[^/]+\/(.*\.site-root)?/, "");
    if (leftOut.size < 1000) leftOut.add(name.replace(location.origin, "").slice(0, 80));
    draw();
  },
};

addEventListener("message", ({ source, data }) => {
  const isOurs = frame && source === frame.contentWindow;
  if (isOurs && Object.hasOwn(HEARD, data?.reviewtool)) HEARD[data.reviewtool](data);
});

addEventListener("securitypolicyviolation", ({ effectiveDirective, blockedURI }) => {
  if (!view || effectiveDirective !== "frame-src") return;
  trouble = [`The page tried to go to ${blockedURI || "another site"}. Reload brings it back.`];
  unload();
});

// After a live update, refetch the pinned comments, and reload a preview if the code has changed.
afterSwap(async () => {
  if (!known || known.version === root.dataset.version) return;
  const { stamp } = known;
  known.version = root.dataset.version;
  await learnPins().catch(() => {});
  if (view?.file && known.stamp !== stamp) load();
  else if (view) sendPins();
});

document.addEventListener("reviewtool:docked", () => {
  if (!view) return;
  sendPins();
  tell("show", { id: dockedPin() });
});
document.addEventListener("reviewtool:landed", () => {
  const element = landing();
  if (view && "covered" in root.dataset && !element?.querySelector(".pin-place")) {
    closePage();
    focus(element);
  } else if (view && element?.matches(".card:has(.pin-place)")) openPage({ card: element.id });
});
document.addEventListener("visibilitychange", () => view && !frame && !document.hidden && load());
addEventListener("pageshow", ({ persisted }) => persisted && view && closePage());
desktop.addEventListener("change", () => view && draw());
on("keydown", "#page-panel", (_, event) => {
  if (event.key !== "Escape") return;
  event.preventDefault();
  if (isPicking()) setPicking(false);
  else closePage();
});
on("click", "#page-close", closePage);
on("click", "#page-reload", load);
on("click", "#page-pin", () => setPicking(!isPicking()));
on("click", "#page-panel .pin", ({ dataset: { pin: card } }) =>
  card === dockedPin() ? dock(null) : showPin(card),
);
on("click", "[data-page-side]", ({ dataset }) => {
  view.side = dataset.pageSide;
  load();
});
on("click", "[data-page-width]", ({ dataset }) => {
  kept.set("page width", dataset.pageWidth);
  draw();
});
