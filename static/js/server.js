// Reading from the server, and showing when it cannot be reached.
import { byId, root } from "./dom.js";

export const OFFLINE = "Connection lost. Your drafts are kept, and the page will catch up.";
export const SIGNED_OUT = "This tab is signed out. Open the link that reviewtool printed.";
const OVER = "The review is finished, and its server has stopped. You can close this page.";
const OUTDATED = "The code changed after your verdict, and the review's server has stopped.";
const PATIENCE = 30_000;

// Builds every address that a script uses, as reviewtool/web/urls.py does for the server.
export function url(route, fields = {}) {
  const path = route === "events" ? "/events" : `/ui/${route}`;
  const query = new URLSearchParams(fields).toString();
  return query ? `${path}?${query}` : path;
}

// Every request names the span that the page is on.
export const spanHeader = { "Reviewtool-Span": encodeURIComponent(root.dataset.span) };

export function showConnection(problem) {
  const strip = byId("offline");
  strip.hidden = !problem;
  // An agent stops the server once the review is finished, and that is no fault.
  const isOver = problem === OFFLINE && Boolean(byId("finished"));
  const hasDrifted = Boolean(document.querySelector("#notices .warning[data-drift]"));
  strip.classList.toggle("warning", !isOver || hasDrifted);
  const ending = hasDrifted ? OUTDATED : OVER;
  strip.lastElementChild.textContent = isOver ? ending : (problem ?? "");
  root.toggleAttribute("data-offline", Boolean(problem));
}

// Only for reading. Every action goes through htmx, and actions.js takes it from there.
async function request(address) {
  let response;
  try {
    response = await fetch(address, { headers: spanHeader, signal: AbortSignal.timeout(PATIENCE) });
  } catch {
    throw new Error(OFFLINE);
  }
  if (response.status === 401) {
    showConnection(SIGNED_OUT);
    throw new Error(SIGNED_OUT);
  }
  if (!response.ok) throw new Error(explain(response.headers, await response.text()));
  return response;
}

export const fetchText = async (address) => (await request(address)).text();
export const fetchJson = async (address) => (await request(address)).json();

// A proxy's error page is not for showing.
export function explain(headers, body) {
  const isOurs = headers.get("content-type")?.startsWith("text/plain");
  return isOurs ? body : "The server could not do that. Try again.";
}
