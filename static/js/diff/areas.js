// Lets the reviewer mark a rectangle on an image to comment on, by finger, mouse or keyboard.

import { compose, composing } from "../comments/composer.js";
import { byId, focus, make, markOnly, on } from "../core/dom.js";
import { jump } from "../navigation/jump.js";

const SMALLEST = 6; // A box dragged on an image is ignored if a side is under this many pixels.
const STEP = 0.05;
const ARROWS = { ArrowLeft: [-1, 0], ArrowRight: [1, 0], ArrowUp: [0, -1], ArrowDown: [0, 1] };
const HINT = "Drag on the image to change the box";

const box = make("span", { id: "marked-area", className: "area", tabIndex: 0, role: "img" });
box.dataset.kind = "comment";
box.ariaLabel = "The marked area. Arrow keys move it, and with Shift resize it. Enter goes on.";
let drag = null;

const within = (value, low, high) => Math.min(Math.max(value, low), high);
const rounded = (area) =>
  Object.fromEntries(Object.entries(area).map(([name, value]) => [name, Number(value.toFixed(4))]));

function draw(canvas, area) {
  for (const [name, value] of Object.entries(area)) box.style.setProperty(`--${name}`, value);
  if (box.parentElement !== canvas) canvas.append(box);
}

// Returns [image element, rectangle] for the area being commented on. The rectangle comes from the
// picture dialog's form if that is open, and otherwise from the new-comment form.
function marked() {
  const form = byId("picture-form");
  if (form) return [form.querySelector(".canvas"), JSON.parse(form.area.value || "null")];
  const { file, anchor } = composing() ?? {};
  return [byId(`${file}-${anchor?.side}`)?.querySelector(".canvas"), anchor?.area];
}

function mark(canvas, area, type) {
  const form = canvas.closest("#picture-form");
  if (form) {
    form.area.value = JSON.stringify(rounded(area));
    if (type) focus(form.elements.body);
    return showMarked();
  }
  const { side } = canvas.closest(".image").dataset;
  compose(
    canvas.closest(".file"),
    { kind: "area", side, area: rounded(area) },
    { type, hint: HINT },
  );
}

function pointIn(canvas, event) {
  const { left, top, width, height } = canvas.getBoundingClientRect();
  return [
    within((event.clientX - left) / width, 0, 1),
    within((event.clientY - top) / height, 0, 1),
  ];
}

function showMarked() {
  if (drag) return;
  const [canvas, area] = marked();
  markOnly("data-ui-marking", area ? [canvas] : []);
  if (canvas && area) draw(canvas, area);
  else box.remove();
}

on("pointerdown", ".canvas", (canvas, event) => {
  if (event.button || !event.isPrimary) return;
  drag = {
    canvas,
    from: pointIn(canvas, event),
    area: null,
    card: event.target.closest("[data-for]"),
  };
  canvas.setPointerCapture(event.pointerId);
});

on("pointermove", ".canvas", (canvas, event) => {
  if (!drag) return;
  const [[x, y], [toX, toY]] = [drag.from, pointIn(canvas, event)];
  const area = {
    x: Math.min(x, toX),
    y: Math.min(y, toY),
    w: Math.abs(toX - x),
    h: Math.abs(toY - y),
  };
  const big = area.w * canvas.clientWidth >= SMALLEST && area.h * canvas.clientHeight >= SMALLEST;
  drag.area = big ? area : null;
  if (big) draw(canvas, area);
});

on("pointerup", ".canvas", (canvas, event) => {
  const { area, card } = drag ?? {};
  drag = null;
  if (area) mark(canvas, area, event.pointerType === "mouse");
  else if (card) jump({ card: card.dataset.for });
  showMarked();
});

on("pointercancel", ".canvas", () => {
  drag = null;
  showMarked();
});

on("click", "[data-mark-area]", (button) => {
  mark(
    button.closest(".image").querySelector(".canvas"),
    { x: 0.25, y: 0.25, w: 0.5, h: 0.5 },
    false,
  );
  focus(box);
});

box.addEventListener("keydown", (event) => {
  if (event.key === "Enter") (box.closest("form")?.elements.body ?? byId("composer-body")).focus();
  else if (event.key in ARROWS) {
    const [dx, dy] = ARROWS[event.key].map((direction) => direction * STEP);
    const { x, y, w, h } = marked()[1];
    const area = event.shiftKey
      ? { x, y, w: within(w + dx, STEP, 1 - x), h: within(h + dy, STEP, 1 - y) }
      : { x: within(x + dx, 0, 1 - w), y: within(y + dy, 0, 1 - h), w, h };
    mark(box.parentElement, area, false);
  } else return;
  event.preventDefault();
});

document.addEventListener("reviewtool:composer", showMarked);
byId("sheet").addEventListener("close", () => setTimeout(showMarked));
