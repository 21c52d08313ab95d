"""Shortens the output of `watch` for `--brief`, by dropping empty and repeated fields."""

from reviewtool.review.output.item_json import Json


def in_brief(report: Json) -> Json:
    brief = {**report, "queue": [_said_once(entry) for entry in report["queue"]]}
    if "quizzes" in report and report["reason"] in ("work", "timeout"):
        brief["quizzes"] = [
            _without(quiz, questions=quiz["questions"]) for quiz in brief["quizzes"]
        ]
    return brief


def _said_once(entry: Json) -> Json:
    body, thread = entry["body"], entry["thread"]
    brief = _without(entry, prompt=body, note=body, code=entry.get("original"))
    if entry["need"] == "reply" and thread[-1]["body"] == body:
        del brief["body"]
    if question := entry.get("question"):
        shared = {name: entry.get(name) for name in ("id", "number", "rubric")}
        brief["question"] = _without(question, **shared)
    if answer := entry.get("answer"):
        brief["answer"] = _without(answer, text=body if "body" in brief else None)
    return brief


def _without(fields: Json, **repeated: object) -> Json:
    return {
        name: value for name, value in fields.items() if value not in (None, [], repeated.get(name))
    }
