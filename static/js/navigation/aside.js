// After a jump to a question, hides the comments and leads between it and its code, so that both
// fit on the screen. They come back at the press of a button, or when the question is scrolled
// away.
import { all, byId, focus, make, markOnly, on } from "../core/dom.js";
import { rowAt } from "../core/lines.js";
import { keepPlace } from "../core/place.js";
import { afterSwap } from "../core/swap.js";

const SMALL = 48; // in pixels; hiding less gains nothing, since the button is this tall
let cleared = null; // the id of the question for which cards are hidden
let hidden = []; // the ids of the hidden cards; one that arrives later stays visible

const follows = (one, other) =>
  other.compareDocumentPosition(one) & Node.DOCUMENT_POSITION_FOLLOWING;

function inTheWay(question) {
  const file = question.closest(".file");
  const first = file && rowAt(file, question.dataset.side, question.dataset.from);
  if (!first) return [];
  return all('.lead, [data-card]:not([data-card="question"])', file).filter(
    (each) => follows(each, first) && follows(question, each),
  );
}

const leaving = new IntersectionObserver((entries) => {
  if (!entries.at(-1).isIntersecting) bringBack();
});

function show() {
  const question = byId(cleared);
  if (!question) return;
  const between = inTheWay(question).filter((each) => !each.id || hidden.includes(each.id));
  for (const each of between) each.dataset.uiAside = "";
  if (!between.length || question.querySelector("button.aside")) return;
  const leads = between.filter((each) => each.matches(".lead")).length;
  const comments = between.length - leads;
  const what = [
    comments && `${comments} ${comments === 1 ? "comment" : "comments"}`,
    leads && `${leads} to check`,
  ];
  const words = `Show ${what.filter(Boolean).join(" and ")} on these lines`;
  const button = make("button", { type: "button", className: "quiet aside" }, words);
  question.querySelector(".card-head")?.after(button);
}

export function putAside(question) {
  const between = inTheWay(question);
  if (between.reduce((sum, each) => sum + each.offsetHeight, 0) <= SMALL) return;
  cleared = question.id;
  hidden = between.map((each) => each.id);
  show();
  leaving.observe(question);
}

export function bringBack() {
  if (!cleared) return;
  cleared = null;
  leaving.disconnect();
  keepPlace(() => {
    markOnly("data-ui-aside", []);
    document.querySelector("button.aside")?.remove();
  });
}

afterSwap(show);

on("click", "button.aside", () => {
  const first = document.querySelector("[data-ui-aside]");
  bringBack();
  focus(first);
  first?.scrollIntoView({ block: "center" });
});

// A tap on the badge of a hidden card shows that card. It is handled in the capture phase, because
// folding.js would take it as a request to fold.
function showBehindBadge(badge, event) {
  if (!byId(badge.getAttribute("aria-controls")).querySelector("[data-ui-aside]")) return;
  event.stopPropagation();
  bringBack();
}
on("click", ".fold", showBehindBadge, true);
