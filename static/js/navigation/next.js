// The Next button, which goes to each question, comment or file that still needs the reviewer.
import { byId, clearArea, on, topOf } from "../core/dom.js";
import { stuckTop } from "../core/place.js";
import { fetchJson, url } from "../core/server.js";
import { closeSheet, openSheet } from "../core/sheet.js";
import { thisTab } from "../core/storage.js";
import { toast } from "../core/toast.js";
import { jump, landing, standIn } from "./jump.js";

function neighbour(targets, step, from) {
  let at = targets.findIndex((target) => (target.card ?? target.file) === from?.id);
  if (at < 0) {
    const here = from ? topOf(from) : targets[0].card ? clearArea().top : stuckTop() + 1;
    const above = targets.filter((target) => topOf(standIn(target)) < here).length;
    at = step > 0 ? above - 1 : above;
  }
  return targets.at((at + step) % targets.length);
}

// Returns the walkthrough chapter that contains the target file, so that Next stops at its heading
// first. Returns null if that heading has already been reached.
function chapterBefore({ card, file }, from) {
  let head = card ? null : byId(file);
  while (head && !head.matches(".chapter")) head = head.previousElementSibling;
  return head && head !== from && topOf(head) > stuckTop() + 1 ? { chapter: head.id } : null;
}

// Goes to the next (`step` 1) or previous (-1) thing that needs the reviewer. `card` is the
// question whose Continue button was pressed, if any.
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
  // After the last question of a quiz, Next opens the score.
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
