// The scroll-spy, and putting the navigator away.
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
} from "./dom.js";
import { landing, standIn } from "./jump.js";
import { keepPlace } from "./place.js";
import { closeSheet } from "./sheet.js";
import { kept } from "./storage.js";
import { afterSwap } from "./swap.js";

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
  // A card that is on screen wins. With none, it is the last one that was passed.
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

// It stays away only until there is another quiz.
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
addEventListener("click", spySoon); // a fold hides or shows a card
document.addEventListener("reviewtool:landed", spy);
afterSwap(() => {
  show();
  spySoon();
});
on("click", "[data-hide-navigator]", () => putAway(true));
on("click", "[data-show-navigator]", () => putAway(false));
