// The one dialog. It shows whatever fragment a `data-sheet` button names, and keeps it live.
import { byId, focus, isShown, on, parse } from "./dom.js";
import { fetchText } from "./server.js";
import { decorate, swap } from "./swap.js";
import { placeToast, toast } from "./toast.js";

const sheet = byId("sheet");
const routeOf = (url) => url?.split("?")[0];
let shown = null;
let asked = null;
let opener = null; // a tap does not focus a button, so the browser cannot return to it by itself

const preparers = [];
// The work gets the sheet's address, and the sheet is fetched once it is done.
export const beforeSheet = (work) => preparers.push(work);

export const shownSheet = () => (sheet.open ? shown : null);

// Resolves to whether it is shown.
export async function openSheet(url, from = document.activeElement) {
  asked = url;
  let body;
  try {
    await Promise.all(preparers.map((work) => work(url)));
    body = parse(await fetchText(url)).firstElementChild;
  } catch (error) {
    return toast(error.message);
  }
  if (asked !== url) return;
  const again = sheet.open && routeOf(shown) === routeOf(url);
  shown = asked = body.dataset.address ?? url;
  if (again) swap([body]);
  else show(body, from);
  return true;
}

function show(body, from) {
  byId("sheet-body").replaceWith(body);
  if (!sheet.open) {
    opener = from === document.body ? byId("main") : from;
    sheet.showModal();
  }
  sheet.scrollTop = 0;
  decorate(body);
  focus(body.querySelector("[data-first-focus]") ?? byId("sheet-title"));
}

export function closeSheet() {
  asked = null;
  if (!sheet.open) return;
  sheet.close();
  afterClosing();
}

function afterClosing() {
  placeToast();
  if (opener) focus([opener, byId(opener.id), byId("main")].find(isShown));
  opener = null;
}

export async function refreshSheet() {
  if (sheet.open && asked === shown && !("still" in byId("sheet-body").dataset))
    await openSheet(shown);
}

// "close" comes late, and would take the focus back from a key pressed right after Escape.
sheet.addEventListener("cancel", (event) => event.defaultPrevented || closeSheet());
sheet.addEventListener("close", () => {
  if (sheet.open) return;
  if (asked === shown) asked = null;
  afterClosing();
  byId("sheet-body").replaceChildren();
});
// A press on the backdrop lands on the dialog itself.
sheet.addEventListener("click", (event) => event.target === sheet && closeSheet());
on("click", "[data-sheet]", (button) => openSheet(button.dataset.sheet, button));
on("click", "[data-dismiss]", closeSheet);
