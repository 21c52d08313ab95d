// Guards against double taps. A button that appears where the last tap landed ignores taps for a
// moment, so that the reviewer cannot press something that they have not read.

const CONTROL = "button, a, label, summary";
const MOMENT = 500;
const WATCHED = 5_000; // For this many ms after a tap, a button that appears under it is guarded.

let tap = null;

const wordsOf = (control) => control.textContent.trim();

// If a different button is now under the last tap, disables it briefly and returns true.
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
    if (!control || !event.detail || !event.isTrusted) return;
    const { clientX: x, clientY: y } = event;
    // On a second tap in the same spot, swallow the click if the button there has just changed.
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

// Scrolling or typing shows that the next tap is deliberate, so it ends the double-tap guard.
for (const type of ["touchmove", "wheel", "keydown"]) {
  addEventListener(type, () => (tap = null), { passive: true });
}
