"""Lists the warnings about risky edits that no quiz question covers, for the output of `quiz`."""

from collections.abc import Iterator
from itertools import accumulate

from reviewtool.base.errors import ReviewError
from reviewtool.base.limits import QUIZ_CITED_LINES, QUIZ_LEAD_FILES, QUIZ_LEAD_LINES
from reviewtool.diff.change import Change
from reviewtool.leads import Lead, find_leads
from reviewtool.records.quiz import QuizRecord
from reviewtool.review.layout.coverage import AskedPlace, untouched
from reviewtool.review.layout.locator import Locator
from reviewtool.review.output.diff_text import describe_lead
from reviewtool.review.output.item_json import Json
from reviewtool.review.review import Review
from reviewtool.review.state.questions import QuestionItem
from reviewtool.review.state.state import State


def untouched_report(review: Review, record: QuizRecord, cited: Change) -> Json:
    """Returns JSON listing the risky edits that no quiz question asks about.

    `record` is the quiz just submitted, and `cited` is the diff of the files that it cites.
    """
    change = cited
    try:
        if cited.unread and len(cited.files) + cited.unread <= QUIZ_LEAD_FILES:
            change = review.change()
        leads, note = _untouched(review, record, change)
        if leads and change.unread:  # a risky edit may be code moved from an undiffed file
            leads, note = _untouched(review, record, review.change())
    except ReviewError as error:  # raising would make the agent resend the already stored quiz
        return {"untouched_leads": [], "leads_note": f"Leads could not be looked for. {error}"}
    listed = [describe_lead(lead) for lead in leads]
    return {"untouched_leads": listed, **({"leads_note": note} if note else {})}


def _untouched(review: Review, record: QuizRecord, change: Change) -> tuple[list[Lead], str | None]:
    state, (leads, note) = review.state(), _leads(change, record)
    asked = list(_asked(state, record, Locator(review.store, change)))
    return list(untouched(leads, asked, state, change)), note


def _leads(change: Change, record: QuizRecord) -> tuple[list[Lead], str | None]:
    is_whole = not change.unread and len(change.files) <= QUIZ_LEAD_FILES
    if is_whole and change.added + change.removed <= QUIZ_LEAD_LINES:
        return find_leads(change), None
    stamps = [*record.stamps.values(), *(each for t in record.targets.values() for each in t)]
    paths = {stamp.file for stamp in stamps}
    cited = [file for file in change.files if file.path in paths]
    cited.sort(key=lambda file: file.added + file.removed)
    totals = accumulate(file.added + file.removed for file in cited)
    read = {file.path for file, n in zip(cited, totals, strict=True) if n <= QUIZ_CITED_LINES}
    some = "" if len(read) == len(cited) else f"{len(read)} of "
    note = (
        f"The change has over {QUIZ_LEAD_FILES} files or {QUIZ_LEAD_LINES:,} changed lines, so "
        f"leads were looked for only in {some}the files that this quiz cites. "
        "`reviewtool diff --summary` lists every lead."
    )
    return find_leads(change, read), note


def _asked(state: State, record: QuizRecord, locator: Locator) -> Iterator[AskedPlace]:
    """Yields the code locations of the still valid questions in quiz `record` and other quizzes."""
    replaced = state.quizzes[record.id].questions if record.id in state.quizzes else ()
    requests = {str(item.question.id): item.request for item in replaced}
    for question in record.questions:
        id = str(question.id)
        claims = (record.stamps.get(id, question), *record.targets.get(id, ()))
        places = [locator.follow(claim) for claim in claims]
        if all(at.grounding != "ungrounded" and at.freshness != "outdated" for at in places):
            request = record.request if id in (record.merged or (id,)) else None
            yield from (
                AskedPlace(at, question.probe, request or requests.get(id)) for at in places
            )
    for item in state.all(QuestionItem):
        is_other = item.has_card and not item.id.startswith(f"{record.id}:")
        is_read = not locator.change.unread or any(
            stamp and stamp.file in locator.change.by_path for stamp in (item.stamp, *item.targets)
        )
        if is_other and is_read and item.counts(position := locator.locate(item)):
            places = [position, *locator.targets(item)]
            yield from (AskedPlace(at, item.question.probe, item.request) for at in places)
