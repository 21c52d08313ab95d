// Runs last, once start.js has imported every other module and each has wired itself up.
import { resumeComposer } from "./composer.js";
import { resumePlace } from "./links.js";
import { connect } from "./live.js";
import { resumePeek } from "./peek.js";
import { decorate } from "./swap.js";

decorate(document.body);
// These may need the server, and the page works without them. The composer is back before any
// update can bear on its draft.
await resumeComposer().finally(connect).then(resumePlace).then(resumePeek).catch(console.error);
