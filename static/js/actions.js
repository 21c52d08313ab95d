// What happens around a request that htmx makes: the page catches up, or says what went wrong.
import htmx from "../vendor/htmx/htmx.esm.min.js";
import { closeDisclosure } from "./disclosure.js";
import { byId, focus, make, parse, withCode } from "./dom.js";
import { saveFile } from "./download.js";
import { beginSending, catchUpWithRevision, endSending, failSending, unsent } from "./drafts.js";
import { jump } from "./jump.js";
import { sync } from "./live.js";
import { explain, SIGNED_OUT, spanHeader } from "./server.js";
import { closeSheet, openSheet } from "./sheet.js";
import { swap } from "./swap.js";
import { toast } from "./toast.js";

const NO_ANSWER = "The server did not answer. Nothing you wrote is lost: try again.";

// From the tap until the page has caught up, a second tap would send the same text again.
const busy = new WeakMap();

// News can turn a button into its opposite before the answer comes, and that is another action.
function isRepeated({ sourceElement: source, request }) {
  const earlier = busy.get(source);
  return earlier && (source.matches("form") || earlier.request.action === request.action);
}

// For a script's own action; a template uses hx-post. Resolves to whether it worked.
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

// As much of the explanation as fits, and the verdict in any case.
function showVerdict(card) {
  for (const part of ["[data-next]", ".why", ".verdict"]) {
    card?.querySelector(part)?.scrollIntoView({ block: "nearest" });
  }
}

// Clears what is now stored, and says whether that was all. The form may have left the page.
export function finishSending(source, sending) {
  const isEmpty = sending ? endSending(sending) : true;
  if (!sending && source.matches("form")) source.reset();
  const disclosure = source?.closest(".disclosure");
  if (isEmpty && disclosure?.isConnected) closeDisclosure(disclosure);
  source?.dispatchEvent(new CustomEvent("reviewtool:sent", { detail: { isEmpty } }));
  return isEmpty;
}

async function failed({ sourceElement: source, sending, response }, problem) {
  const isRefused = response?.status === 400;
  if (sending) failSending(sending, { isRefused });
  // A refusal often means that the page is behind.
  if (problem !== NO_ANSWER && problem !== SIGNED_OUT) await sync();
  if (sending && isRefused) catchUpWithRevision(sending);
  showProblem(source, problem);
  if (sending && problem === NO_ANSWER) sync(); // which finds out whether it was stored
}

async function succeeded(source, sending, outcome) {
  const isTyping = sending && Object.keys(unsent(sending)).length;
  if (source.matches("[data-close]") && source.closest("dialog") && !isTyping) closeSheet();
  const answered = source.matches(".answer") && source.closest(".card")?.id;
  const scrolled = scrollY; // one who scrolls on meanwhile is not pulled back
  await sync();
  if (answered && Math.abs(scrollY - scrolled) < innerHeight / 4) showVerdict(byId(answered));
  const isEmpty = finishSending(source, sending);
  if (outcome.sheet) await openSheet(outcome.sheet);
  if (outcome.file) saveFile(outcome.file);
  if (outcome.jump) await jump(outcome.jump);
  if (outcome.focus && isEmpty && !byId("composer")) focus(byId(outcome.focus));
  if (outcome.toast) toast(outcome.toast, offerIn(outcome));
}

function offerIn({ undo, reopen }) {
  if (reopen) return { label: "Reopen", run: () => post(reopen) };
  return undo && { label: "Undo", run: () => post(undo) };
}

document.addEventListener("htmx:config:request", (event) => {
  const { ctx } = event.detail;
  const { sourceElement: source, request } = ctx;
  // `data-patience` is in seconds, for a request that waits on another program.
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

// What hx-get fetches takes the place of the elements with its ids.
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
