// Tracks whether someone is at this tab. A tab that is merely open must not count as being read,
// or it would hold back the notifications of a reviewer who has walked away.

const IDLE_AFTER = 120_000;
let idleTimer = null;

export const isInUse = () => idleTimer !== null;
const announceChange = () => document.dispatchEvent(new Event("reviewtool:activity"));

function becomeIdle() {
  idleTimer = null;
  announceChange();
}

function noteInput() {
  const wasInUse = isInUse();
  clearTimeout(idleTimer);
  idleTimer = setTimeout(becomeIdle, IDLE_AFTER);
  if (!wasInUse) announceChange();
}

// `scroll` is left out, because the page also scrolls by itself to keep the reader's place.
for (const type of ["pointerdown", "wheel", "keydown", "input", "click"]) {
  addEventListener(type, noteInput, { capture: true, passive: true });
}

// A window that opens under a resting pointer can get a `pointermove`, so the first does not count.
let lastPosition = null;
addEventListener("pointermove", ({ screenX, screenY }) => {
  const position = `${screenX} ${screenY}`;
  if (lastPosition && position !== lastPosition) noteInput();
  lastPosition = position;
});
