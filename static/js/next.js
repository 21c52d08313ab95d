// Walks through whatever still needs the reviewer.
import { clearArea, on, topOf } from "./dom.js";
import { jump, landing, standIn } from "./jump.js";
import { stuckTop } from "./place.js";
import { fetchJson, url } from "./server.js";
import { openSheet } from "./sheet.js";
import { thisTab } from "./storage.js";
import { toast } from "./toast.js";

export async function next(step = 1) {
  let targets, complete;
  try {
    ({ targets, complete } = await fetchJson(url("next")));
  } catch (error) {
    return toast(error.message);
  }
  // A quiz that has just been completed ends at its score.
  const justCompleted = complete && !thisTab.get("completed");
  thisTab.set("completed", complete);
  if (justCompleted) return openSheet(url("overview"));
  if (!targets.length) return toast("Nothing else needs you.");
  let at = targets.findIndex((target) => (target.card ?? target.file) === landing()?.id);
  if (at < 0) {
    const here = landing() ? topOf(landing()) : targets[0].card ? clearArea().top : stuckTop() + 1;
    const above = targets.filter((target) => topOf(standIn(target)) < here).length;
    at = step > 0 ? above - 1 : above;
  }
  return jump(targets.at((at + step) % targets.length));
}

on("click", "#next", () => next());
