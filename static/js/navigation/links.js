// Handles links within the page, and restores the scroll position after Back or a reload.
import { byId, on } from "../core/dom.js";
import { notePlace, returnTo } from "../core/place.js";
import { closeSheet } from "../core/sheet.js";
import { thisTab } from "../core/storage.js";
import { toast } from "../core/toast.js";
import { reopenLines } from "../diff/files.js";
import { jump, reveal, targetOf } from "./jump.js";

// The storage key of the scroll position. It differs by round, so a new round opens at its top.
const PLACE = `place ${byId("round").dataset.round ?? 1}`;

export async function goBackTo(places) {
  const [first] = places;
  if (!first) return;
  const card = first.id?.startsWith("card-") ? first.id : null;
  if (!byId(card)) await reveal({ file: first.file, card, side: first.side, line: first.line });
  returnTo(places);
}

// Scrolls to the saved position after a reload, or to the URL's fragment in a newly opened link.
export async function resumePlace() {
  const places = thisTab.get(PLACE);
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
const savePlace = () => thisTab.set(PLACE, scrollY ? notePlace() : null);
addEventListener("pagehide", savePlace);
document.addEventListener("visibilitychange", savePlace);

addEventListener("popstate", ({ state }) => {
  // Close the dialog, unless this history entry is a code lookup, which the dialog displays.
  if (!state?.peek) closeSheet();
  const linked = targetOf(location.hash);
  if (state?.places) goBackTo(state.places).catch((error) => toast(error.message));
  else if (linked && !state?.peek) jump(linked);
});

on("click", "a[data-jump]", (link, event) => {
  if (event.ctrlKey || event.metaKey) return;
  event.preventDefault();
  follow(targetOf(link.getAttribute("href"), link.dataset.jump));
});
