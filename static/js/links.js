// Links within the page, and getting back to a place: by Back, or after a reload.
import { byId, on } from "./dom.js";
import { reopenLines } from "./files.js";
import { jump, reveal, targetOf } from "./jump.js";
import { notePlace, returnTo } from "./place.js";
import { closeSheet } from "./sheet.js";
import { thisTab } from "./storage.js";
import { toast } from "./toast.js";

export async function goBackTo(places) {
  const [first] = places;
  if (!first) return;
  const card = first.id?.startsWith("card-") ? first.id : null;
  if (!byId(card)) await reveal({ file: first.file, card, side: first.side, line: first.line });
  returnTo(places);
}

// After a reload the place wins; a link that is opened afresh goes where it points.
export async function resumePlace() {
  const places = thisTab.get("place");
  const reloaded = performance.getEntriesByType("navigation")[0]?.type !== "navigate";
  const linked = targetOf(location.hash);
  await reopenLines();
  await (linked && !(reloaded && places) ? jump(linked) : goBackTo(places ?? []));
}

async function follow(target) {
  closeSheet();
  history.replaceState({ ...history.state, places: notePlace() }, "");
  await jump(target);
  history.pushState({ places: notePlace() }, "");
}

history.scrollRestoration = "manual";
let keepsPlace = true;
const savePlace = () => thisTab.set("place", keepsPlace && scrollY ? notePlace() : null);
addEventListener("pagehide", savePlace);
document.addEventListener("visibilitychange", savePlace);

// Scrolling to the top first would not do: an update can scroll the page again before it has gone.
export function openAtTop(address) {
  keepsPlace = false;
  location.assign(address);
}

addEventListener("pageshow", () => {
  keepsPlace = true;
});

addEventListener("popstate", ({ state }) => {
  if (!state?.peek) closeSheet(); // peek.js shows that step
  const linked = targetOf(location.hash);
  if (state?.places) goBackTo(state.places).catch((error) => toast(error.message));
  else if (linked && !state?.peek) jump(linked);
});

on("click", "a[data-jump]", (link, event) => {
  if (event.ctrlKey || event.metaKey) return;
  event.preventDefault();
  follow(targetOf(link.getAttribute("href"), link.dataset.jump));
});
