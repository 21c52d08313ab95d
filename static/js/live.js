// Follows the server: the stream says that there is news, and `sync` fetches and applies it.

import { keepComposer } from "./composer.js";
import { byId, isShown, parse, root } from "./dom.js";
import { loadWhatIsNear, noteUpdate, refresh, relist } from "./files.js";
import { isReadable, jump, lastWordsOn } from "./jump.js";
import { fetchJson, OFFLINE, SIGNED_OUT, showConnection, url } from "./server.js";
import { refreshSheet } from "./sheet.js";
import { doubts, settleDrafts } from "./stranded.js";
import { swap } from "./swap.js";
import { announce, toast } from "./toast.js";
import { loadTree, updateEntries } from "./tree.js";

const RETRY = 1_000;
const SILENCE = 25_000; // the server speaks every ten seconds

let stream = null;
let timer = null;
let running = Promise.resolve();
let waiting = null;

async function catchUp() {
  const update = await fetchJson(url("updates", [["since", root.dataset.version], ...doubts()]));
  // Another review, or another reviewtool, now answers at this address.
  const isOther = update.build && update.build !== `${root.dataset.static} ${root.dataset.storage}`;
  if (isOther || update.span !== root.dataset.span) return location.reload();
  settleDrafts(update);
  if (update.version === root.dataset.version) return;
  root.dataset.version = update.version;
  const replacements = parse(update.swaps).children;
  if (update.stale.length || [...replacements].some((each) => each.dataset.card)) noteUpdate();
  swap(replacements);
  if (update.files) keepComposer(() => relist(update.files));
  else updateEntries(update.entries);
  await Promise.allSettled([refresh(update.stale), refreshSheet(), update.files && loadTree()]);
  tell(update.news);
}

// Resolves once the page shows everything that was stored before the call.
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
  const { text, target } = news.findLast((each) => !each.quiet) ?? {};
  const show = target && !isInView(target) && { label: "Show", run: () => jump(target) };
  if (text) toast(text, show, { silent: true });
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

// A stream does not say why it failed, but a request does.
async function findOutWhy() {
  disconnect();
  const response = await fetch(url("next"), { signal: AbortSignal.timeout(3 * RETRY) }).catch(
    () => null,
  );
  if (!stream) reconnectSoon(new Error(response?.status === 401 ? SIGNED_OUT : OFFLINE));
}

// A hidden tab holds no stream, since six of them would stall the browser.
export function connect() {
  disconnect();
  if (document.hidden) return;
  stream = new EventSource(url("events"));
  timer = setTimeout(findOutWhy, SILENCE);
  stream.onerror = findOutWhy;
  stream.onopen = loadWhatIsNear;
  stream.onmessage = ({ data: version }) => {
    clearTimeout(timer);
    timer = setTimeout(findOutWhy, SILENCE);
    showConnection(null);
    if (version !== root.dataset.version || doubts().length) sync();
  };
}

document.addEventListener("visibilitychange", connect);
addEventListener("online", connect);
addEventListener("offline", findOutWhy);
addEventListener("pagehide", disconnect);
addEventListener("pageshow", (event) => event.persisted && connect());
