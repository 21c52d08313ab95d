// Follows the inbox's events. A browser allows only six connections to a server, so one tab holds
// the stream and broadcasts to the others. That is the tab shown last, since a hidden one may be
// frozen.

const RETRY = 1_000;
const SILENCE = 40_000; // a stream this quiet is dead, since the server sends every fifteen seconds
const NAME = "reviewtool inbox";
const MUTED = "reviewtool notifications off";

export const canNotify = "Notification" in window && matchMedia("(pointer: fine)").matches;
export const isNotifying = () =>
  canNotify && Notification.permission === "granted" && !localStorage.getItem(MUTED);

export async function setNotifying(on) {
  if (on) localStorage.removeItem(MUTED);
  else localStorage.setItem(MUTED, "1");
  if (on) await Notification.requestPermission();
}

// Calls `hear` with each new state of the inbox at the address `inbox`, or with null if it is
// unreachable.
export function follow(inbox, hear) {
  const tabs = new BroadcastChannel(NAME);
  tabs.onmessage = ({ data }) => hear(data);
  let leave = () => {};

  function pass(state) {
    tabs.postMessage(state);
    hear(state);
  }

  function listen() {
    let stream, timer;
    const stop = () => {
      clearTimeout(timer);
      stream.close();
    };
    const fail = () => {
      stop();
      pass(null);
      timer = setTimeout(open, RETRY);
    };
    const open = () => {
      stream = new EventSource(new URL("events", inbox));
      timer = setTimeout(fail, SILENCE);
      stream.onerror = fail;
      stream.onmessage = ({ data }) => {
        clearTimeout(timer);
        timer = setTimeout(fail, SILENCE);
        const { message, ...state } = JSON.parse(data);
        pass(state);
        if (message && isNotifying()) notify(message, inbox);
      };
    };
    open();
    return stop;
  }

  function join(steal) {
    leave();
    if (!navigator.locks) {
      // Web Locks need HTTPS, so without them each visible tab holds its own stream.
      leave = document.hidden ? () => {} : listen();
      return;
    }
    const left = new AbortController();
    leave = () => left.abort();
    const hold = () =>
      new Promise((release) => {
        if (left.signal.aborted) return release();
        const stop = listen();
        left.signal.onabort = () => release(stop());
      });
    const options = steal ? { steal } : { signal: left.signal };
    // The request rejects when another tab steals the lock, and this tab then queues for it again.
    navigator.locks.request(NAME, options, hold).catch(() => left.signal.aborted || join(false));
  }

  const rejoin = () => join(!document.hidden);
  document.addEventListener("visibilitychange", () => {
    if (!(document.hidden && navigator.locks)) rejoin();
  });
  addEventListener("pagehide", () => leave());
  addEventListener("pageshow", (event) => event.persisted && rejoin());
  rejoin();
}

function notify({ title, body, link }, inbox) {
  const notification = new Notification(title, { body });
  notification.onclick = () => {
    notification.close();
    window.open(new URL(link, inbox));
  };
}
