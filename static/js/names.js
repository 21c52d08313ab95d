// Looking up a name: from the picked rows, by a modified click, or from a selection.
import { composing } from "./composer.js";
import { all, byId, make, on } from "./dom.js";
import { rowsIn } from "./lines.js";
import { peek } from "./peek.js";
import { url } from "./server.js";

const CODE = ":is(.file, [data-peek]) .row > code";
const NAME = /(?<![\p{L}\p{N}_])[\p{L}_][\p{L}\p{N}_]*/gu;
// In Ruby `save!` and `valid?` are names of their own.
const RUBY_NAME = new RegExp(`${NAME.source}(?:[?!](?!=))?`, "gu");
const UNLIKE_A_WORD = /_|\p{Ll}\p{Lu}/u;
const PROSE_FILE = /\.(md|markdown|rst|txt|adoc)$/i;
const EVERYWHERE = new Set(["self", "this", "cls", "_", "None", "True", "False", "null", "nil"]);
const MOST = 30;

function pathOf(element) {
  const { file, peek: peeked } = element.closest("[data-file], [data-peek]").dataset;
  return file ?? peeked;
}

const nameIn = (code) => (/\.(rb|rake)$/.test(pathOf(code)) ? RUBY_NAME : NAME);
const lookUp = (name, near, from) => peek(url("peek-name", { name, near }), from);

// Each word of a line, with the range that it takes up. Colours and changed words cut across them.
function wordsIn(code) {
  const walker = document.createTreeWalker(code, NodeFilter.SHOW_TEXT);
  const spots = [];
  while (walker.nextNode()) {
    const node = walker.currentNode;
    for (let offset = 0; offset < node.length; offset++) spots.push([node, offset]);
  }
  return [...code.textContent.matchAll(nameIn(code))].map(({ 0: name, index }) => {
    const [range, [last, offset]] = [new Range(), spots[index + name.length - 1]];
    range.setStart(...spots[index]);
    range.setEnd(last, offset + 1);
    return { name, range, colour: spots[index][0].parentElement };
  });
}

// No keywords, and from comments, strings and prose only what is spelled like code.
function namesIn(row) {
  const isProse = PROSE_FILE.test(pathOf(row));
  const isName = ({ name, colour }) =>
    isProse || colour.matches(".c, .s") ? UNLIKE_A_WORD.test(name) : !colour.matches(".k");
  const names = all("code", row).flatMap(wordsIn).filter(isName);
  return names.map(({ name }) => name).filter((name) => !EVERYWHERE.has(name));
}

export function offerNames(form, rows) {
  const list = form.querySelector(".names");
  const names = [...new Set(rows.slice(0, MOST).flatMap(namesIn))].slice(0, MOST);
  if (rows.length) list.dataset.near = pathOf(rows[0]);
  if (String(names) === String(all("button", list).map((each) => each.textContent))) return;
  list.replaceChildren(...names.map((name) => make("button", { type: "button" }, name)));
}

export function lookUpSelection() {
  const selection = getSelection();
  const code = selection.anchorNode?.parentElement?.closest(CODE);
  const [name] = (code && String(selection).match(nameIn(code))) ?? [];
  if (code && name) lookUp(name, pathOf(code));
  return Boolean(code && name);
}

function wordUnder({ target, clientX: x, clientY: y, ctrlKey, metaKey, altKey }) {
  const code = (ctrlKey || metaKey || altKey) && target.closest?.(CODE);
  const holds = (box) => box.left <= x && x <= box.right && box.top <= y && y <= box.bottom;
  return code && wordsIn(code).find(({ range }) => [...range.getClientRects()].some(holds));
}

function underline(word) {
  if (word) CSS.highlights?.set("name", new Highlight(word.range));
  else CSS.highlights?.delete("name");
}

document.addEventListener("pointermove", (event) => underline(wordUnder(event)));
document.addEventListener("keyup", () => underline(null));

on("click", CODE, (code, event) => {
  const word = wordUnder(event);
  if (word) lookUp(word.name, pathOf(code));
});
on("click", ".names button", (button) =>
  lookUp(button.textContent, button.parentElement.dataset.near, button),
);

document.addEventListener("reviewtool:composer", () => {
  const [form, { file, anchor } = {}] = [byId("composer"), composing() ?? undefined];
  if (!form || !anchor) return;
  const isOnLines = Boolean(anchor.from_line && byId(file));
  const { side, from_line, to_line } = anchor;
  offerNames(form, isOnLines ? rowsIn(byId(file), side, from_line, to_line) : []);
  form.querySelector("[data-explain]").hidden = !isOnLines;
});
