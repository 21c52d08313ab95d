// The review page's entry. Each module adds its own listeners as it is imported.
import "./comments/explain.js";
import "./core/dock.js";
import "./core/taps.js";
import "./core/times.js";
import "./diff/preferences.js";
import "./navigation/next.js";
import "./navigation/search.js";
import "./peek/names.js";
import "./quiz/answers.js";
import "./quiz/navigator.js";
import "./updates/actions.js";
import "./updates/brief.js";
import "./updates/looked.js";
import "./updates/rounds.js";
import "./updates/unread.js";
import "./navigation/keyboard.js";
import { resumeComposer } from "./comments/composer.js";
import { root } from "./core/dom.js";
import { decorate } from "./core/swap.js";
import { resumePlace } from "./navigation/links.js";
import { loadFeaturesIn, resumePage, resumePeek } from "./on-demand.js";
import { connect } from "./updates/live.js";

if ("paired" in root.dataset) await import("../inbox/way-back.js");
const features = loadFeaturesIn(document.body);
decorate(document.body);
// Restore the comment draft before live updates start, since an update may act on it. These steps
// may need the server, so a failure is only logged and the page still works.
await resumeComposer().finally(connect).then(resumePlace).then(resumePeek).catch(console.error);
await features;
resumePage();
