"""Tests an agent's quiz by having the user's configured model guess it without the code."""

from typing import TYPE_CHECKING, Any

from reviewtool.base.config import load_config
from reviewtool.base.errors import ReviewError
from reviewtool.records.fields import digest_of
from reviewtool.review.agent.quiz import blind_paper, submit_quiz
from reviewtool.review.agent.quiz_draft import read_draft
from reviewtool.review.output.item_json import Json
from reviewtool.review.review import Review
from reviewtool.store.presence import running_server

if TYPE_CHECKING:
    from reviewtool.llm.backends.registry import Agent


def paper_and_guesser(review: Review, payload: Any) -> Json:
    report, agent = blind_paper(review, payload), _named_model(review)
    return report | ({"guesser": agent.label} if agent else {})


def submit_checked(review: Review, payload: Any, **options: Any) -> Json:
    """Submit a quiz. With `keep`, first drop questions that a model can answer without the code."""
    wanted = options["keep"] and options["guesses"] is None and not options["check"]
    if not (wanted and (agent := _named_model(review))):
        return submit_quiz(review, payload, **options)
    from reviewtool.llm.blind_check import guess, unchecked_note
    from reviewtool.llm.conversation import ModelConversation
    from reviewtool.store.model_calls import CallLog

    questions = read_draft(payload, review.state(), options["merge"]).questions
    # Validate the whole draft first, so that no model call is paid for and then wasted.
    submit_quiz(review, payload, strict=options["strict"], merge=options["merge"], check=True)
    draft, log = f"draft {digest_of(payload)}", CallLog(review.store)
    conversation = ModelConversation(agent, draft, "blind", log.add, log.calls)
    try:
        options |= {"guesses": guess(review, conversation, questions), "guesser": agent.label}
    except ReviewError as failure:
        report = submit_quiz(review, payload, **options, note=unchecked_note(failure))
        return report | {"unchecked": f"The blind check failed. {failure}"}
    return submit_quiz(review, payload, **options) | {"guesser": agent.label}


def _named_model(review: Review) -> "Agent | None":
    """Return the model that guesses quiz answers: the server's, else config.toml's, or None."""
    config = load_config()
    name, model = config.agent, None
    # Trust the server's choice only if saved outside the worktree, which a coding agent can edit.
    if review.store.places.data and (server := running_server(review.store)):
        name, _, model = (server.agent or "none").partition(" · ")
        name = server.agent_url if name == "endpoint" else name
    if not (name and config.blind_check) or name.lower() == "none":
        return None
    from reviewtool.llm.backends.registry import choose_agent

    return choose_agent(config, name, model or None)
