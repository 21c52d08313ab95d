// Handles the result of every htmx request: it updates the page, or shows what went wrong.

import {
  beginSending,
  catchUpWithRevision,
  failSending,
  finishSending,
  unsent,
} from "../comments/drafts.js";
import { byId, focus, make, parse, withCode } from "../core/dom.js";
import { explain, post, SIGNED_OUT, spanHeader } from "../core/server.js";
import { closeSheet, openSheet } from "../core/sheet.js";
import { swap } from "../core/swap.js";
import { announce, toast } from "../core/toast.js";
import { isReadable, jump } from "../navigation/jump.js";
import { sync } from "./live.js";

const NO_ANSWER = "The server did not answer. Nothing you wrote is lost: try again.";

// Each button's or form's pending request, so that a second tap does not send it again.
const busy = new WeakMap();

// True if this request repeats one still pending from the same form, or the same button and URL.
// The URL matters because a live update can turn a Resolve button into Reopen.
function isRepeated({ sourceElement: source, request }) {
  const earlier = busy.get(source);
  return earlier && (source.matches("form") || earlier.request.action === request.action);
}

function showProblem(source, text) {
  const line = source.closest("form")?.querySelector("[data-problem]");
  if (line && source.isConnected) line.replaceChildren(...withCode(text));
  else if (text && !source.matches("[data-quiet]")) toast(text);
}

function problemWith({ response, text }) {
  if (!response || text === undefined) return NO_ANSWER;
  if (response.status === 401) return SIGNED_OUT;
  return response.status < 300 ? null : explain(response.headers, text);
}

// Scrolls to show as much of a quiz answer's explanation as fits, keeping its grade in view.
function showVerdict(card) {
  for (const part of ["[data-next]", ".why", ".verdict"]) {
    card?.querySelector(part)?.scrollIntoView({ block: "nearest" });
  }
}

function saveFile({ name, content: base64 }) {
  const bytes = Uint8Array.from(atob(base64), (each) => each.charCodeAt(0));
  const href = URL.createObjectURL(new Blob([bytes], { type: "application/octet-stream" }));
  make("a", { href, download: name }).click();
  setTimeout(() => URL.revokeObjectURL(href), 60_000);
}

async function failed({ sourceElement: source, sending, response }, problem) {
  const isRefused = response?.status === 400;
  if (sending) failSending(sending, { isRefused });
  // The server often refuses because the page is out of date, so the page is updated first.
  if (problem !== NO_ANSWER && problem !== SIGNED_OUT) await sync();
  if (sending && isRefused) catchUpWithRevision(sending);
  showProblem(source, problem);
  if (sending && problem === NO_ANSWER) sync();
}

async function succeeded(source, sending, outcome) {
  const isTyping = sending && Object.keys(unsent(sending)).length;
  if (source.matches("[data-close]") && source.closest("dialog") && !isTyping) closeSheet();
  const answered = source.matches(".answer") && source.closest(".card")?.id;
  // Note the scroll position, to skip scrolling to the quiz result if the reviewer moves on.
  const scrolled = scrollY;
  await sync();
  if (answered && Math.abs(scrollY - scrolled) < innerHeight / 4) showVerdict(byId(answered));
  const isEmpty = finishSending(source, sending);
  if (outcome.sheet) await openSheet(outcome.sheet);
  if (outcome.file) saveFile(outcome.file);
  if (outcome.jump) await jump(outcome.jump);
  if (outcome.focus && isEmpty && !byId("composer")) focus(byId(outcome.focus));
  if (outcome.toast) acknowledge(outcome);
}

// Shows the server's confirmation as a toast. If the affected comment or question is in view and
// there is no Undo or Reopen to offer, it is only announced to screen readers.
function acknowledge(outcome) {
  const [card, offer] = [byId(outcome.about), offerIn(outcome)];
  if (card && isReadable(card) && !offer && !byId("sheet").open) announce(outcome.toast);
  else toast(outcome.toast, offer);
}

function offerIn({ undo, reopen }) {
  if (reopen) return { label: "Reopen", run: () => post(reopen) };
  return undo && { label: "Undo", run: () => post(undo) };
}

document.addEventListener("htmx:config:request", (event) => {
  const { ctx } = event.detail;
  const { sourceElement: source, request } = ctx;
  // `data-patience` sets a longer timeout, in seconds, for a slow request such as one to GitHub.
  const patience = source.closest("[data-patience]")?.dataset.patience;
  if (patience) request.timeout = `${patience}s`;
  Object.assign(request.headers, spanHeader);
  if (request.method === "GET") return;
  if (isRepeated(ctx)) return event.preventDefault();
  showProblem(source, "");
  ctx.sending = source.dataset.draft ? beginSending(source) : null;
  if (ctx.sending) request.body.set("key", ctx.sending.key);
  if (ctx.sending?.revision) request.body.set("revision", ctx.sending.revision);
  busy.set(source, ctx);
  source.dispatchEvent(new Event("reviewtool:sending"));
});

// Handles the reply to an `hx-get`: each of its elements replaces the one with the same id.
function fetched(ctx) {
  const { sourceElement: source, request, text } = ctx;
  const wasReplaced = request.signal?.aborted && request.signal.reason !== "timeout";
  if (!source.isConnected || wasReplaced) return;
  const problem = problemWith(ctx);
  if (problem) showProblem(source, problem);
  else swap(parse(text).children);
}

document.addEventListener("htmx:finally:request", async ({ detail: { ctx } }) => {
  if (ctx.request.method === "GET") return fetched(ctx);
  const source = ctx.sourceElement;
  const problem = problemWith(ctx);
  try {
    if (problem) await failed(ctx, problem);
    else await succeeded(source, ctx.sending, JSON.parse(ctx.text));
  } finally {
    if (busy.get(source) === ctx) busy.delete(source);
    source.dispatchEvent(new CustomEvent("reviewtool:done", { detail: !problem }));
  }
});
