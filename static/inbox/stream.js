// Subscribes to the inbox's server-sent events. Browsers allow only six connections to a server, so
// the most recently shown tab holds the one stream and broadcasts its events to the other tabs.

const RETRY = 1_000;
const SILENCE = 40_000; // Reconnect after this many ms of silence. The server sends every 15 s.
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

// Subscribes to the inbox at the URL `inbox`. Calls `hear` with each new state, or with null when
// the connection fails.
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
      // The Web Locks API is missing over plain HTTP, so each visible tab opens its own stream.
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
