"""Grades a written answer in a call that sees nothing but the question and its code."""

from collections.abc import Sequence

from reviewtool.base.errors import BadInput
from reviewtool.llm.briefing import brief
from reviewtool.llm.conversation import Conversation
from reviewtool.llm.prompt import build_prompt
from reviewtool.llm.reply_schemas import grade_schema
from reviewtool.llm.withheld_files import cited_position
from reviewtool.records.answer import Grade
from reviewtool.records.payload import validate
from reviewtool.records.question import WrittenQuestion
from reviewtool.review.agent import replies
from reviewtool.review.output.item_json import Json
from reviewtool.review.review import Review
from reviewtool.review.state.questions import QuestionItem


def grade_answer(review: Review, item: QuestionItem, conversation: Conversation) -> None:
    question = item.question
    assert isinstance(question, WrittenQuestion)
    position = cited_position(review, item)
    code = "\n".join(position.code)
    if position.file and not code:  # it is about the whole file
        code = brief(review, conversation.agent.budget, position.file, only=True).sections["diff"]
    conversation.report("Grading the answer")
    grade = ask_for_grade(
        conversation,
        prompt=question.prompt,
        code=code,
        rubric=question.rubric,
        answer=item.attempts[-1].answer.text or "",
        reference=getattr(question, "reference", None),
    )
    conversation.checkpoint()
    replies.grade(review, item.id, grade.model_dump(), model=conversation.agent.label)


def ask_for_grade(
    conversation: Conversation,
    *,
    prompt: str,
    code: str,
    rubric: Sequence[str],
    answer: str,
    reference: str | None,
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
        "rubric": "\n".join(f"{number}. {point}" for number, point in enumerate(rubric, 1)),
        "reference-solution": reference or "",
        "answer": answer,
    }
    return conversation.ask(build_prompt(["grade"], grade_schema(len(rubric)), material), accept)
