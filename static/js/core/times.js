// Keeps the times on the page current: the ages of messages, and the timers of running model calls.
import { showAges } from "./ages.js";
import { all } from "./dom.js";
import { afterSwap } from "./swap.js";

function showWaits(within) {
  for (const wait of all("[data-since]", within)) {
    if (wait.dataset.since === "now") wait.dataset.since = Date.now() / 1_000;
    const seconds = Math.max(Math.floor(Date.now() / 1_000 - wait.dataset.since), 0);
    const minutes = Math.floor(seconds / 60);
    wait.textContent = minutes ? `${minutes} min ${seconds % 60} s` : `${seconds} s`;
  }
}

afterSwap(showAges);
afterSwap(showWaits);
setInterval(() => document.querySelector("[data-since]") && showWaits(document), 1_000);
