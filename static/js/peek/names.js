// Looks up where a name is defined and used: from a button, by Ctrl-click, or from selected text.
import { composing } from "../comments/composer.js";
import { all, byId, make, on } from "../core/dom.js";
import { fileOf, pathOf, rowsIn } from "../core/lines.js";
import { url } from "../core/server.js";
import { peek } from "../on-demand.js";

const CODE = ":is(.file, [data-peek]) .row > code";
const NAME = /(?<![\p{L}\p{N}_])[\p{L}_][\p{L}\p{N}_]*/gu;
// In Ruby a final `!` or `?` is part of a method's name, as in `save!`.
const RUBY_NAME = new RegExp(`${NAME.source}(?:[?!](?!=))?`, "gu");
const UNLIKE_A_WORD = /_|\p{Ll}\p{Lu}/u;
const PROSE_FILE = /\.(md|markdown|rst|txt|adoc)$/i;
const EVERYWHERE = new Set(["self", "this", "cls", "_", "None", "True", "False", "null", "nil"]);
const MOST = 30;

const pathAround = (element) => pathOf(fileOf(element));
const nameIn = (code) => (/\.(rb|rake)$/.test(pathAround(code)) ? RUBY_NAME : NAME);
const lookUp = (name, near, from) => peek(url("peek-name", { name, near }), from);

// Returns each word of a line with its DOM range, which may cross the spans of syntax highlighting.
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

// Returns a row's identifiers, for the "Look up" buttons. Keywords are left out, and so are words
// in comments, strings and prose unless they are in snake_case or camelCase.
function namesIn(row) {
  const isProse = PROSE_FILE.test(pathAround(row));
  const isName = ({ name, colour }) =>
    isProse || colour.matches(".c, .s") ? UNLIKE_A_WORD.test(name) : !colour.matches(".k");
  const names = all("code", row).flatMap(wordsIn).filter(isName);
  return names.map(({ name }) => name).filter((name) => !EVERYWHERE.has(name));
}

function offerNames(form, rows) {
  const list = form.querySelector(".names");
  const names = [...new Set(rows.slice(0, MOST).flatMap(namesIn))].slice(0, MOST);
  if (rows.length) list.dataset.near = pathAround(rows[0]);
  if (String(names) === String(all("button", list).map((each) => each.textContent))) return;
  list.replaceChildren(...names.map((name) => make("button", { type: "button" }, name)));
}

export function lookUpSelection() {
  const selection = getSelection();
  const code = selection.anchorNode?.parentElement?.closest(CODE);
  const [name] = (code && String(selection).match(nameIn(code))) ?? [];
  if (code && name) lookUp(name, pathAround(code));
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
  if (word) lookUp(word.name, pathAround(code));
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
  for (const button of form.querySelectorAll("[data-explain]")) button.hidden = !isOnLines;
});
