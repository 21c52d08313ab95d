// View settings are kept in a cookie, so that the server can apply them when it renders.

import { on, parse, root, topOf } from "../core/dom.js";
import { keepPlace, notePlace, stuckTop } from "../core/place.js";
import { fetchText, url } from "../core/server.js";
import { refreshSheet } from "../core/sheet.js";
import { swap } from "../core/swap.js";
import { toast } from "../core/toast.js";
import { jump } from "../navigation/jump.js";
import { goBackTo } from "../navigation/links.js";
import { refreshAll } from "./files.js";

const YEAR = 365 * 24 * 3600;
const THEMES = ["light", "dark"];
const chosen = () => root.dataset.view.split(" ").filter(Boolean);
// Returns the view settings in the cookie, which another tab may have changed.
const saved = () => document.cookie.match(/(?:^|; )reviewtool-view=([\w.]*)/)?.[1].split(".") ?? [];

// Turns off the view settings in `rivals`, turns on `name` unless it is empty, and redraws.
async function prefer(name, rivals) {
  const names = [...saved().filter((each) => !rivals.includes(each)), name].filter(Boolean);
  document.cookie = `reviewtool-view=${names.join(".")}; path=/; max-age=${YEAR}; samesite=lax`;
  keepPlace(() => (root.dataset.view = names.join(" ")));
  const isTheme = THEMES.includes(rivals[0]);
  if (isTheme) document.dispatchEvent(new Event("reviewtool:theme"));
  const actions = fetchText(url("actions")).then((html) => swap(parse(html).children));
  await Promise.allSettled([actions, refreshSheet(), isTheme || refreshAll()]);
}

export const togglePreference = (name) => prefer(chosen().includes(name) ? "" : name, [name]);

on("click", "[data-prefer]", async (button) => {
  const file = button.closest(".file");
  await prefer(button.dataset.prefer, button.dataset.insteadOf.split(" "));
  // If the button was inside a file, scroll to that file's top, which shows the new setting.
  if (file) jump({ file: file.id });
});

// Switches a Markdown file between Source and Rendered, then scrolls back to the same text.
on("click", "[data-switch-to]", async (button) => {
  const file = button.closest(".file");
  const isInside = topOf(file) < stuckTop();
  const places = isInside ? notePlace() : [{ id: file.id, file: file.id, top: topOf(file) }];
  await prefer(button.dataset.switchTo, ["source"]);
  await goBackTo(places).catch((error) => toast(error.message));
});
