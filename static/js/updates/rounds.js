// Loads the next round of the review when the agent says that it is ready.
import { byId } from "../core/dom.js";
import { afterSwap } from "../core/swap.js";
import { toast } from "../core/toast.js";
import { sync } from "./live.js";

const WHILE_HIDDEN = 5_000;
const roundOf = (banner) => Number(banner.dataset.round ?? 1);
let round = roundOf(byId("round"));

const showRound = () => location.assign("./");

afterSwap((element) => {
  if (element.id !== "round") return;
  document.title = element.dataset.title;
  if (roundOf(element) <= round) return;
  round = roundOf(element);
  if (document.activeElement?.matches("textarea, input")) {
    toast(`Round ${round} is ready.`, { label: "Show", run: showRound });
  } else setTimeout(showRound);
});

// A hidden tab has no event stream, so it polls. Its title can then show that the round is ready.
setInterval(() => {
  if (document.hidden && document.querySelector("[data-awaits-round]")) sync();
}, WHILE_HIDDEN);
