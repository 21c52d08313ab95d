"""Has a model grade the reviewer's quiz answer against the question's rubric and the code."""

from collections.abc import Sequence

from reviewtool.base.errors import BadInput
from reviewtool.llm.briefing import brief
from reviewtool.llm.conversation import ModelConversation
from reviewtool.llm.prompt import build_prompt
from reviewtool.llm.reply_schemas import grade_schema
from reviewtool.llm.withheld_files import cited_position
from reviewtool.records.answer import Grade
from reviewtool.records.payload import validate
from reviewtool.records.question import rubric_of
from reviewtool.review.agent import replies
from reviewtool.review.output.item_json import Json
from reviewtool.review.review import Review
from reviewtool.review.state.questions import QuestionItem


def grade_answer(review: Review, item: QuestionItem, conversation: ModelConversation) -> None:
    question, position = item.question, cited_position(review, item)
    is_value = question.type == "predict"
    code, left_out, note, asked = "\n".join(position.code), "", "", ""
    # Add the diff if the question cites no code, or asks for a value that other code may affect.
    if is_value or not code:
        briefing = brief(review, conversation.agent.budget, position.file, only=bool(position.file))
        code = "\n\n".join(filter(None, [code, briefing.sections["diff"]]))
        left_out, note = briefing.sections["left-out"], briefing.note
        asked = briefing.sections.get("what-the-user-asked-the-author", "") if item.explains else ""
    conversation.report("Grading the answer")
    grade = ask_for_grade(
        conversation,
        prompt=question.prompt,
        code=code,
        rubric=rubric_of(question),
        answer=item.attempts[-1].answer.text or "",
        reference=getattr(question, "reference", None),
        left_out=left_out,
        asked=asked,
        pages=["explain-back"] if item.explains else ["same-value"] if is_value else [],
    )
    conversation.check_cancelled()
    marks = {"met": grade.met, "feedback": f"{grade.feedback}\n\n{note}".strip()}
    replies.grade(review, item.id, marks, model=conversation.agent.label)


def ask_for_grade(
    conversation: ModelConversation,
    *,
    prompt: str,
    code: str,
    rubric: Sequence[str],
    answer: str,
    reference: str | None,
    left_out: str = "",
    asked: str = "",
    pages: Sequence[str] = (),
) -> Grade:
    def accept(reply: Json) -> Grade:
        given = {"met": reply.get("met"), "feedback": reply.get("feedback") or ""}
        try:
            grade = validate(Grade, given, "grade")
        except BadInput as refusal:
            raise BadInput("its marks were malformed.", refusal.problems) from None
        if len(grade.met) != len(rubric):
            wanted = f"met: give {len(rubric)} flags, one for each rubric point"
            raise BadInput("its marks did not fit the rubric.", [wanted])
        return grade

    material = {
        "question": prompt,
        "code": code[: conversation.agent.budget],
        "left-out": left_out,
        "what-the-user-asked-the-author": asked,
        "rubric": "\n".join(f"{number}. {point}" for number, point in enumerate(rubric, 1)),
        "reference-solution": reference or "",
        "answer": answer,
    }
    schema = grade_schema(len(rubric))
    return conversation.ask(build_prompt(["grade", *pages], schema, material), accept)
