// Keeps the page current: the event stream announces each new version, and `sync` fetches it.

import { keepComposer } from "../comments/composer.js";
import { doubts, settleDrafts } from "../comments/stranded.js";
import { isInUse } from "../core/activity.js";
import { byId, isShown, parse, root } from "../core/dom.js";
import { fetchJson, OFFLINE, showConnection, url, whyUnreachable } from "../core/server.js";
import { refreshSheet } from "../core/sheet.js";
import { swap } from "../core/swap.js";
import { announce, toast } from "../core/toast.js";
import { loadWhatIsNear, noteUpdate, refresh, relist } from "../diff/files.js";
import { loadTree, updateEntries } from "../diff/tree.js";
import { isReadable, jump, lastWordsOn } from "../navigation/jump.js";

const RETRY = 1_000;
const SILENCE = 25_000; // Reconnect after this many ms of silence. The server sends every 10 s.

let stream = null;
let timer = null;
let running = Promise.resolve();
let waiting = null;

async function catchUp() {
  const update = await fetchJson(url("updates", [["since", root.dataset.version], ...doubts()]));
  // The page reloads if another review, or another version of reviewtool, now has this address.
  const isOther = update.build && update.build !== `${root.dataset.static} ${root.dataset.storage}`;
  if (isOther || update.span !== root.dataset.span) return location.reload();
  settleDrafts(update);
  if (update.version === root.dataset.version) return;
  root.dataset.version = update.version;
  root.toggleAttribute("data-read-only", update.is_read_only);
  const replacements = parse(update.swaps).children;
  if (update.stale.length || [...replacements].some((each) => each.dataset.card)) noteUpdate();
  swap(replacements);
  if (update.files) keepComposer(() => relist(update.files));
  else updateEntries(update.entries);
  await Promise.allSettled([refresh(update.stale), refreshSheet(), update.files && loadTree()]);
  tell(update.news);
}

// Updates the page. Resolves once it shows everything that the server had stored before the call.
export function sync() {
  waiting ??= running.then(() => {
    waiting = null;
    return catchUp().catch(reconnectSoon);
  });
  running = waiting;
  return waiting;
}

function isInView({ card: id, reply }) {
  const card = byId(id);
  return isShown(card) && isReadable(reply ? lastWordsOn(card) : card);
}

function tell(news) {
  announce(news.map((each) => each.text).join(". "));
  const { text, target, quiet_in_view } = news.findLast((each) => !each.quiet) ?? {};
  const show = target && !isInView(target) && { label: "Show", run: () => jump(target) };
  const isAlreadySeen = quiet_in_view && target && !show;
  if (text && !isAlreadySeen) toast(text, show, { silent: true });
}

function disconnect() {
  clearTimeout(timer);
  stream?.close();
  stream = null;
}

function reconnectSoon(error) {
  disconnect();
  showConnection(error?.message ?? OFFLINE);
  timer = setTimeout(connect, RETRY);
}

// Finds out why the event stream failed with an ordinary request, as EventSource hides the status.
async function findOutWhy() {
  disconnect();
  const response = await fetch(url("next"), { signal: AbortSignal.timeout(3 * RETRY) }).catch(
    () => null,
  );
  if (!stream) reconnectSoon(new Error(whyUnreachable(response)));
}

// Reopens the event stream. A hidden tab only closes it, as browsers allow just six connections to
// a server.
export function connect() {
  disconnect();
  if (document.hidden) return;
  stream = new EventSource(url("events", isInUse() ? { in_use: 1 } : {}));
  timer = setTimeout(findOutWhy, SILENCE);
  stream.onerror = findOutWhy;
  stream.onopen = loadWhatIsNear;
  stream.onmessage = ({ data: version }) => {
    clearTimeout(timer);
    timer = setTimeout(findOutWhy, SILENCE);
    showConnection(null);
    // Wait for any fetch in progress, which may bring this version and make a sync needless.
    running.then(() => (version !== root.dataset.version || doubts().length) && sync());
  };
}

document.addEventListener("visibilitychange", connect);
// Reconnect when the reviewer arrives or goes idle, since the stream's URL tells the server whether
// to send notifications.
document.addEventListener("reviewtool:activity", () => stream && connect());
addEventListener("online", connect);
addEventListener("offline", findOutWhy);
addEventListener("pagehide", disconnect);
addEventListener("pageshow", (event) => event.persisted && connect());
