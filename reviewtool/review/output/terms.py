"""Labels and short phrases shared by the web page, the terminal output and the Markdown export."""

from collections.abc import Callable, Sequence

from reviewtool.anchors.anchor import Position
from reviewtool.base.text import counted, printable
from reviewtool.review.layout.scores import Score
from reviewtool.review.rounds.spans import UNKNOWN
from reviewtool.review.state.questions import QuestionItem
from reviewtool.review.state.state import State

VERDICTS = {"approved": "Approved", "changes-requested": "Changes requested"}
RESULTS = {
    "unanswered": "Unanswered",
    "pending": "Answered",
    "right": "Right",
    "partial": "Partly right",
    "wrong": "Wrong",
    "ungrounded": "Ungrounded",
    "outdated": "Outdated",
}
_OUTCOMES = {"partial": "partly right", "pending": "waiting for a grade"}
_LINE_BREAKS = {ord(each): f"<U+{ord(each):04X}>" for each in "\t\n\u2028\u2029"}


def one_line(text: str) -> str:
    """Escapes line breaks and control characters, so that a path or title stays on one line."""
    return printable(text).translate(_LINE_BREAKS)


def gist(prose: str, width: int) -> str:
    words = printable(" ".join(prose.split()))
    return words if len(words) <= width else f"{words[: width - 1]}…"


def place_of(position: Position) -> str | None:
    """Formats a position as "src/a.py:3-5", or a web page's URL. None means the whole change."""
    if position.file is None:
        return position.stamp.url and one_line(position.stamp.url)
    return place_text(position.file, position.from_line, position.to_line, position.side)


def place_text(path: str, first: int | None, last: int | None, side: str = "new") -> str:
    if first is None:
        return one_line(path)
    lines = f"{first}-{last}" if last and last != first else str(first)
    return f"{one_line(path)}:{lines}{' (old side)' if side == 'old' else ''}"


def caveats(position: Position) -> list[str]:
    return [
        word
        for word in (position.grounding, position.freshness)
        if word in ("ungrounded", "outdated")
    ]


def outcome(item: QuestionItem, position: Position) -> list[str]:
    attempt = item.attempt
    if attempt is None:
        return ["unanswered", *(["self-graded before"] if item.self_graded else [])]
    if attempt.held or position.freshness == "outdated":
        return ["answered"]
    result = _OUTCOMES.get(attempt.result, attempt.result)
    return [
        "certain but wrong" if item.certain_but_wrong else result,
        *(["self-graded"] if attempt.self_graded else []),
        *(["self-graded before"] if item.self_graded and not attempt.self_graded else []),
        *([f"attempt {item.attempt_number}"] if item.attempt_number > 1 else []),
    ]


def score_line(score: Score) -> str:
    details = [f"{score.answered} answered"]
    if score.right_at_first != score.right:
        details.append(f"{score.right_at_first} right at the first attempt")
    if score.self_graded:
        details.append(f"{score.self_graded} self-graded")
    if score.held:
        details.append(f"{score.held} held until the exam is handed in")
    if score.lapsed:
        details.append(lapsed_words(score))
    return f"{score.right} of {score.total} right ({', '.join(details)})"


def lapsed_words(score: Score) -> str:
    return f"{counted(score.lapsed, 'earlier answer')} no longer count{'s' * (score.lapsed == 1)}"


def verdict_words(state: State) -> str:
    words = VERDICTS[state.verdict] if state.verdict else ""
    return f"{words} (imported)" if state.verdict_is_imported else words


def drift_line(changed: Sequence[str] | None, spell: Callable[[str], str] = one_line) -> str:
    """Returns a line naming the files edited since the verdict. `changed` is None if unknown."""
    if changed is None:
        return f"{UNKNOWN}."
    return f"Changed since that verdict: {', '.join(map(spell, changed))}" if changed else ""
