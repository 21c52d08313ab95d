// Walks through whatever still needs the reviewer. Any button with `data-next` does so.
import { byId, clearArea, on, topOf } from "./dom.js";
import { jump, landing, standIn } from "./jump.js";
import { stuckTop } from "./place.js";
import { fetchJson, url } from "./server.js";
import { closeSheet, openSheet } from "./sheet.js";
import { thisTab } from "./storage.js";
import { toast } from "./toast.js";

function neighbour(targets, step, from) {
  let at = targets.findIndex((target) => (target.card ?? target.file) === from?.id);
  if (at < 0) {
    const here = from ? topOf(from) : targets[0].card ? clearArea().top : stuckTop() + 1;
    const above = targets.filter((target) => topOf(standIn(target)) < here).length;
    at = step > 0 ? above - 1 : above;
  }
  return targets.at((at + step) % targets.length);
}

// The head of the chapter that a file is in, if going to the file would pass over it.
function chapterBefore({ card, file }, from) {
  let head = card ? null : byId(file);
  while (head && !head.matches(".chapter")) head = head.previousElementSibling;
  return head && head !== from && topOf(head) > stuckTop() + 1 ? { chapter: head.id } : null;
}

// `card` is the one whose own button was pressed.
export async function next(step = 1, card = null) {
  let targets, complete;
  try {
    ({ targets, complete } = await fetchJson(url("next")));
  } catch (error) {
    return toast(error.message);
  }
  const from = card ?? landing();
  const inQuiz = card?.dataset.card === "question";
  const others = targets.filter((target) => target.card !== from?.id);
  const unread = step > 0 && others.find((target) => target.unread);
  if (unread && !(inQuiz && complete)) return jump(unread);
  // A quiz that has just been completed ends at its score.
  const showsScore = complete && (inQuiz || !thisTab.get("completed"));
  thisTab.set("completed", complete);
  if (showsScore) return openSheet(url("overview"));
  if (!targets.length) return toast("Nothing else needs you.");
  const questions = inQuiz ? others.filter((target) => target.question) : [];
  const target = neighbour(questions.length ? questions : targets, step, from);
  return jump((step > 0 && chapterBefore(target, from)) || target);
}

on("click", "[data-next]", (button) => {
  closeSheet();
  next(1, button.closest("[data-card]"));
});
