// The inbox page's entry point. htmx fetches the list of reviews and the dialogs.
import "../js/core/activity.js";
import { showAges } from "../js/core/ages.js";
import "../js/core/session.js";
import htmx from "../vendor/htmx/htmx.esm.min.js";
import { showCount } from "./count.js";
import { canNotify, follow, isNotifying, setNotifying } from "./stream.js";

const OFFLINE = "Connection lost. The list will catch up.";
const NO_ANSWER = "The server did not answer. Try again.";
const BLOCKED = "This browser blocks notifications from here. Allow them in its site settings.";
const MOMENT = 500;

const byId = (id) => document.getElementById(id);
const sheet = byId("sheet");
const order = () => [...document.querySelectorAll(".reviews li")].map((row) => row.id).join();
let shownOrder = order();

Object.assign(htmx.config, { history: false, morphIgnore: ["data-htmx-powered", "open"] });

function say(text) {
  byId("offline").textContent = text;
  byId("offline").hidden = !text;
}

function showProblem(text) {
  if (!sheet.open) return say(text);
  sheet.querySelector(".problem")?.remove();
  const line = Object.assign(document.createElement("p"), { className: "problem", role: "alert" });
  line.textContent = text;
  (sheet.querySelector("#url") ?? sheet.querySelector(".sheet-content > :last-child")).after(line);
}

async function findOutWhy() {
  const response = await fetch("menu").catch(() => null);
  if (response?.status === 401) location.reload();
  else if (!response?.ok) say(OFFLINE);
}

function hear(state) {
  if (!state) return findOutWhy();
  say("");
  showCount(state.waiting.length);
  // The server rereads diffs and runs only when the list is fetched, so do that on heartbeats too.
  const isOld = state.version !== byId("list").dataset.version;
  if (isOld || !document.hidden) htmx.trigger(byId("search"), "news");
  const code = sheet.open && sheet.querySelector("[data-browsers]");
  if (code && state.browsers > code.dataset.browsers) htmx.ajax("GET", "browsers", "#sheet");
}

function showSheet() {
  if (!sheet.firstElementChild) return sheet.close();
  if (!sheet.open) sheet.showModal();
  byId("sheet-title").focus();
  showSwitch();
}

function showSwitch() {
  byId("notify-here")?.toggleAttribute("hidden", !canNotify);
  byId("notify-here")?.setAttribute("aria-checked", isNotifying());
}

// Ignores taps briefly after the list is reordered, so that none opens the wrong review.
function guardTaps() {
  if (shownOrder === order()) return;
  shownOrder = order();
  if (document.activeElement === byId("search")) return;
  const main = document.querySelector("main");
  main.dataset.uiFresh = "";
  setTimeout(() => delete main.dataset.uiFresh, MOMENT);
}

document.addEventListener("htmx:after:request", (event) => {
  const { response, text } = event.detail.ctx;
  if (response.status < 400) return;
  event.preventDefault();
  if (response.status === 401) location.reload();
  else showProblem(response.headers.get("content-type")?.includes("plain") ? text : NO_ANSWER);
});
document.addEventListener("htmx:error", ({ target }) => {
  if (target !== byId("search")) showProblem(NO_ANSWER);
});
document.addEventListener("htmx:after:swap", ({ detail }) => {
  showAges(document);
  if (detail.ctx.target === sheet) showSheet();
  else guardTaps();
});
sheet.addEventListener("click", async ({ target }) => {
  if (target === sheet || target.closest("[data-dismiss]")) sheet.close();
  if (!target.closest("#notify-here")) return;
  await setNotifying(!isNotifying());
  showSwitch();
  if (Notification.permission === "denied") showProblem(BLOCKED);
});
addEventListener("click", ({ target }) => {
  const mode = target.closest("[data-deleting]")?.dataset.deleting;
  if (mode) byId("deleting").hidden = mode === "off";
});
addEventListener("keydown", (event) => {
  if (event.key !== "/" || sheet.open || event.target.matches("input")) return;
  event.preventDefault();
  byId("search").focus();
});

showAges(document);
follow(location.href, hear);
document.documentElement.dataset.ready = "";
