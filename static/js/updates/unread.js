// Marks the agent's reply or grade as read once it has been on screen in a tab that is in use.

import { isInUse } from "../core/activity.js";
import { all, byId } from "../core/dom.js";
import { post, url } from "../core/server.js";
import { beforeSheet } from "../core/sheet.js";
import { afterSwap } from "../core/swap.js";
import { isReadable, lastWordsOn } from "../navigation/jump.js";

const AT_REST = 600; // A reply on screen counts as read after this many ms without scrolling.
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
  if (document.hidden || !isInUse() || byId("sheet").open) return;
  // A comment behind the preview panel has `visibility: hidden`, and must not count as read.
  const isCovered = (card) => getComputedStyle(card).visibility === "hidden";
  const unread = all("[data-card][data-unread]").filter((card) => !isCovered(card));
  return Promise.all(unread.filter((card) => isReadable(lastWordsOn(card))).map(report));
}

function lookSoon() {
  clearTimeout(timer);
  timer = setTimeout(look, AT_REST);
}

for (const type of ["scroll", "resize", "click"])
  addEventListener(type, lookSoon, { passive: true });
byId("sheet").addEventListener("close", lookSoon);
document.addEventListener("visibilitychange", lookSoon);
document.addEventListener("reviewtool:activity", lookSoon);
document.addEventListener("reviewtool:landed", look);
afterSwap(lookSoon);
// Mark visible replies as read before the Finish dialog opens, so they are not listed as unread.
beforeSheet((address) => address === url("finish") && look());
