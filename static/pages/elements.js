// Describes the page element that a comment is pinned to, and finds it again after the page has
// changed. A doubtful match gives null, as a comment on the wrong element is worse than none.

const TEXT = 200;
const AROUND = 60;
// `findReworded` skips comparing surrounding text if more than this many elements share the tag.
const COMPARED = 300;
const UNREAD = /^(script|style|noscript|template|textarea|head)$/;
const INLINE = /^(a|abbr|b|code|em|i|mark|s|small|span|strong|sub|sup|time|u)$/;
const IDENTITY = /^[\w-]*(#[\w-]+|\[data-test(id)?=[^\]]+\])$/;

const squeeze = (text) => text.replace(/\s+/g, " ").trim();
const cut = (text, most) => text.slice(0, most).replace(/[\ud800-\udbff]$/, "");

// Returns about `room` characters of a node's text. Unlike innerText, it does not depend on layout.
function rawText(node, room) {
  if (node.nodeType === Node.TEXT_NODE) return node.data.replace(/\s+/g, " ");
  if (UNREAD.test(node.localName)) return " ";
  let text = "";
  for (let child = node.firstChild; child && text.length < room; child = child.nextSibling) {
    text += rawText(child, room);
  }
  return INLINE.test(node.localName) || !node.localName ? text : ` ${text} `;
}

// Returns an element's text or label. A field's value is never read, since it may be a password.
function textOf(element) {
  const isButton = element.matches("input:is([type=submit], [type=button], [type=reset])");
  const names = [isButton && "value", "aria-label", "alt", "placeholder", "title"];
  const label = names.map((name) => name && element.getAttribute(name)).find(Boolean);
  return cut(squeeze(rawText(element, 2 * TEXT)) || squeeze(label || ""), TEXT);
}

function textBeside(node, way) {
  let text = "";
  for (let next = node[way]; next && text.length < AROUND; next = next[way]) {
    text = squeeze(`${text} ${rawText(next, 2 * AROUND)}`);
  }
  return cut(text, AROUND);
}

// Returns the nearest text before and after an element, such as the rest of its table row.
function around(element) {
  for (let node = element; node && node !== document.body; node = node.parentElement) {
    const [before, after] = ["previousSibling", "nextSibling"].map((way) => textBeside(node, way));
    if (before || after) return { before, after };
  }
  return { before: "", after: "" };
}

function isBetween(element, { before, after }) {
  const now = around(element);
  return now.before === before && now.after === after;
}

function matching(selector) {
  try {
    return [...document.querySelectorAll(selector)];
  } catch {
    return [];
  }
}

const only = (elements) => (elements.length === 1 ? elements[0] : null);
const reading = (tag, text) => matching(CSS.escape(tag)).filter((each) => textOf(each) === text);
// An id or class with a digit in it is often generated or numbered, so selectors do not use it.
const isStable = (name) => /^[a-z][a-z_-]{0,60}$/i.test(name ?? "");

function stepTo(element) {
  const tag = CSS.escape(element.localName);
  const stable = (name) => isStable(element.getAttribute(name));
  const attribute = ["data-testid", "data-test", "name"].find(stable);
  const classes = [...element.classList].filter(isStable).slice(0, 2);
  let step = [tag, ...classes].join(".");
  if (attribute) step = `${tag}[${attribute}="${element.getAttribute(attribute)}"]`;
  if (stable("id")) step = `#${element.getAttribute("id")}`;
  const siblings = [...(element.parentElement?.children ?? [])];
  if (siblings.filter((each) => each.matches(step)).length < 2) return step;
  const place = siblings.filter((each) => each.localName === element.localName).indexOf(element);
  return `${step}:nth-of-type(${place + 1})`;
}

function selectorOf(element) {
  let selector = stepTo(element);
  for (let up = element.parentElement; up && !only(matching(selector)); up = up.parentElement) {
    selector = `${stepTo(up)} > ${selector}`;
  }
  return selector;
}

export function describe(element) {
  const [tag, text, near] = [element.localName, textOf(element), around(element)];
  const twins = reading(tag, text).filter((each) => each !== element);
  const isTelling = !twins.some((twin) => isBetween(twin, near));
  const landmarks = { tag, twins: twins.length, ...(isTelling && near) };
  return { selector: selectorOf(element), text, landmarks };
}

// Returns the only element that matches the given selector, text or both. Otherwise returns null.
function findNamed({ selector, text }) {
  const holding = matching(selector ?? "body *").filter((each) =>
    textOf(each).includes(cut(squeeze(text ?? ""), TEXT)),
  );
  const innermost = holding.filter((each, n) => !each.contains(holding[n + 1] ?? null));
  return only(selector ? holding : innermost);
}

function isStillOnThePage(text) {
  const [words, page] = [text.split(" ").filter(Boolean), document.body.textContent];
  return words.filter((word) => page.includes(word)).length * 2 >= words.length;
}

// Finds a commented element whose own text was edited, by matching the text before and after it.
function findReworded({ selector, landmarks }) {
  const { tag, before, after } = landmarks;
  const named = only(matching(selector));
  if (named && isBetween(named, landmarks)) return named;
  const alike = matching(CSS.escape(tag));
  const between = alike.length > COMPARED ? [] : alike.filter((each) => isBetween(each, landmarks));
  if (between.length) return before || after ? only(between) : null;
  // The text before or after the pinned element may have been edited too. Fall back on its CSS
  // selector, but only if that has no :nth- part and the element was unique.
  if (!named || landmarks.twins || selector.includes(":nth-")) return null;
  const now = around(named);
  const isNeighbour = `${before} ${after}`.includes(textOf(named).slice(0, 20));
  const keepsASide = (before && now.before === before) || (after && now.after === after);
  return keepsASide && !isNeighbour ? named : null;
}

export function find(pin) {
  const { selector, text, landmarks } = pin;
  const named = selector ? only(matching(selector)) : null;
  const hasIdentity = named && IDENTITY.test(selector);
  if (!landmarks) return hasIdentity ? named : findNamed(pin);
  if (hasIdentity && !landmarks.twins) return named;
  const same = reading(landmarks.tag, text ?? "");
  // The element had look-alikes with the same text around them, so only its selector tells it
  // apart. Trust the selector only while the number of look-alikes is unchanged.
  if (typeof landmarks.before !== "string") {
    return same.length === landmarks.twins + 1 && same.includes(named) ? named : null;
  }
  const inPlace = same.filter((each) => isBetween(each, landmarks));
  if (inPlace.length) return only(inPlace);
  // If exactly one element has the pinned text, it has probably just moved. It is accepted only if
  // the text that used to surround it is still on the page.
  const hasMoved = text && !landmarks.twins && only(same);
  if (hasMoved && isStillOnThePage(`${landmarks.before} ${landmarks.after}`)) return hasMoved;
  return findReworded(pin);
}
