// Tells the styles when a keyboard is up, so that the bottom bar can give way to it.
import { root } from "./dom.js";

const KEYBOARD = 120; // pixels: more than any address bar that slides away
const FIELD = "textarea, input:is([type=text], :not([type]))";

function noteTyping() {
  const field = document.activeElement;
  root.toggleAttribute("data-typing", field.matches(FIELD) && Boolean(field.closest("main")));
}

// It never sets the mark: by then the keyboard may have been put away.
function recheckIn(delay) {
  setTimeout(() => "typing" in root.dataset && noteTyping(), delay);
}

document.addEventListener("focusin", ({ target }) => target.matches(FIELD) && noteTyping());
// Late, so that the dock does not come back under a finger that is on its way to Send.
document.addEventListener("focusout", () => recheckIn(300));
document.addEventListener("htmx:finally:request", () => recheckIn(600));

// A keyboard can be put away while its field keeps the focus.
let lastHeight = visualViewport.height;
visualViewport.addEventListener("resize", () => {
  const growth = visualViewport.height - lastHeight;
  lastHeight = visualViewport.height;
  if (growth > KEYBOARD) root.removeAttribute("data-typing");
  else if (growth < -KEYBOARD) {
    noteTyping();
    // The browser brings only the field above the keyboard, and not its Send.
    document.activeElement.closest("main form")?.scrollIntoView({ block: "nearest" });
  }
});
