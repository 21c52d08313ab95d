// Protects against double taps. When a new control appears where the last tap landed, it ignores
// taps for a moment, so that the reviewer cannot press something that they have not read.

const CONTROL = "button, a, label, summary";
const MOMENT = 500;
const WATCHED = 5_000; // ms to watch the tapped spot for new controls, as the server may be slow

let tap = null; // the last tap: its position, its time, and the control and label under it

const wordsOf = (control) => control.textContent.trim();

// Disables a control that has newly appeared under the last tap, and returns true if there was one.
function guard() {
  if (tap && performance.now() - tap.at > WATCHED) tap = null;
  const control = tap && document.elementFromPoint(tap.x, tap.y)?.closest(CONTROL);
  if (!control || (control === tap.control && wordsOf(control) === tap.words)) return false;
  Object.assign(tap, { control, words: wordsOf(control) });
  control.dataset.uiFresh = "";
  setTimeout(() => delete control.dataset.uiFresh, MOMENT);
  return true;
}

function watch(mine) {
  if (tap !== mine) return;
  guard();
  requestAnimationFrame(() => watch(mine));
}

addEventListener(
  "click",
  (event) => {
    const control = event.target.closest?.(CONTROL);
    // The click came from a key or a script.
    if (!control || !event.detail || !event.isTrusted) return;
    const { clientX: x, clientY: y } = event;
    // A control may have appeared since the last animation frame, so the spot is checked again.
    if (tap && Math.hypot(x - tap.x, y - tap.y) < 10 && guard()) {
      event.preventDefault();
      return event.stopPropagation();
    }
    const mine = { x, y, at: performance.now(), control, words: wordsOf(control) };
    tap = mine;
    requestAnimationFrame(() => watch(mine));
  },
  true,
);

// Scrolling or typing ends the double-tap guard, since the reviewer then sees new controls coming.
for (const type of ["touchmove", "wheel", "keydown"]) {
  addEventListener(type, () => (tap = null), { passive: true });
}
