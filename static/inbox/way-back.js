// Runs on a review's page if the browser is signed in to all reviews. Shows how many others wait,
// and links to the next one after a verdict, or to a newer review that replaced this one.
import { byId, make } from "../js/core/dom.js";
import { afterSwap } from "../js/core/swap.js";
import { follow } from "./stream.js";

const back = byId("back");
const own = location.pathname.split("/").at(-2);
const words = make("span", { role: "status" });
const link = make("a", { className: "button primary" });
const close = make("button", {
  className: "quiet square",
  textContent: "×",
  ariaLabel: "Stay here",
});
const onward = make("div", { id: "onward", className: "strip", hidden: true });
onward.append(words, link, close);
byId("toast").after(onward);

let inbox = { waiting: [], replaced: {} };
let isJudged = false;
let declined = null; // The key of a replacement that the reviewer chose not to open.

function show() {
  const count = inbox.waiting.filter((key) => key !== own).length;
  const others = count === 1 ? "1 other review waits" : `${count} other reviews wait`;
  back.lastElementChild.textContent = count || "";
  back.ariaLabel = count ? `Inbox: ${others}` : "Inbox";
  const newer = inbox.replaced[own];
  const next = count ? [`${others}.`, "Next review"] : ["Nothing else waits for you.", "Inbox"];
  const [text, label] = newer ? ["A new review replaced this one.", "Open it"] : next;
  // Screen readers announce every write to a `status` element, so skip unchanged text.
  if (words.textContent !== text) [words.textContent, link.textContent] = [text, label];
  link.href = back.href + (newer ? `r/${newer}/` : `next?after=${own}`);
  onward.hidden = !((newer && newer !== declined) || (isJudged && byId("finished")));
}

// Record the verdict when it is sent, since the server may store it even if the response is lost.
document.addEventListener("htmx:before:request", ({ detail: { ctx } }) => {
  if (ctx.sourceElement.closest("#verdict")) isJudged = true;
});
document.addEventListener("htmx:after:request", show);
close.addEventListener("click", () => {
  [isJudged, declined] = [false, inbox.replaced[own]];
  show();
});
afterSwap(show);
show();
follow(back.href, (state) => {
  inbox = state ?? inbox;
  show();
});
