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

// These events show that a person is present. `scroll` does not, as scripts scroll the page too.
for (const type of ["pointerdown", "wheel", "keydown", "input", "click"]) {
  addEventListener(type, noteInput, { capture: true, passive: true });
}

// The mouse's last position. Only a change of position counts as activity, because a window that
// opens under a resting mouse also gets a `pointermove`.
let lastPosition = null;
addEventListener("pointermove", ({ screenX, screenY }) => {
  const position = `${screenX} ${screenY}`;
  if (lastPosition && position !== lastPosition) noteInput();
  lastPosition = position;
});
