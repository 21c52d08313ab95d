// What happens after htmx has posted an action: the page catches up, or says what went wrong.
import htmx from "../vendor/htmx/htmx.esm.min.js";
import { closeDisclosure } from "./disclosure.js";
import { byId, focus, make, parse } from "./dom.js";
import { saveFile } from "./download.js";
import { clearDraft, sendKey } from "./drafts.js";
import { jump } from "./jump.js";
import { sync } from "./live.js";
import { explain, SIGNED_OUT } from "./server.js";
import { closeSheet, openSheet } from "./sheet.js";
import { swap } from "./swap.js";
import { toast } from "./toast.js";

const NOT_SENT = "That did not reach the server. Nothing you wrote is lost: try again.";

export function showProblem(source, text) {
  const line = source.closest("form")?.querySelector("[data-problem]");
  if (line && source.isConnected) line.textContent = text;
  else if (text) toast(text);
}

// As much of the explanation as fits, and the verdict in any case.
function showVerdict(card) {
  for (const part of [".why", ".verdict"])
    card?.querySelector(part)?.scrollIntoView({ block: "nearest" });
}

async function succeeded(source, outcome) {
  if (source.matches("[data-close]")) closeSheet();
  clearDraft(source);
  const answered = source.matches(".answer") && source.closest(".card").id;
  const scrolled = scrollY; // one who scrolls on meanwhile is not pulled back
  await sync();
  if (answered && Math.abs(scrollY - scrolled) < innerHeight / 4) showVerdict(byId(answered));
  const disclosure = source.closest(".disclosure");
  if (source.matches("form")) source.reset();
  if (disclosure?.isConnected) closeDisclosure(disclosure);
  source.dispatchEvent(new Event("reviewtool:sent"));
  if (outcome.sheet) await openSheet(outcome.sheet);
  if (outcome.file) saveFile(outcome.file);
  if (outcome.jump) await jump(outcome.jump);
  if (outcome.focus) focus(byId(outcome.focus));
  if (outcome.toast)
    toast(outcome.toast, outcome.undo && { label: "Undo", run: () => post(outcome.undo) });
}

// For a button that a script makes. One in a template just has hx-post.
export function post(address, values = {}) {
  const source = make("span", { hidden: true });
  document.body.append(source);
  source.addEventListener("reviewtool:done", () => source.remove());
  return htmx.ajax("POST", address, { source, values, swap: "none" });
}

// From the tap until the page has caught up, a second tap would send the same text again.
const busy = new WeakSet();

document.addEventListener("htmx:config:request", (event) => {
  const { sourceElement: source, request } = event.detail.ctx;
  if (request.method === "GET") return;
  if (busy.has(source)) return event.preventDefault();
  busy.add(source);
  showProblem(source, "");
  if (source.dataset.draft) request.body.set("key", sendKey(source));
});

document.addEventListener("htmx:finally:request", async (event) => {
  const { sourceElement: source, request, response, text } = event.detail.ctx;
  // What hx-get fetches takes the place of the elements with its ids.
  if (request.method === "GET")
    return response?.status === 200 && text && swap(parse(text).children);
  try {
    if (!response || text === undefined) showProblem(source, NOT_SENT);
    else if (response.status === 401) showProblem(source, SIGNED_OUT);
    else if (response.status < 300) await succeeded(source, JSON.parse(text));
    else {
      await sync();
      showProblem(source, explain(response.headers, text));
    }
  } finally {
    busy.delete(source);
    source.dispatchEvent(new Event("reviewtool:done"));
  }
});
