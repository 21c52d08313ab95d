// Sets `data-typing` on the page while an on-screen keyboard is up, so that the styles can hide the
// bottom bar to make room.
import { root } from "./dom.js";

const KEYBOARD = 120; // The viewport must resize by more pixels than this to count as a keyboard.
const FIELD = "textarea, input:is([type=text], :not([type]))";

function noteTyping() {
  const field = document.activeElement;
  root.toggleAttribute("data-typing", field.matches(FIELD) && Boolean(field.closest("main")));
}

// After `delay` ms, clears `data-typing` if no text field has the focus. It never sets the flag.
function recheckIn(delay) {
  setTimeout(() => "typing" in root.dataset && noteTyping(), delay);
}

document.addEventListener("focusin", ({ target }) => target.matches(FIELD) && noteTyping());
// Wait before restoring the bottom bar, or it would appear under a finger about to tap Send.
document.addEventListener("focusout", () => recheckIn(300));
document.addEventListener("htmx:finally:request", () => recheckIn(600));

// A keyboard can close while its field keeps the focus, so the viewport's height is watched too.
let lastHeight = visualViewport.height;
visualViewport.addEventListener("resize", () => {
  const growth = visualViewport.height - lastHeight;
  lastHeight = visualViewport.height;
  if (growth > KEYBOARD) root.removeAttribute("data-typing");
  else if (growth < -KEYBOARD) {
    noteTyping();
    // The browser scrolls only the field into view, which can leave Send behind the keyboard.
    document.activeElement.closest("main form")?.scrollIntoView({ block: "nearest" });
  }
});
