// A control that has just appeared where the last tap fell lets the next tap pass for a moment, so
// that the second of a double tap, or an impatient one, cannot press what nobody has read.

const CONTROL = "button, a, label, summary";
const MOMENT = 500;
const WATCHED = 5_000; // after a tap, since the answer to it may be slow

let tap = null; // { x, y, at, control, words }

const wordsOf = (control) => control.textContent.trim();

// Says whether there was a new control to guard.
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
    if (!control || !event.detail || !event.isTrusted) return; // not by a finger or a mouse
    const { clientX: x, clientY: y } = event;
    // It can have appeared since the last frame.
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

// What the reviewer scrolls under that spot, they have seen coming.
for (const type of ["touchmove", "wheel", "keydown"]) {
  addEventListener(type, () => (tap = null), { passive: true });
}
