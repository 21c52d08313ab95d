// The row of question numbers. It highlights the question in view, and can be hidden.
import {
  all,
  byId,
  clearArea,
  focus,
  isShown,
  lastPassing,
  on,
  oncePerFrame,
  root,
  topOf,
} from "../core/dom.js";
import { keepPlace } from "../core/place.js";
import { closeSheet } from "../core/sheet.js";
import { kept } from "../core/storage.js";
import { afterSwap } from "../core/swap.js";
import { landing, standIn } from "../navigation/jump.js";

const TRIGGER_LINE = 0.4;
const cardOf = (badge) => badge.getAttribute("href").slice(1);
const quizzes = () => byId("navigator").firstElementChild?.dataset.quizzes;

function spy() {
  const badges = all("a", byId("navigator"));
  const hasPassed = (badge) =>
    topOf(standIn({ card: cardOf(badge), file: badge.dataset.jump })) <= innerHeight * TRIGGER_LINE;
  const clear = clearArea();
  const onScreen = badges.filter((badge) => {
    const box = byId(cardOf(badge))?.getBoundingClientRect();
    return box?.height && box.bottom > clear.top && box.top < clear.bottom;
  });
  // Highlight a question that is on screen if there is one, and else the last one scrolled past.
  const among = onScreen.length ? onScreen : badges;
  const tapped = landing()?.id;
  const current =
    among.find((badge) => cardOf(badge) === tapped) ??
    among[Math.max(lastPassing(among, hasPassed), 0)];
  if (!current || current.hasAttribute("aria-current")) return;
  for (const badge of badges) badge.removeAttribute("aria-current");
  current.setAttribute("aria-current", "true");
  const strip = current.parentElement;
  strip.scrollLeft =
    current.offsetLeft - strip.offsetLeft - (strip.clientWidth - current.offsetWidth) / 2;
}

// Shows the row of question numbers, unless the reviewer hid it and no new quiz has come since.
function show() {
  root.toggleAttribute(
    "data-navigator",
    Boolean(quizzes()) && kept.get("navigator away") !== quizzes(),
  );
}

function putAway(away) {
  kept.set("navigator away", away ? quizzes() : null);
  closeSheet();
  keepPlace(show);
  focus(away ? byId("show-navigator") : ["hide-navigator", "progress"].map(byId).find(isShown));
}

const spySoon = oncePerFrame(spy);
addEventListener("scroll", spySoon, { passive: true });
addEventListener("resize", spySoon);
addEventListener("click", spySoon);
document.addEventListener("reviewtool:landed", spy);
afterSwap(() => {
  show();
  spySoon();
});
on("click", "[data-hide-navigator]", () => putAway(true));
on("click", "[data-show-navigator]", () => putAway(false));
