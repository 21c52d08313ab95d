// Tells the server when the agent's last words on a card have been on screen.
import { post } from "./actions.js";
import { all, byId } from "./dom.js";
import { isReadable, lastWordsOn } from "./jump.js";
import { url } from "./server.js";
import { afterSwap } from "./swap.js";

const AT_REST = 600; // what only flies past has not been read
const reported = new Set();
let timer = null;

async function report(card) {
  const { id, unread: seq } = card.dataset;
  const name = `${id} ${seq}`;
  if (reported.has(name)) return;
  reported.add(name);
  if (!(await post(url("seen", { id, seq }), {}, { quiet: true }))) reported.delete(name);
}

function look() {
  if (document.hidden || byId("sheet").open) return;
  for (const card of all("[data-card][data-unread]")) {
    if (isReadable(lastWordsOn(card))) report(card);
  }
}

function lookSoon() {
  clearTimeout(timer);
  timer = setTimeout(look, AT_REST);
}

for (const type of ["scroll", "resize", "click"])
  addEventListener(type, lookSoon, { passive: true });
byId("sheet").addEventListener("close", lookSoon);
document.addEventListener("visibilitychange", lookSoon);
document.addEventListener("reviewtool:landed", look);
afterSwap(lookSoon);
