// The scroll-spy, and putting the navigator away.
import { all, byId, focus, lastPassing, on, oncePerFrame, root, topOf } from "./dom.js";
import { landing, standIn } from "./jump.js";
import { keepPlace } from "./place.js";
import { kept } from "./storage.js";
import { afterSwap } from "./swap.js";

const TRIGGER_LINE = 0.4;
const cardOf = (badge) => badge.getAttribute("href").slice(1);
const quizzes = () => byId("navigator").firstElementChild?.dataset.quizzes;

function spy() {
  const badges = all("a", byId("navigator"));
  const hasPassed = (badge) =>
    topOf(standIn({ card: cardOf(badge), file: badge.dataset.jump })) <= innerHeight * TRIGGER_LINE;
  const tapped = landing()?.id;
  const current =
    badges.find((badge) => cardOf(badge) === tapped) ??
    badges[Math.max(lastPassing(badges, hasPassed), 0)];
  if (!current || current.hasAttribute("aria-current")) return;
  for (const badge of badges) badge.removeAttribute("aria-current");
  current.setAttribute("aria-current", "true");
  const strip = current.parentElement;
  strip.scrollLeft = current.offsetLeft - (strip.clientWidth - current.offsetWidth) / 2;
}

// It stays away only until there is another quiz.
function show() {
  root.toggleAttribute(
    "data-navigator",
    Boolean(quizzes()) && kept.get("navigator away") !== quizzes(),
  );
}

function putAway(away) {
  kept.set("navigator away", away ? quizzes() : null);
  keepPlace(show);
  focus(byId(away ? "show-navigator" : "hide-navigator"));
}

const spySoon = oncePerFrame(spy);
addEventListener("scroll", spySoon, { passive: true });
addEventListener("resize", spySoon);
document.addEventListener("reviewtool:landed", spy);
afterSwap(() => {
  show();
  spySoon();
});
on("click", "#hide-navigator", () => putAway(true));
on("click", "#show-navigator", () => putAway(false));
