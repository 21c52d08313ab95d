"""The bars around the diff: what is compared, the agent, the navigator and the actions."""

from dataclasses import dataclass

from reviewtool.review.layout.scores import Score
from reviewtool.review.output.terms import VERDICTS
from reviewtool.web.board import Board
from reviewtool.web.live import Live
from reviewtool.web.views.agent import AgentView, agent_view
from reviewtool.web.views.links import CardLink, card_link
from reviewtool.web.views.waits import Asking, JobView, asking, job_view

_BAD_LINES_SHOWN = 20


@dataclass(frozen=True)
class Bars:
    title: str
    comparison: str
    files: int
    added: int
    removed: int
    viewed: int | None  # None until a file has been marked
    is_sample: bool
    agent: AgentView
    quiz_me: Asking
    questions: list[CardLink]
    quizzes: str  # their ids, so that a new quiz brings the navigator back
    score: Score
    verdict: str | None
    paused: bool
    job: JobView | None
    troubles: list[str]
    quiz_notes: list[str]
    bad_line_count: int
    bad_lines: list[str]


def bars_view(live: Live, board: Board) -> Bars:
    change, state = board.change, board.state
    jobs = [job for shown in ("failed", "running") for job in board.jobs if job.state == shown]
    quizzes = [quiz for quiz in state.quizzes.values() if not (quiz.withdrawn or quiz.put_away)]
    return Bars(
        title=change.title,
        comparison=change.comparison,
        files=len(change.files),
        added=change.added,
        removed=change.removed,
        viewed=board.viewed_count if board.marks else None,
        is_sample=live.is_sample,
        agent=agent_view(live, board),
        quiz_me=asking(board, "quiz"),
        questions=[card_link(board, card) for card in board.placement.questions],
        quizzes=" ".join(state.quizzes),
        score=board.placement.score,
        verdict=state.verdict and VERDICTS[state.verdict],
        paused=state.paused,
        job=job_view(jobs[0]) if jobs else None,
        troubles=[text for text in (board.trouble, change.notice) if text],
        quiz_notes=[quiz.record.note for quiz in quizzes if quiz.record.note],
        bad_line_count=len(state.bad_lines),
        bad_lines=[str(line) for line in state.bad_lines[:_BAD_LINES_SHOWN]],
    )
