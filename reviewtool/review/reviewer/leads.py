"""What the reviewer does with a lead: dismisses it, or asks the agent to fix it."""

from reviewtool.anchors.anchor import Anchor
from reviewtool.diff.change import Change
from reviewtool.leads import Lead
from reviewtool.records.marks import ReviewerMark
from reviewtool.review.review import Review
from reviewtool.review.reviewer.comments import add_comment, one_tap_key
from reviewtool.review.state.state import State

_FIX = "This should have moved unchanged. Undo the edit, or tell me why it was needed."
_PLACES = 20


def set_dismissed(review: Review, lead: Lead, on: bool) -> None:
    """Dismisses a lead by its content, so it comes back if its value or its file changes."""
    with review.writing() as writer:
        dismissed = writer.state.dismissed_leads
        digests = (each.digest for each in lead.findings if (each.digest in dismissed) != on)
        writer.add(review.store.marks, *(_mark(digest, on) for digest in digests))


def pin_dismissals(review: Review, leads: list[Lead]) -> None:
    """Converts old dismissals, saved by `Lead.key`, to ones saved by a hash of the lead."""
    with review.writing() as writer:
        keys = dismissed_keys(writer.state)
        digests = {each.digest for lead in leads for each in lead.findings if each.is_among(keys)}
        marks = [
            *(_mark(x, True) for x in sorted(digests)),
            *(_mark(x, False) for x in sorted(keys)),
        ]
        writer.add(review.store.marks, *marks)


def dismissed_keys(state: State) -> set[str]:
    return {each for each in state.dismissed_leads if ":" in each}  # a `Lead.key`, not a hash


def _mark(item: str, on: bool) -> ReviewerMark:
    return ReviewerMark(mark="dismissed", item=item, on=on)


def ask_to_fix(review: Review, change: Change, lead: Lead) -> str:
    """Asks the agent to fix a lead, and returns the comment's id. A repeat adds no comment."""
    anchor = Anchor(kind="file", file=lead.file if lead.file in change.by_path else None)
    if anchor.file and lead.line:
        anchor = Anchor(file=lead.file, side=lead.side, from_line=lead.line)
    body = lead.fix or _FIX
    # List the places in the text, unless the comment is anchored at the only one.
    if lead.parts or not lead.line:
        listed = [_described(each) for each in lead.findings[:_PLACES]]
        listed += [f"and {len(lead.parts) - _PLACES:,} more"] * (len(lead.parts) > _PLACES)
        body += "\n" + "".join(f"\n    {line}" for line in listed)  # an indented code block
    return add_comment(review, change, anchor, body, once=_send_key(review.state(), lead))


def is_fix_asked(state: State, lead: Lead) -> bool:
    return _send_key(state, lead) in state.send_keys


def _send_key(state: State, lead: Lead) -> str:
    return one_tap_key(state, f"fix-{lead.digest}", lambda comment: comment.dismissed)


def _described(lead: Lead) -> str:
    return " ".join(f"{lead.place}: {lead.summary}".split())
