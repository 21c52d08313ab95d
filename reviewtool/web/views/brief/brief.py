"""Data for the summary at the top of the page, and for the chapters of the agent's walkthrough."""

import re
from collections import Counter

from msgspec import Struct

from reviewtool.base.errors import ReviewError
from reviewtool.base.text import counted
from reviewtool.records.fields import digest_of
from reviewtool.records.pictures import PICTURE
from reviewtool.review.layout.reading_order import part_of
from reviewtool.review.layout.sections import LEFT_OUT
from reviewtool.review.review import Review
from reviewtool.web.findings import findings_so_far, is_large
from reviewtool.web.page_state import PageState
from reviewtool.web.views.brief.refactor import RefactorView, refactor_view
from reviewtool.web.views.brief.task import TaskView, task_view
from reviewtool.web.views.leads import to_check
from reviewtool.web.views.runs import RunsView, runs_view
from reviewtool.web.views.waits import RequestButton, asking

# A change with fewer files than this gets no button to ask the agent for a walkthrough.
_WORTH_A_TOUR = 5
_SHARES = {"source": "of source", "test": "of tests", "moved": "only moved", "other": "other"}
_NAMED = 3
_SHORT_CHARS = 140
_RUN = re.compile(r"\brun:r\d")


class CommitView(Struct, frozen=True):
    subject: str
    body: str
    id: str


class CollapsibleText(Struct, frozen=True):
    text: str

    @property
    def is_long(self) -> bool:
        # The Markdown of the first embedded picture does not count towards the text's length.
        words = PICTURE.sub("", self.text, count=1).strip()
        # Text that cites a command run is long, as the run's output is shown inside it.
        return len(words) > _SHORT_CHARS or words.count("\n") > 1 or bool(_RUN.search(words))


class ChapterView(Struct, frozen=True):
    id: str
    number: int | None  # The chapter's number. None for the last group, of files in no chapter.
    of: int
    title: str
    body: CollapsibleText
    files: int
    edited: str  # The names of the chapter's files that changed after the chapter was written.
    first_path: str


class Brief(Struct, frozen=True):
    has_tour: bool
    outsider: str | None  # The model that wrote the summary, or None if the coding agent did.
    title: str
    task: TaskView
    text: CollapsibleText
    runs: RunsView
    refactor: RefactorView | None
    is_large: bool
    chapters: list[ChapterView]
    chapter_count: int
    left_out: ChapterView | None
    hidden_chapters: int  # How many walkthrough chapters are hidden by sorting the files by path.
    leads: str
    commits: int
    has_description: bool
    walk_me: RequestButton | None


class About(Struct, frozen=True):
    title: str
    description: str
    commits: list[CommitView]

    @property
    def count(self) -> str:
        return counted(len(self.commits), "commit")


def brief_view(page: PageState) -> Brief:
    about, tour, change = about_view(page.review), page.state.tour, page.change
    title, text = _in_short(about)
    is_small = len(change.files) < _WORTH_A_TOUR
    chapters = chapter_views(page)
    left_out = chapters.pop() if chapters and not chapters[-1].number else None
    return Brief(
        has_tour=tour is not None,
        outsider=tour.model if tour else None,
        title=(tour and tour.title) or title,
        task=task_view(page),
        text=CollapsibleText(tour.summary if tour else text),
        runs=runs_view(page),
        refactor=refactor_view(page),
        is_large=is_large(change),
        chapters=chapters,
        chapter_count=len(chapters),
        left_out=left_out,
        hidden_chapters=len(tour.chapters) if tour and page.state.by_path else 0,
        leads=to_check(page),
        commits=len(about.commits),
        has_description=bool(about.description),
        walk_me=None if tour or is_small else asking(page, "tour"),
    )


def about_view(review: Review) -> About:
    target = review.latest_target()
    return About(target.label if target.kind == "pr" else "", target.description, _commits(review))


def tour_id(page: PageState) -> str:
    """Hash the walkthrough's file order, so the browser can ask before it reorders the files."""
    tour = None if page.span else page.state.tour
    return digest_of([each.files for each in tour.chapters] if tour else [])


def chapter_views(page: PageState) -> list[ChapterView]:
    sections = [each for each in page.placement.sections if each.chapter or each.title == LEFT_OUT]
    count = sum(section.chapter is not None for section in sections)
    return [
        ChapterView(
            id=f"chapter-{number}",
            number=number if section.chapter else None,
            of=count,
            title=section.title,
            body=CollapsibleText((section.chapter and section.chapter.body) or ""),
            files=len(section.files),
            edited=_names(section.edited),
            first_path=section.files[0].path,
        )
        for number, section in enumerate(sections, 1)
    ]


def _names(paths: tuple[str, ...]) -> str:
    if len(paths) > _NAMED:
        return counted(len(paths), "file")
    return ", ".join(path.rpartition("/")[2] for path in paths)


def _commits(review: Review) -> list[CommitView]:
    try:
        found = [(each.id, *each.message.partition("\n")) for each in review.commits()]
    except ReviewError:  # The page already shows git's error, so just list no commits.
        return []
    return [CommitView(subject, body.strip(), id) for id, subject, _, body in found]


def _in_short(about: About) -> tuple[str, str]:
    if about.title or not about.commits:
        return about.title, about.description
    first, *rest = about.commits
    return first.subject, "Then: " + " · ".join(c.subject for c in rest) if rest else first.body


def line_counts(page: PageState) -> str:
    """Count the changed lines by kind, as in "55 lines of source · 23 of tests"."""
    moves = findings_so_far(page).moves
    lines: Counter[str] = Counter()
    for file in page.change.files:
        tally, part = moves.tally(file.path), part_of(file)
        moved = tally.moved_in + tally.moved_out
        lines["moved"] += moved
        lines[part if part in _SHARES else "other"] += file.added + file.removed - moved
    names = [name for name in _SHARES if lines[name]]
    amounts = [f"{lines[n]:,}" if i else counted(lines[n], "line") for i, n in enumerate(names)]
    if names == ["other"]:
        return amounts[0]
    return " · ".join(f"{n} {_SHARES[name]}" for name, n in zip(names, amounts, strict=True))
