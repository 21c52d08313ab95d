"""Has a model answer the comment that the reviewer's "Explain this" button sends."""

from reviewtool.llm.briefing import brief
from reviewtool.llm.conversation import ModelConversation
from reviewtool.llm.prompt import build_prompt
from reviewtool.llm.reply_schemas import explanation_schema
from reviewtool.llm.tasks.thread import reply_text
from reviewtool.llm.withheld_files import cited_position
from reviewtool.review.agent import replies
from reviewtool.review.output.item_json import Json
from reviewtool.review.output.terms import place_of
from reviewtool.review.review import Review
from reviewtool.review.state.items import Item


def explain_place(review: Review, item: Item, conversation: ModelConversation) -> None:
    position, agent = cited_position(review, item), conversation.agent
    briefing = brief(review, agent.budget, position.file)
    cited = "\n".join([place_of(position) or "The whole change", *position.code])
    material = {**briefing.sections, "cited-code": cited[: agent.budget // 4]}

    def accept(reply: Json) -> str:
        credit = f"From {agent.label}, which did not write this change."
        # Validate again, since adding the credit line may have made the reply too long.
        return reply_text({"reply": f"{reply_text(reply)}\n\n{credit}"})

    conversation.report("Writing an explanation")
    text = conversation.ask(build_prompt(["explain"], explanation_schema(), material), accept)
    conversation.check_cancelled()
    replies.reply(review, item.id, text)
