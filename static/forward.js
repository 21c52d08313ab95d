// This is inlined in every "not signed in" page. If js/core/session.js has saved a session for this
// browser, it redirects there. Other ports of this host cannot read localStorage, as they could a
// cookie.
let { review, link } = document.documentElement.dataset;
const query = new URLSearchParams(location.search);
const SECRETS = ["token", "ticket", "pair"];
const refused = location.pathname.match(/^\/s\/(\w+)/)?.[1];
const sessions = [];
try {
  // A browser that is not signed in to the inbox goes from `/` to the review that it last opened.
  const isBare = location.pathname === "/" && !SECRETS.some((secret) => query.has(secret));
  if (isBare && !localStorage.getItem("reviewtool session")) {
    review = localStorage.getItem("reviewtool last review");
  }
  for (const name of ["reviewtool session", `reviewtool session ${review}`]) {
    if (localStorage.getItem(name) === refused) localStorage.removeItem(name);
    sessions.push(localStorage.getItem(name));
  }
  // A paired browser must not save a link, which would still let it in once it is removed. The tab
  // holds the link only until session.js finds that the pairing works.
  const spare = `reviewtool link ${review}`;
  link ??= sessionStorage.getItem(spare);
  sessionStorage.removeItem(spare);
  if (link && sessions[0]) sessionStorage.setItem(spare, link);
  else if (link) localStorage.setItem(`reviewtool session ${review}`, link);
} catch {
  // The browser blocks storage, so only the session of the URL just opened can be used.
}
const session = sessions[0] ?? link ?? sessions[1];
if (session) {
  for (const secret of SECRETS) query.delete(secret);
  const search = query.toString() && `?${query}`;
  location.replace(`/s/${session}/${review ? `r/${review}/` : ""}${search}${location.hash}`);
}
