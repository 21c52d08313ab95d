// View settings live in a cookie, which the server reads as it draws.
import { on, parse, root } from "./dom.js";
import { refreshAll } from "./files.js";
import { jump } from "./jump.js";
import { keepPlace } from "./place.js";
import { fetchText, url } from "./server.js";
import { refreshSheet } from "./sheet.js";
import { swap } from "./swap.js";

const YEAR = 365 * 24 * 3600;
const THEMES = ["light", "dark"];
const chosen = () => root.dataset.view.split(" ").filter(Boolean);

export async function prefer(name, rivals) {
  const names = [...chosen().filter((each) => !rivals.includes(each)), name].filter(Boolean);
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
  // Its note says which view this is, so it must not end up out of sight.
  if (file) jump({ file: file.id });
});
