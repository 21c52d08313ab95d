// Draws the Mermaid diagrams in quiz options and in rendered documents.

import { newKey } from "../comments/drafts.js";
import { all, make, root } from "../core/dom.js";
import { keepPlace } from "../core/place.js";
import { post, url } from "../core/server.js";
import { afterSwap } from "../core/swap.js";

const SMALLEST_SCALE = 0.7;
const TALLEST_OPTION = 240; // A diagram in a quiz option shrinks to about this height, in pixels.
const systemDark = matchMedia("(prefers-color-scheme: dark)");
const drawn = new Map();
let library = null;
let turn = Promise.resolve();

function loadMermaid() {
  library ??= new Promise((resolve, reject) => {
    const onerror = () => {
      library = null;
      reject();
    };
    const src = `${root.dataset.static}/vendor/mermaid/mermaid.min.js`;
    document.head.append(make("script", { src, onload: () => resolve(window.mermaid), onerror }));
  });
  return library;
}

function theme() {
  const view = root.dataset.view.split(" ");
  return view.includes("dark") || (systemDark.matches && !view.includes("light"))
    ? "dark"
    : "neutral";
}

// A left-to-right flowchart would be cut off on a phone, so there it is drawn top-down.
const upright = (source) =>
  innerWidth < 600 ? source.replace(/^(\s*(?:flowchart|graph)\s+)(?:LR|RL)\b/m, "$1TD") : source;

// Renders Mermaid source to a data URL for an <img>, where the SVG cannot run scripts.
async function render(mermaid, source, theme) {
  mermaid.initialize({
    startOnLoad: false,
    securityLevel: "strict",
    suppressErrorRendering: true,
    htmlLabels: false,
    theme,
    // Use tight spacing, so that a diagram fits a phone without shrinking its text.
    sequence: {
      mirrorActors: false,
      width: 100,
      height: 30,
      actorMargin: 30,
      diagramMarginX: 8,
      diagramMarginY: 2,
      messageMargin: 24,
    },
    flowchart: { nodeSpacing: 16, rankSpacing: 22, padding: 6, diagramPadding: 2 },
  });
  const { svg } = await mermaid.render(`diagram-${drawn.size}`, upright(source));
  const [, , width, height] = svg
    .match(/viewBox="([^"]+)"/)[1]
    .split(/[ ,]+/)
    .map(Number);
  const src = `data:image/svg+xml,${encodeURIComponent(svg)}`;
  await make("img", { src }).decode();
  return { src, width, height };
}

function picture({ src, width, height }, source, tallest) {
  const image = make("img", { src, alt: `Diagram: ${source}` });
  const scale = Math.max(Math.min(tallest / height, 1), SMALLEST_SCALE);
  image.style.width = `${width * scale}px`;
  image.style.maxWidth = `max(100%, ${width * SMALLEST_SCALE}px)`;
  image.style.aspectRatio = width / height;
  return image;
}

function failure(element, source, error) {
  const warning = make("p", { className: "callout warning" }, "This diagram could not be drawn.");
  const card = element.closest("[data-card]");
  if (!card) return [warning];
  const fields = {
    id: card.dataset.id,
    problem: `\`\`\`\n${source.slice(0, 1_200)}\n\`\`\`\n\n${String(error?.message ?? error).slice(0, 500)}`,
    key: newKey(),
  };
  const report = make(
    "button",
    { type: "button", onclick: () => post(url("undrawable"), fields) },
    "Report to the agent",
  );
  return [warning, report];
}

function show(element, { drawing, error }) {
  const source = element.querySelector("pre");
  source.hidden = Boolean(drawing);
  const rest = drawing
    ? [picture(drawing, source.textContent, element.closest(".option") ? TALLEST_OPTION : Infinity)]
    : failure(element, source.textContent, error);
  keepPlace(() => {
    element.replaceChildren(source, ...rest);
    if (element.scrollWidth <= element.clientWidth) return;
    element.tabIndex = 0;
    element.append(make("p", { className: "muted" }, "Scroll sideways for the rest →"));
  });
}

function draw(element) {
  const [source, wanted] = [element.querySelector("pre").textContent, theme()];
  if (element.dataset.uiTheme === wanted) return;
  element.dataset.uiTheme = wanted;
  const key = `${wanted} ${source}`;
  if (drawn.has(key)) return show(element, drawn.get(key));
  turn = turn
    .then(loadMermaid)
    .then(async (mermaid) => {
      const outcome = await render(mermaid, source, wanted).then(
        (drawing) => ({ drawing }),
        (error) => ({ error }),
      );
      drawn.set(key, outcome);
      show(element, outcome);
    })
    // If Mermaid fails to load, the source stays visible, and the next page update tries again.
    .catch(() => delete element.dataset.uiTheme);
}

const drawAll = () => all("[data-diagram]").forEach(draw);
afterSwap(drawAll);
document.addEventListener("reviewtool:theme", drawAll);
systemDark.addEventListener("change", drawAll);
