// Saves the URL's session token, so that forward.js can redirect `/` and `/r/KEY/` to this session.
const [, session, review] = location.pathname.match(/^\/s\/(\w+)\/(?:r\/(\w+)\/)?/) ?? [];
const isPaired = !review || "paired" in document.documentElement.dataset;
const PAIRED = "reviewtool session";
const name = isPaired ? PAIRED : `${PAIRED} ${review}`;

// The URL that is safe to share. The one in the address bar holds the secret session token.
export const publicAddress = `${location.origin}/${review ? `r/${review}/` : ""}`;

// Reloads this tab under the new session if another tab has signed in to all reviews (paired).
function followPairing() {
  const paired = localStorage.getItem(PAIRED);
  if (!paired || paired === session || document.hidden) return;
  history.replaceState(history.state, "", location.href.replace(session, paired));
  location.reload();
}

try {
  const earlier = localStorage.getItem(name);
  if (session) {
    localStorage.setItem(name, session);
    sessionStorage.removeItem(`reviewtool link ${review}`);
    if (!isPaired) localStorage.setItem("reviewtool last review", review);
    // Sign out the old session, or the list of signed-in browsers would show this one twice.
    if (isPaired && earlier && earlier !== session) {
      fetch(`/s/${earlier}/sign-out`, { method: "POST" }).catch(() => {});
    }
    addEventListener("storage", followPairing);
    document.addEventListener("visibilitychange", followPairing);
    followPairing();
  }
} catch {
  // The browser blocks storage. This page works, but URLs without the token will not redirect here.
}
