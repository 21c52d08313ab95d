// The page's one dialog, called the sheet. A `data-sheet="URL"` button loads its HTML into it.
import { byId, focus, isShown, on, parse } from "./dom.js";
import { fetchText } from "./server.js";
import { decorate, swap } from "./swap.js";
import { placeToast, toast } from "./toast.js";

const sheet = byId("sheet");
const routeOf = (url) => url?.split("?")[0];
let shown = null;
let asked = null;
// The button that opened the dialog, which gets the focus back on close. A tap does not focus a
// button, so the browser cannot do this itself.
let opener = null;

const preparers = [];
// Registers `work(url)`, which is awaited each time before the dialog fetches its content.
export const beforeSheet = (work) => preparers.push(work);

export const shownSheet = () => (sheet.open ? shown : null);

// Returns the dialog's body if it is showing a whole file, and otherwise null.
export const peekedFile = () => (sheet.open && byId("peek-file") ? byId("sheet-body") : null);

// Loads `url` into the dialog, and resolves to true once it is shown. If the same route is open
// already, it is updated in place and keeps its scroll position, unless `afresh` is set.
export async function openSheet(url, from = document.activeElement, { afresh = false } = {}) {
  asked = url;
  let body;
  try {
    await Promise.all(preparers.map((work) => work(url)));
    body = parse(await fetchText(url)).firstElementChild;
  } catch (error) {
    return toast(error.message);
  }
  if (asked !== url) return;
  const again = !afresh && sheet.open && routeOf(shown) === routeOf(url);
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

// Close the dialog as soon as Escape fires `cancel`. Restoring the focus on the later `close` event
// could take it from whatever the next key press had focused.
sheet.addEventListener("cancel", (event) => event.defaultPrevented || closeSheet());
sheet.addEventListener("close", () => {
  if (sheet.open) return;
  if (asked === shown) asked = null;
  afterClosing();
  byId("sheet-body").replaceChildren();
});
sheet.addEventListener("click", (event) => event.target === sheet && closeSheet());
on("click", "[data-sheet]", (button) => openSheet(button.dataset.sheet, button));
on("click", "[data-dismiss]", closeSheet);
