"""Checks the questions that a model drafted, and drops the faulty ones."""

from typing import Any

from msgspec import Struct

from reviewtool.anchors.paths import path_spellings
from reviewtool.base.errors import BadInput
from reviewtool.base.text import counted
from reviewtool.llm.briefing import Briefing
from reviewtool.records.lint.leaks import leak, shown_words
from reviewtool.records.payload import validate
from reviewtool.records.question import Question
from reviewtool.records.quiz import Quiz
from reviewtool.review.agent.claims import cited_files
from reviewtool.review.agent.quiz import submit_quiz
from reviewtool.review.output.item_json import Json
from reviewtool.review.review import Review
from reviewtool.review.state.questions import QuestionItem

# Reasons for dropping a drafted question. The reviewer sees them, so they must reveal no answer.
_MALFORMED = "malformed"
_UNGROUNDED = "not grounded in the change"
_GIVEAWAY = "answerable without reading"
_TELLING = "giving away an open question's answer"
_NO_LEAD = "about a decision with no lead"
_REPEATED = "already asked"
_SURPLUS = "more than was asked for"
_NOT_ITS_OWN = ("id", "allow", "run")  # question fields that a model may not set


class Draft(Struct):
    sound: list[Json] = []
    dropped: dict[int, str] = {}  # question's index -> why it was dropped
    problems: list[str] = []
    keep: int | None = None  # how many of the drafted questions to store; the rest are spares
    nothing: str = ""  # the model's reason for writing no questions, if it wrote none

    def drop(self, index: int, kind: str, *details: str) -> None:
        self.dropped.setdefault(index, kind)
        self.problems += [f"question {index + 1}: {detail}" for detail in details]

    @property
    def faults(self) -> str:
        return ", ".join(dict.fromkeys(self.dropped.values()))

    @property
    def note(self) -> str:
        dropped = counted(len(self.dropped), "question")
        return f"Dropped from the model's draft: {dropped} ({self.faults})." if self.dropped else ""

    def refusal(self) -> BadInput:
        return BadInput(f"its questions were {self.faults}.", self.problems)


class DraftChecker(Struct, frozen=True):
    review: Review
    briefing: Briefing
    most: int
    asked: frozenset[str] = frozenset()  # the prompts of earlier questions, not to be repeated
    rewrites: QuestionItem | None = None

    def check(self, given: Any) -> Draft:
        if not isinstance(given, list) or not given:
            raise BadInput("it held no questions.", ["questions: give a list of at least one"])
        draft, valid, prompts = Draft(), {}, set(self.asked)
        for index, each in enumerate(given):
            if index >= self.most:
                draft.drop(index, _SURPLUS)
                continue
            payload = _as_payload(each)
            try:
                question = as_question(payload)
            except BadInput as refusal:
                details = [line.partition(": ")[2] for line in refusal.problems]
                draft.drop(index, _MALFORMED, *details)
                continue
            if fault := self._fault(question, prompts):
                draft.drop(index, *fault)
            else:
                valid[index] = payload
                prompts.add(question.prompt)
        # Some lint rules compare questions, so lint again after dropping any.
        while valid and self._drop_unsound(valid, draft):
            valid = {index: each for index, each in valid.items() if index not in draft.dropped}
        draft.sound = list(valid.values())
        return draft

    def _fault(self, question: Question, prompts: set[str]) -> tuple[str, str] | None:
        roots = [str(self.review.root)]
        files = [set(path_spellings(each, roots)) for each in cited_files(question)]
        paths = {path for spellings in files for path in spellings}
        if any(map(self.briefing.hides, files)):
            return _UNGROUNDED, "cite only files that are in the diff that you were shown"
        if question.prompt in prompts:
            return _REPEATED, "this was asked already; ask something else"
        if self._gives_away_an_answer(question):
            return _TELLING, "it holds the answer to a question that is still open; ask another"
        led = any(lead.file in paths for lead in self.briefing.leads)
        inherited = self.rewrites and self.rewrites.question.probe == "decision"
        if question.probe == "decision" and not (led or inherited):
            return _NO_LEAD, "a decision question must cite a file under `leads`; use another probe"
        return None

    def _gives_away_an_answer(self, question: Question) -> bool:
        shown, replaced = {"it": shown_words(question)}, self.rewrites and self.rewrites.id
        stored = self.review.state().all(QuestionItem)
        unanswered = (each for each in stored if not each.attempts and each.id != replaced)
        return any(leak(each.question, shown) for each in unanswered)

    def _drop_unsound(self, valid: dict[int, Json], draft: Draft) -> bool:
        report = submit_quiz(self.review, {"questions": list(valid.values())}, check=True)
        indexes = {each["id"]: i for each, i in zip(report["questions"], valid, strict=True)}
        before = len(draft.dropped)
        for each in report["questions"]:
            if each["grounding"] == "ungrounded":
                draft.drop(indexes[each["id"]], _UNGROUNDED, f"ungrounded: {each['reason']}")
        leaks = [each for each in report["warnings"] if each["rule"] == "key-in-question"]
        others = [each for each in report["warnings"] if each not in leaks]
        # If questions reveal each other's answers, dropping one may be enough. So drop one per
        # pass, and only once no other problem is left.
        is_settled = not others and len(draft.dropped) == before
        for warning in leaks[-1:] if is_settled else others:
            detail = f"{warning['rule']}: {warning['message']}"
            if warning["question"]:
                draft.drop(indexes[warning["question"]], _GIVEAWAY, detail)
            elif f"the quiz: {detail}" not in draft.problems:
                draft.problems.append(f"the quiz: {detail}")
        if report["warnings"] and len(draft.dropped) == before:
            # Only warnings about the whole quiz remain, so drop its last question.
            draft.drop(max(valid), _GIVEAWAY)
        return len(draft.dropped) > before


def as_question(payload: Json) -> Question:
    return validate(Quiz, {"questions": [payload]}, "quiz").questions[0]


def _as_payload(given: Any) -> Any:
    if not isinstance(given, dict):
        return given
    question = {name: value for name, value in filled(given).items() if name not in _NOT_ITS_OWN}
    if isinstance(question.get("target"), list):
        question["target"] = list(map(filled, question["target"]))
    cites_lines = "from_line" in question or "quote" in question
    return {"file": None, **({} if cites_lines else {"kind": "file"}), **question}


def filled(fields: Any) -> Any:
    """Drop empty values and line numbers of 0: a model's filler for fields that it cannot omit."""
    if not isinstance(fields, dict):
        return fields
    return {
        name: value
        for name, value in fields.items()
        if value not in (None, "", []) and not (name.endswith("_line") and value == 0)
    }
