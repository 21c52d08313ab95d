// Fetches what the server may finish after the page has loaded: the summary, moved code, warnings
// about risky edits, the file order, and the agent's walkthrough (tour).
import { all, byId, focus, on, parse, root, topOf } from "../core/dom.js";
import { notePlace, stuckTop } from "../core/place.js";
import { fetchJson, fetchText, url } from "../core/server.js";
import { closeSheet } from "../core/sheet.js";
import { afterSwap, swap } from "../core/swap.js";
import { toast } from "../core/toast.js";
import { refresh, relist } from "../diff/files.js";
import { loadTree } from "../diff/tree.js";

let known = {};
let offered = null;
let asked = null;
let running = Promise.resolve();

const isBehind = (file) => file.dataset.findings !== (known.files[file.id] ?? "");
const drawnFiles = () => all(".file:not([data-lazy])");

async function catchUp() {
  const { version } = root.dataset;
  if (asked === version) return;
  const found = await fetchJson(url("findings", { known: known.stamp ?? "" }));
  if (found.files) {
    const list = byId("files").dataset;
    const isOtherTour = found.tour !== list.tour;
    if (found.order !== list.order && !isOtherTour) relist(await fetchText(url("list")));
    swap(parse(found.brief).children);
    known = found;
    root.toggleAttribute("data-ui-tour-offered", isOtherTour);
    if (isOtherTour) offerTour();
    else await loadTree();
  }
  if (found.complete) asked = version;
  else catchUpSoon();
  await refresh(
    drawnFiles()
      .filter(isBehind)
      .map((file) => file.id),
  );
}

function catchUpSoon() {
  running = running.then(catchUp).catch(() => {});
}

// Offers the agent's walkthrough in a toast, since applying it unasked would reorder the files.
function offerTour() {
  if (offered === known.tour) return;
  offered = known.tour;
  toast("The agent has written a tour.", { label: "Take it", run: takeTour }, { silent: true });
}

async function takeTour() {
  try {
    relist(await fetchText(url("list")), { withTour: true });
  } catch (error) {
    return toast(error.message);
  }
  closeSheet();
  delete root.dataset.uiTourOffered;
  focus(byId("brief"));
  scrollTo(0, 0);
  loadTree().catch(() => {});
}

on("click", "[data-take-tour]", takeTour);

on("click", "[data-to-chapter]", (button) => {
  const chapter = byId(button.dataset.toChapter);
  if (!chapter) return;
  history.replaceState({ places: notePlace() }, "");
  focus(chapter);
  scrollBy(0, topOf(chapter) - stuckTop());
  history.pushState({ places: notePlace() }, "");
});

// Refetch a file that the server rendered before it finished detecting moved code and risky edits.
afterSwap((element) => {
  if (!element.matches(".file[data-unsearched]") || asked !== root.dataset.version) return;
  queueMicrotask(() => refresh([element.id]));
});

new MutationObserver(catchUpSoon).observe(root, {
  attributeFilter: ["data-version", "data-ready"],
});
addEventListener("online", catchUpSoon);
