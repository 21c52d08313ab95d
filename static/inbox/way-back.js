// Runs on a review's page if the browser is signed in to all reviews. It shows how many others are
// waiting, and offers the next one after a verdict.
import { byId, make } from "../js/core/dom.js";
import { afterSwap } from "../js/core/swap.js";
import { follow } from "./stream.js";

const back = byId("back");
const own = location.pathname.split("/").at(-2);
const words = make("span", { role: "status" });
const link = make("a", { className: "button primary", href: `${back.href}next?after=${own}` });
const close = make("button", {
  className: "quiet square",
  textContent: "×",
  ariaLabel: "Stay here",
});
const onward = make("div", { id: "onward", className: "strip", hidden: true });
onward.append(words, link, close);
byId("toast").after(onward);

function show(count) {
  const others = count === 1 ? "1 other review waits" : `${count} other reviews wait`;
  back.lastElementChild.textContent = count || "";
  back.ariaLabel = count ? `Inbox: ${others}` : "Inbox";
  words.textContent = count ? `${others}.` : "Nothing else waits for you.";
  link.textContent = count ? "Next review" : "Inbox";
}

let isJudged = false;
function offer() {
  onward.hidden = !(isJudged && byId("finished"));
}

// Noted when the verdict is sent, since it may be stored although the answer is lost.
document.addEventListener("htmx:before:request", ({ detail: { ctx } }) => {
  if (ctx.sourceElement.closest("#verdict")) isJudged = true;
});
document.addEventListener("htmx:after:request", offer);
close.addEventListener("click", () => {
  isJudged = false;
  offer();
});
afterSwap(offer);
show(0);
follow(back.href, (state) => state && show(state.waiting.filter((key) => key !== own).length));
