"""What the change is, at the top of the page, and the heads of the tour's chapters."""

from collections import Counter

from msgspec import Struct

from reviewtool.base.errors import ReviewError
from reviewtool.base.text import counted
from reviewtool.review.layout.reading_order import part_of
from reviewtool.review.layout.sections import LEFT_OUT
from reviewtool.review.review import Review
from reviewtool.web.board import Board
from reviewtool.web.findings import findings_at_hand, is_large
from reviewtool.web.views.leads import to_check
from reviewtool.web.views.refactor import RefactorView, refactor_view
from reviewtool.web.views.waits import Asking, asking

# A change of fewer files needs no chart, and no guide.
_WORTH_A_TOUR = 5
_SHARES = {"source": "of source", "test": "of tests", "moved": "only moved", "other": "other"}
_NAMED = 3
_SHORT_CHARS = 140
_CHAPTER_ROWS = 4


class Commit(Struct, frozen=True):
    subject: str
    body: str
    id: str


class Share(Struct, frozen=True):
    name: str
    lines: int
    words: str


class Passage(Struct, frozen=True):
    text: str

    @property
    def is_long(self) -> bool:
        return len(self.text) > _SHORT_CHARS or self.text.count("\n") > 1


class ChapterView(Struct, frozen=True):
    id: str
    number: int | None  # None for what the tour leaves out
    of: int
    title: str
    body: Passage
    files: int
    edited: str  # the files that changed after the tour was written
    first_path: str


class Brief(Struct, frozen=True):
    tour: str  # names the tour; empty if there is none
    outsider: str | None  # the model that wrote the tour, if the agent did not
    title: str
    text: Passage
    refactor: RefactorView | None
    shares: list[Share]  # a refactor's statement takes their place
    is_small: bool
    is_large: bool  # its counts may come late
    chapters: list[ChapterView]
    folded_chapters: list[ChapterView]
    folded_count: int
    left_out: ChapterView | None
    hidden_chapters: int  # while the files are ordered by path
    leads: str  # the label of their button
    commits: int
    has_description: bool
    walk_me: Asking | None


class About(Struct, frozen=True):
    title: str
    description: str  # of the pull request
    commits: list[Commit]

    @property
    def count(self) -> str:
        return counted(len(self.commits), "commit")


def brief_view(review: Review, board: Board) -> Brief:
    about, tour, change = about_view(review), board.state.tour, board.change
    title, text = _in_short(about)
    is_small = len(change.files) < _WORTH_A_TOUR
    chapters = chapter_views(board)
    left_out = chapters.pop() if chapters and not chapters[-1].number else None
    shown = _CHAPTER_ROWS - (len(chapters) > _CHAPTER_ROWS)
    refactor = refactor_view(board)
    return Brief(
        tour=tour_id(board),
        outsider=tour.model if tour else None,
        title=(tour and tour.title) or title,
        text=Passage(tour.summary if tour else text),
        refactor=refactor,
        shares=[] if refactor else _shares(board),
        is_small=is_small,
        is_large=is_large(change),
        chapters=chapters[:shown],
        folded_chapters=chapters[shown:],
        folded_count=len(chapters[shown:]),
        left_out=left_out,
        hidden_chapters=len(tour.chapters) if tour and board.state.by_path else 0,
        leads=to_check(board),
        commits=len(about.commits),
        has_description=bool(about.description),
        walk_me=None if tour or is_small else asking(board, "tour"),
    )


def about_view(review: Review) -> About:
    target = review.latest_target()
    return About(target.label if target.kind == "pr" else "", target.description, _commits(review))


def tour_id(board: Board) -> str:
    tour = None if board.span else board.state.tour
    return f"t{tour.seq}" if tour else ""


def chapter_views(board: Board) -> list[ChapterView]:
    sections = [each for each in board.placement.sections if each.chapter or each.title == LEFT_OUT]
    count = sum(section.chapter is not None for section in sections)
    return [
        ChapterView(
            id=f"chapter-{number}",
            number=number if section.chapter else None,
            of=count,
            title=section.title,
            body=Passage((section.chapter and section.chapter.body) or ""),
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


def _commits(review: Review) -> list[Commit]:
    try:
        found = [(each.id, *each.message.partition("\n")) for each in review.commits()]
    except ReviewError:  # the page says by itself when git fails, and still shows the last change
        return []
    return [Commit(subject, body.strip(), id) for id, subject, _, body in found]


def _in_short(about: About) -> tuple[str, str]:
    if about.title or not about.commits:
        return about.title, about.description
    first, *rest = about.commits
    return first.subject, "Then: " + " · ".join(c.subject for c in rest) if rest else first.body


def _shares(board: Board) -> list[Share]:
    moves = findings_at_hand(board).moves
    lines: Counter[str] = Counter()
    for file in board.change.files:
        tally, part = moves.tally(file.path), part_of(file)
        moved = tally.moved_in + tally.moved_out
        lines["moved"] += moved
        lines[part if part in _SHARES else "other"] += file.added + file.removed - moved
    names = [name for name in _SHARES if lines[name]]
    amounts = [f"{lines[n]:,}" if i else counted(lines[n], "line") for i, n in enumerate(names)]
    return [
        Share(name, lines[name], amount if names == ["other"] else f"{amount} {_SHARES[name]}")
        for name, amount in zip(names, amounts, strict=True)
    ]
