// Puts aside the notes, comments and leads that stand between a question and its code.
// The question says so, and they come back on a tap, or once it has left the screen.
import { all, byId, focus, make, on } from "./dom.js";
import { rowAt } from "./lines.js";
import { keepPlace } from "./place.js";
import { afterSwap } from "./swap.js";

const SMALL = 48; // pixels: no more than the line that would stand for it
let cleared = null; // the id of the question
let hidden = []; // the ids of the cards. One that arrives later is news, and stays in view.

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
  if (!between.length || question.querySelector(".aside")) return;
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
    for (const each of all("[data-ui-aside]")) delete each.dataset.uiAside;
    document.querySelector(".aside")?.remove();
  });
}

afterSwap(show);

on("click", ".aside", () => {
  const first = document.querySelector("[data-ui-aside]");
  bringBack();
  focus(first);
  first?.scrollIntoView({ block: "center" });
});

// The badge of what is put aside shows it, before folding.js can take the tap for a fold.
document.addEventListener(
  "click",
  (event) => {
    const badge = event.target.closest?.(".fold");
    if (!byId(badge?.getAttribute("aria-controls"))?.querySelector("[data-ui-aside]")) return;
    event.stopPropagation();
    bringBack();
  },
  { capture: true },
);
