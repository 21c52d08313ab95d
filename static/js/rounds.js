// Turns the page to a new round when the agent says that it is ready.
import { byId } from "./dom.js";
import { openAtTop } from "./links.js";
import { sync } from "./live.js";
import { afterSwap } from "./swap.js";
import { toast } from "./toast.js";

const WHILE_HIDDEN = 5_000;
const roundOf = (banner) => Number(banner.dataset.round ?? 1);
let round = roundOf(byId("round"));

const showRound = () => openAtTop("/");

afterSwap((element) => {
  if (element.id !== "round") return;
  document.title = element.dataset.title;
  if (roundOf(element) <= round) return;
  round = roundOf(element);
  if (document.activeElement?.matches("textarea, input")) {
    toast(`Round ${round} is ready.`, { label: "Show", run: showRound });
  } else setTimeout(showRound);
});

// A hidden tab holds no stream, and this is when its title matters most.
setInterval(() => {
  if (document.hidden && document.querySelector("[data-awaits-round]")) sync();
}, WHILE_HIDDEN);
