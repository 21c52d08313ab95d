"""Finds questions that are too easy, by having a model answer a draft quiz without the code."""

from collections.abc import Sequence
from contextlib import suppress
from typing import Any

from msgspec import Struct
from msgspec.structs import replace

from reviewtool.base.errors import BadInput, ReviewError
from reviewtool.llm.backends.backend import ModelFailure
from reviewtool.llm.conversation import ModelConversation
from reviewtool.llm.drafts import Draft, as_question, filled
from reviewtool.llm.prompt import build_prompt
from reviewtool.llm.reply_schemas import guesses_schema
from reviewtool.records.question import Question
from reviewtool.review.agent.blind import can_be_guessed, mark_guesses, paper
from reviewtool.review.output.item_json import Json
from reviewtool.review.review import Review


class Checked(Struct, frozen=True):
    """A draft quiz, with the results of a model's attempt to answer it without seeing the code."""

    draft: Draft
    misses: dict[int, Any] = {}  # question number -> the wrong answer a model gave without the code
    hits: frozenset[int] = frozenset()  # the numbers of the questions that were guessed right
    failure: ModelFailure | None = None  # the error, if asking a model to answer the quiz failed

    @property
    def survivors(self) -> list[Json]:
        return [each for n, each in enumerate(self.draft.sound, 1) if n not in self.hits]

    @property
    def kept(self) -> list[Json]:
        return (self.survivors or self.draft.sound)[: self.draft.keep]

    @property
    def guesses(self) -> dict[int, Any] | None:
        """The model's wrong guesses, keyed by 1-based position in `kept`. None if it made none."""
        staying = [n for n in range(1, len(self.draft.sound) + 1) if n not in self.hits]
        kept = enumerate(staying[: self.draft.keep], 1)
        return {at: self.misses[n] for at, n in kept if n in self.misses} or None

    @property
    def note(self) -> str:
        if self.failure:
            return unchecked_note(self.failure)
        if self.hits and not self.survivors:
            return "The model guessed all of its best draft without the code. It was kept anyway."
        return ""


def unchecked_note(failure: ReviewError) -> str:
    outcome = f" ({failure.outcome})" if isinstance(failure, ModelFailure) else ""
    return f"The blind check failed{outcome}, so these were not checked."


def check_blind(review: Review, conversation: ModelConversation, draft: Draft) -> Checked:
    questions = list(map(as_question, draft.sound))
    try:
        guesses = guess(review, conversation, questions)
    except ModelFailure as failure:
        return Checked(draft, failure=failure)
    marked = mark_guesses(questions, guesses)
    misses = {n: guesses[n] for n, right in marked.items() if not right}
    hits = (n for n, right in marked.items() if right and questions[n - 1].probe != "decision")
    return Checked(draft, misses, frozenset(hits))


def guess(
    review: Review, conversation: ModelConversation, questions: Sequence[Question]
) -> dict[int, Any]:
    """Have the model guess the answers without the code. Return them by question number."""
    numbered = {n: each for n, each in enumerate(questions, 1) if can_be_guessed(each)}
    if not numbered:
        return {}

    def accept(reply: Json) -> dict[int, Any]:
        guesses = {}
        for number in numbered:
            with suppress(BadInput):  # skip a malformed guess, and keep the others
                if mark_guesses(questions, {number: filled(reply).get(str(number))}):
                    guesses[number] = reply[str(number)]
        if not guesses:
            raise BadInput("it held no guesses.")
        return guesses

    conversation.report("Guessing the answers without the code")
    prompt = build_prompt(["guess"], guesses_schema(numbered), {"paper": paper(review, questions)})
    # `drafts=1` disables retries, to save rate-limited model calls for rewriting the quiz.
    return replace(conversation, need="blind").ask(prompt, accept, drafts=1)
