// After a jump to a quiz question, hides the comments and warnings between the question and its
// code, so that both fit on screen. A button, or scrolling away, shows them again.
import { all, byId, focus, make, markOnly, on } from "../core/dom.js";
import { rowAt } from "../core/lines.js";
import { keepPlace } from "../core/place.js";
import { afterSwap } from "../core/swap.js";

// Comments are not hidden if they total at most this many pixels, the height of the Show button.
const SMALL = 48;
let cleared = null;
let hidden = [];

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

// Makes a tap on a line's comment bubble show the comments that were hidden to make room for a
// question, instead of collapsing them as usual.
function showBehindBadge(badge, event) {
  if (!byId(badge.getAttribute("aria-controls")).querySelector("[data-ui-aside]")) return;
  event.stopPropagation();
  bringBack();
}
on("click", ".fold", showBehindBadge, true);
