"""Has a model write a guided tour of the change, when the reviewer asks for one."""

from collections.abc import Iterator
from itertools import count

from reviewtool.anchors.paths import path_spellings
from reviewtool.base.errors import BadInput
from reviewtool.llm.backends.backend import ModelFailure
from reviewtool.llm.briefing import Briefing, brief
from reviewtool.llm.conversation import ModelConversation
from reviewtool.llm.drafts import filled
from reviewtool.llm.prompt import build_prompt, transcript
from reviewtool.llm.reply_schemas import TOUR_SCHEMA
from reviewtool.records.payload import validate
from reviewtool.records.tour import Tour
from reviewtool.review.agent.tour import submit_tour
from reviewtool.review.output.item_json import Json
from reviewtool.review.review import Review
from reviewtool.review.state.items import RequestItem


def write_tour(review: Review, item: RequestItem, conversation: ModelConversation) -> None:
    agent = conversation.agent
    briefing = brief(review, agent.budget, item.record.file)
    briefing.require_shown(None)
    material = {**briefing.sections, "request": item.record.body, "thread": transcript(item.thread)}
    credit = f"By {agent.label}, which did not write this change and ran nothing. {briefing.note}"
    usable: list[Json] = []

    def accept(reply: Json) -> None:
        try:
            tour = validate(Tour, _as_payload(reply), "tour")
            sent = tour.model_dump(mode="json", exclude_unset=True)
            sent |= {"summary": f"{credit.strip()}\n\n{tour.summary}", "request": item.id}
            report = submit_tour(review, sent, check=True)
        except BadInput as refusal:
            raise BadInput("its tour was malformed.", refusal.problems) from None
        faults = dict(_faulty_notes(review, briefing, tour, report))
        problems = [f"note {index + 1}: {fault}" for index, fault in faults.items()]
        if leaks := [warning["message"] for warning in report["warnings"]]:
            raise BadInput("its tour gave away an open question's answer.", problems + leaks)
        usable.append(_without_notes(sent, faults))
        if problems:
            raise BadInput("its tour was faulty.", problems)

    conversation.report("Writing the tour")
    try:
        conversation.ask(build_prompt(["tour"], TOUR_SCHEMA, material), accept)
    except ModelFailure:
        if not usable:
            raise
    conversation.check_cancelled()
    submit_tour(review, usable[-1], model=agent.label)


def _as_payload(reply: Json) -> Json:
    tour: Json = filled({name: reply.get(name) for name in ("title", "summary", "chapters")})
    if isinstance(tour.get("chapters"), list):
        tour["chapters"] = list(map(filled, tour["chapters"]))
        for chapter in tour["chapters"]:
            if isinstance(chapter, dict) and isinstance(chapter.get("notes"), list):
                chapter["notes"] = list(map(filled, chapter["notes"]))
    return tour


def _faulty_notes(
    review: Review, briefing: Briefing, tour: Tour, report: Json
) -> Iterator[tuple[int, str]]:
    for index, (note, found) in enumerate(zip(tour.notes, report["notes"], strict=True)):
        # Check first for a file withheld from the model, as a citation error could quote its text.
        if note.file and briefing.hides(path_spellings(note.file, [str(review.root)])):
            yield index, "cite only files that are in the diff that you were shown"
        elif found["grounding"] == "ungrounded":
            yield index, f"ungrounded: {found['reason']}"


def _without_notes(tour: Json, faults: dict[int, str]) -> Json:
    indexes = count()
    chapters = [
        {**each, "notes": [note for note in each.get("notes", ()) if next(indexes) not in faults]}
        for each in tour.get("chapters", ())
    ]
    return {**tour, "chapters": chapters}
