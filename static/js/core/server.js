// Makes requests to the server, and shows a banner when it cannot be reached.
import htmx from "../../vendor/htmx/htmx.esm.min.js";
import { byId, make, root, withCode } from "./dom.js";

export const OFFLINE = "Connection lost. Your drafts are kept, and the page will catch up.";
export const SIGNED_OUT =
  "paired" in root.dataset
    ? "This browser is no longer paired. To pair it, run `reviewtool inbox`."
    : "This link was withdrawn. For a new one, run `reviewtool` in the repository.";
const CLOSED = "This review was closed. To open it again, run `reviewtool` in its repository.";
const DELETED = "This review was deleted.";
const OVER = "The review is finished and closed. You can leave this page.";
const OUTDATED = "The code changed after your verdict, and the review is closed.";
const PATIENCE = 30_000;

// Returns the relative URL of a server route. reviewtool/web/urls.py does the same for templates.
export function url(route, fields = {}) {
  const path = route === "events" ? "events" : `ui/${route}`;
  const query = new URLSearchParams(fields).toString();
  return query ? `${path}?${query}` : path;
}

// The header that tells the server which diff is displayed, such as one round or one commit.
export const spanHeader = { "Reviewtool-Span": encodeURIComponent(root.dataset.span) };

// Picks the message for a failed connection. `response` is null if the server did not answer.
export const whyUnreachable = (response) =>
  ({ 401: SIGNED_OUT, 404: DELETED, 503: CLOSED })[response?.status] ?? OFFLINE;

export function showConnection(problem) {
  const strip = byId("offline");
  strip.hidden = !problem;
  // A review is normally closed after its verdict, which is no error. Unless this browser is signed
  // in to the inbox, the server may then exit, so a lost connection also counts as closed.
  const isClosed = problem === CLOSED || (problem === OFFLINE && !("paired" in root.dataset));
  const isOver = isClosed && Boolean(byId("finished"));
  const hasDrifted = Boolean(document.querySelector("#notices .warning[data-drift]"));
  strip.classList.toggle("warning", !isOver || hasDrifted);
  const ending = hasDrifted ? OUTDATED : OVER;
  strip.lastElementChild.replaceChildren(...withCode(isOver ? ending : (problem ?? "")));
  root.toggleAttribute("data-offline", Boolean(problem));
}

// Fetches `address`. On any failure, throws an error whose message is fit to show to the reviewer.
async function request(address, options) {
  let response;
  try {
    const signal = AbortSignal.timeout(PATIENCE);
    response = await fetch(address, { headers: spanHeader, signal, ...options });
  } catch {
    throw new Error(OFFLINE);
  }
  if (response.status === 401) {
    showConnection(SIGNED_OUT);
    throw new Error(SIGNED_OUT);
  }
  if (response.status === 503) throw new Error(CLOSED);
  if (!response.ok) throw new Error(explain(response.headers, await response.text()));
  return response;
}

export const fetchText = async (address) => (await request(address)).text();
export const fetchJson = async (address) => (await request(address)).json();

// Posts a form and returns the JSON reply. Unlike `post`, it does not update the page afterwards.
export async function postForm(address, fields, options) {
  const body = new URLSearchParams(fields);
  return (await request(address, { method: "POST", body, ...options })).json();
}

// POSTs through htmx, so that the page is updated afterwards, and resolves to true on success. With
// `quiet`, a failure shows no message.
export function post(address, values = {}, { quiet = false } = {}) {
  const source = make("span", { hidden: true });
  source.toggleAttribute("data-quiet", quiet);
  document.body.append(source);
  return new Promise((resolve) => {
    source.addEventListener("reviewtool:done", ({ detail: worked }) => {
      source.remove();
      resolve(worked);
    });
    htmx.ajax("POST", address, { source, values, swap: "none" });
  });
}

// Returns the message for an error response. An HTML body is ignored, as it may come from a proxy.
export function explain(headers, body) {
  const isOurs = headers.get("content-type")?.startsWith("text/plain");
  return isOurs ? body : "The server could not do that. Try again.";
}
