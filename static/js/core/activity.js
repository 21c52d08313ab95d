// Tracks whether a person is using this tab. An unattended tab must not mark anything as read, or
// stop the server from sending notifications.

const IDLE_AFTER = 120_000;
const LAST_INPUT = "reviewtool last input";
const isTouchScreen = matchMedia("(pointer: coarse)").matches;
let idleTimer = null;
let lastInput = 0;

export const isInUse = () => idleTimer !== null;
const announceChange = () => document.dispatchEvent(new Event("reviewtool:activity"));

function becomeIdle() {
  idleTimer = null;
  announceChange();
}

function noteInput(time = Date.now()) {
  const [wasInUse, left] = [isInUse(), time + IDLE_AFTER - Date.now()];
  if (left <= 0) return;
  lastInput = time;
  clearTimeout(idleTimer);
  idleTimer = setTimeout(becomeIdle, left);
  if (!wasInUse) announceChange();
}

// These events show that a person is present. `scroll` does not, as scripts scroll the page too.
for (const type of ["pointerdown", "wheel", "keydown", "input", "click"]) {
  addEventListener(type, () => noteInput(), { capture: true, passive: true });
}

// The mouse's last position. Only a change of position counts as activity, because a window that
// opens under a resting mouse also gets a `pointermove`.
let lastPosition = null;
addEventListener("pointermove", ({ screenX, screenY }) => {
  const position = `${screenX} ${screenY}`;
  if (lastPosition && position !== lastPosition) noteInput();
  lastPosition = position;
});

// On a phone, only a person brings a tab to the front, so that counts as input.
document.addEventListener("visibilitychange", () => {
  if (isTouchScreen && !document.hidden) noteInput();
});

// Carry the time of the last input over to this tab's next page, such as from the inbox to a
// review. A new tab counts as input only on a phone, as on a desktop the agent may have opened it.
try {
  const saved = sessionStorage.getItem(LAST_INPUT);
  if (saved) noteInput(Number(saved));
  else if (isTouchScreen) noteInput();
  addEventListener("pagehide", () => sessionStorage.setItem(LAST_INPUT, lastInput));
} catch {
  // The browser blocks storage, so this page waits for input of its own.
}
