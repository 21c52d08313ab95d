// Ages of messages, in the reader's own language and clock, and how long a wait has lasted.
import { all } from "./dom.js";
import { afterSwap } from "./swap.js";

const MINUTE = 60_000;

function age(date) {
  const minutes = Math.floor((Date.now() - date) / MINUTE);
  if (minutes < 1) return "now";
  if (minutes < 60) return `${minutes} min`;
  if (minutes < 24 * 60) return `${Math.floor(minutes / 60)} h`;
  return date.toLocaleDateString(undefined, { day: "numeric", month: "short" });
}

function show(within) {
  for (const time of all("time", within)) {
    const date = new Date(time.dateTime);
    if (!Number.isNaN(date.getTime())) time.textContent = age(date);
  }
}

function showWaits(within) {
  for (const wait of all("[data-since]", within)) {
    if (wait.dataset.since === "now") wait.dataset.since = Date.now() / 1_000;
    const seconds = Math.max(Math.floor(Date.now() / 1_000 - wait.dataset.since), 0);
    const minutes = Math.floor(seconds / 60);
    wait.textContent = minutes ? `${minutes} min ${seconds % 60} s` : `${seconds} s`;
  }
}

afterSwap(show);
afterSwap(showWaits);
setInterval(() => document.querySelector("[data-since]") && showWaits(document), 1_000);
setInterval(() => show(document), MINUTE);
