"""Has the model guess at its own draft, in a call that sees only the paper."""

from contextlib import suppress
from dataclasses import dataclass, field, replace
from typing import Any

from reviewtool.base.errors import BadInput
from reviewtool.base.text import counted
from reviewtool.llm.backends.backend import ModelFailure
from reviewtool.llm.conversation import Conversation
from reviewtool.llm.drafts import Draft, as_question, filled
from reviewtool.llm.prompt import build_prompt
from reviewtool.llm.reply_schemas import guesses_schema
from reviewtool.review.agent.blind import can_be_guessed, mark_guesses, paper
from reviewtool.review.output.item_json import Json
from reviewtool.review.review import Review

_ENOUGH = 3  # or half of a shorter draft


@dataclass(frozen=True)
class Checked:
    """A draft, and how the guesser did. Its questions are numbered from 1, as on the paper."""

    draft: Draft
    misses: dict[int, Any] = field(default_factory=dict)  # the wrong guesses
    hits: frozenset[int] = frozenset()  # the questions that were guessed, and so have to go
    failure: ModelFailure | None = None  # why it could not be checked

    @property
    def guessed(self) -> list[Json]:
        return [each for n, each in enumerate(self.draft.sound, 1) if n in self.hits]

    @property
    def survivors(self) -> list[Json]:
        return [each for n, each in enumerate(self.draft.sound, 1) if n not in self.hits]

    @property
    def has_enough(self) -> bool:
        return len(self.survivors) >= min(_ENOUGH, len(self.draft.sound) / 2)

    @property
    def worth(self) -> tuple[int, bool]:
        """An unchecked draft beats only one of which nothing survived."""
        return (0, True) if self.failure else (len(self.survivors), False)

    @property
    def kept(self) -> list[Json]:
        return self.survivors or self.draft.sound

    @property
    def guesses(self) -> dict[int, Any] | None:
        """By the numbers of `kept`. Submitted with them, they are the record of the check."""
        staying = [n for n in range(1, len(self.draft.sound) + 1) if n not in self.hits]
        return {at: self.misses[n] for at, n in enumerate(staying, 1) if n in self.misses} or None

    @property
    def note(self) -> str:
        if self.failure:
            return f"The blind check failed ({self.failure.outcome}), so these were not checked."
        if not self.survivors:
            return "The model guessed all of its best draft without the code. It was kept anyway."
        left_out = f"{counted(len(self.hits), 'question')} that it guessed without the code"
        if not self.has_enough:
            return f"Few questions survived. This is the model's best draft, less {left_out}."
        return f"Left out of the model's draft: {left_out}." if self.hits else ""


def check_blind(review: Review, conversation: Conversation, draft: Draft) -> Checked:
    questions = list(map(as_question, draft.sound))
    numbered = {n: each for n, each in enumerate(questions, 1) if can_be_guessed(each)}
    if not numbered:
        return Checked(draft)

    def accept(reply: Json) -> Checked:
        marked: dict[int, bool] = {}
        for number in numbered:
            with suppress(BadInput):  # one unreadable guess leaves only its question unchecked
                marked |= mark_guesses(questions, {number: filled(reply).get(str(number))})
        if not marked:
            raise BadInput("it held no guesses.")
        misses = {n: reply[str(n)] for n, right in marked.items() if not right}
        hits = (n for n, right in marked.items() if right and numbered[n].probe != "decision")
        return Checked(draft, misses, frozenset(hits))

    conversation.report("Guessing the answers without the code")
    prompt = build_prompt(["guess"], guesses_schema(numbered), {"paper": paper(review, questions)})
    try:
        # One call, which leaves the rest of the cap for a second draft.
        return replace(conversation, need="blind").ask(prompt, accept, drafts=1)
    except ModelFailure as failure:
        return Checked(draft, failure=failure)
