"""The `tour` command: validates and stores the agent's guided tour of its change."""

from collections import defaultdict, deque
from collections.abc import Iterator, Sequence
from pathlib import PurePosixPath
from typing import Any

from msgspec.structs import asdict
from pydantic import ValidationError

from reviewtool.anchors.elsewhere import ground_anywhere
from reviewtool.anchors.grounding import Grounded
from reviewtool.anchors.paths import path_spellings
from reviewtool.base import limits
from reviewtool.base.credentials import masked
from reviewtool.diff.change import Change
from reviewtool.records.citation import as_list
from reviewtool.records.fields import fresh_ids
from reviewtool.records.lint.rules import keys_in_tour
from reviewtool.records.payload import refusal
from reviewtool.records.problems import describe
from reviewtool.records.tour import Note, Tour, TourRecord
from reviewtool.review.agent.claims import Claims, every_grounding, grounding_report
from reviewtool.review.agent.request_match import request_for_tour, request_problem
from reviewtool.review.agent.strict import refuse_if_unsound
from reviewtool.review.layout.asked import ground_asked
from reviewtool.review.layout.chapters import chapters_of
from reviewtool.review.layout.reading_order import reading_order
from reviewtool.review.output.item_json import Json, describe_grounding, describe_tour
from reviewtool.review.review import Review
from reviewtool.review.state.items import NoteItem
from reviewtool.review.state.questions import QuestionItem
from reviewtool.review.state.state import State
from reviewtool.store.task import Task, expected_task

_LISTED_PATHS = 50
_MISQUOTED = "The user did not write this. Copy their words from `task` in `status --json`."


def submit_tour(
    review: Review,
    payload: Any,
    *,
    strict: bool = False,
    check: bool = False,
    model: str | None = None,
    pictures: Sequence[bytes] = (),
) -> Json:
    """Validates the agent's guided tour and, unless `check` is set, stores it. Returns a report."""
    change = review.change()
    tour = _read(payload, review.state(), change)
    claims = [Claims.of(note, change) for note in tour.notes]
    cited = {
        name: [ground_anywhere(place.anchor(), change) for place in claim.see]
        for name, claim in tour.claims.items()
    }
    task = expected_task(review.store.places.data)

    def prepare(state: State) -> tuple[TourRecord, Json]:
        record = _record(tour, claims, cited, state, change, model)
        report = {"review": review.id, **_report(record, state, change)}
        report |= _claims_report(record, task, state, report.get("see", []))
        if strict:
            refuse_if_unsound("tour", report, [*report["notes"], *report.get("asked", ())])
        return record, report

    _, report = prepare(review.state())
    if check:
        return report
    with review.writing() as writer:
        record, report = prepare(writer.state)
        writer.keep(*pictures, *(each.snapshot for each in every_grounding(claims)))
        writer.keep(*(each.snapshot for places in cited.values() for each in places))
        writer.add(review.store.tours, record)
    return {**report, "stored": True}


def _read(payload: Any, state: State, change: Change) -> Tour:
    """Validates a guided tour, replacing each folder that it lists by the changed files inside."""
    if not isinstance(payload, dict):
        raise refusal("tour", ['a tour is one object: {"summary": "...", "chapters": [...]}'])
    files, problems = _files_by_chapter(payload.get("chapters"), change)
    request = None if payload.get("request") is None else str(payload["request"])
    problems += filter(None, [request_problem(state, request, "tour")])
    try:
        tour = Tour.model_validate(payload)
    except ValidationError as error:
        described = describe(error, payload, Tour)
        has_room = len(described) + len(problems) <= limits.LISTED_PROBLEMS
        raise refusal("tour", described + problems if has_room else described) from None
    if problems:
        raise refusal("tour", problems)
    chapters = [
        chapter.model_copy(update={"files": tuple(files[index])})
        for index, chapter in enumerate(tour.chapters)
    ]
    return tour.model_copy(update={"chapters": tuple(chapters)})


def _files_by_chapter(chapters: Any, change: Change) -> tuple[dict[int, list[str]], list[str]]:
    """Returns each chapter's files, by chapter index, and a message for each wrong path.

    It takes the unvalidated payload, so that wrong paths are reported along with other errors.
    """
    known = {file.old_path: file.path for file in change.files if file.status == "renamed"}
    known |= {name: name for path in change.by_path for name in _with_folders(path)}
    named: dict[str, tuple[int, int]] = {}  # path -> (chapter index, index in that chapter)
    problems, roots = [], change.contents.roots
    for index, place, written in _entries(chapters):
        spellings = path_spellings(written, roots)
        name = next((known[each] for each in spellings if each in known), None)
        where = f"chapters.{index}.files.{place}: {written:.200}"
        if name is None:
            problems.append(f"{where} is not in the change; `reviewtool diff --summary` lists it")
        elif name in named:
            problems.append(f"{where} is named twice; keep it in one chapter")
        else:
            named[name] = index, place
    if problems[_LISTED_PATHS:]:
        problems[_LISTED_PATHS:] = [f"and {len(problems) - _LISTED_PATHS:,} more such paths"]
    # The sort below is stable, so the files of one folder stay in reading order.
    places = {
        file.path: next((named[name] for name in _with_folders(file.path) if name in named), None)
        for file in reading_order(change)
    }
    files = defaultdict(list)
    for path, at in sorted(places.items(), key=lambda each: each[1] or (0, 0)):
        if at:
            files[at[0]].append(path)
    return files, problems


def _entries(chapters: Any) -> Iterator[tuple[int, int, str]]:
    for index, chapter in enumerate(chapters if isinstance(chapters, list) else ()):
        files = as_list(chapter.get("files", [])) if isinstance(chapter, dict) else []
        yield from ((index, n, each) for n, each in enumerate(files) if isinstance(each, str))


def _with_folders(path: str) -> list[str]:
    return [path, *map(str, PurePosixPath(path).parents)]


def _record(
    tour: Tour,
    claims: list[Claims],
    cited: dict[str, list[Grounded]],
    state: State,
    change: Change,
    model: str | None,
) -> TourRecord:
    request = request_for_tour(state, tour.request)
    paths = [path for chapter in tour.chapters for path in chapter.files]
    noted = dict(zip(_note_ids(tour, state), claims, strict=True))
    return TourRecord(
        title=tour.title,
        summary=tour.summary,
        asked=tuple(each.model_copy(update={"quote": masked(each.quote)}) for each in tour.asked),
        unasked=tour.unasked,
        chapters=tour.chapters,
        request=request.id if request else None,
        closes=(request.handled_through or 0) if request else None,
        versions={path: change.by_path[path].version for path in paths},
        note_ids=tuple(noted),
        stamps=tuple(each.own.stamp for each in claims),
        see_stamps={id: each.see_stamps for id, each in noted.items() if each.see},
        claim_stamps={name: tuple(x.stamp for x in places) for name, places in cited.items()},
        model=model,
    )


def _note_ids(tour: Tour, state: State) -> Iterator[str]:
    """Yields an id for each code annotation, keeping its id if an earlier tour had it too."""
    earlier, fresh = state.all(NoteItem), fresh_ids("n", state.named_ids)
    alike: dict[object, deque[str]] = defaultdict(deque)
    for item in earlier:
        for match_key in _match_keys(item.note):
            alike[match_key].append(item.id)
    free = {item.id for item in earlier}
    for note in tour.notes:
        queues = [alike[match_key] for match_key in _match_keys(note)]
        for ids in queues:
            while ids and ids[0] not in free:
                ids.popleft()
        id = next((ids[0] for ids in queues if ids), None) or next(fresh)
        free.discard(id)
        yield id


def _match_keys(note: Note) -> list[object]:
    words = note.file, "body", note.body
    return [words, (note.file, "quote", note.quote)] if note.quote else [words]


def _report(record: TourRecord, state: State, change: Change) -> Json:
    described = describe_tour(record, chapters_of(record, change))
    unanswered = [item for item in state.all(QuestionItem) if not item.attempts]
    questions = [item.question.model_copy(update={"id": item.id}) for item in unanswered]
    noted = zip(record.note_ids, record.stamps, strict=True)
    return {
        "stored": False,
        "request": record.request,
        "chapters": described["chapters"],
        "left_out": described["left_out"],
        **grounding_report(
            "notes", {id: (own, record.see_stamps.get(id, ())) for id, own in noted}
        ),
        "warnings": [asdict(warning) for warning in keys_in_tour(questions, record.text)],
    }


def _claims_report(record: TourRecord, task: Task, state: State, see: list[Json]) -> Json:
    """Reports whether the tour quotes the user's instructions correctly, and cites real code."""
    asked = [
        {"id": f"asked.{index}", "grounding": each.grounding}
        | ({"reason": _MISQUOTED} if each.grounding == "ungrounded" else {})
        for index, each in enumerate(ground_asked(record, task, state))
    ]
    stamps = record.claim_stamps.items()
    see = see + [describe_grounding(name, each) for name, places in stamps for each in places]
    return {name: entries for name, entries in {"asked": asked, "see": see}.items() if entries}
