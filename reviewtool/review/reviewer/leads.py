"""What the reviewer does with a lead: dismisses it, or asks the agent to fix it."""

from itertools import count

from reviewtool.anchors.anchor import Anchor
from reviewtool.diff.change import Change
from reviewtool.leads import Lead
from reviewtool.records.marks import ReviewerMark
from reviewtool.review.review import Review
from reviewtool.review.reviewer.comments import add_comment
from reviewtool.review.state.items import Item
from reviewtool.review.state.state import State

_FIX = "This should have moved unchanged. Undo the edit, or tell me why it was needed."
_PLACES = 20


def set_dismissed(review: Review, lead: Lead, on: bool) -> None:
    """Each finding is marked by its stamp, so another value or another place is a new lead."""
    with review.writing() as writer:
        dismissed = writer.state.dismissed_leads
        stamps = (each.stamp for each in lead.findings if (each.stamp in dismissed) != on)
        writer.add(review.store.marks, *(_mark(stamp, on) for stamp in stamps))


def pin_dismissals(review: Review, leads: list[Lead]) -> None:
    """An older store names a lead by its key. Ties each such dismissal to what is there today."""
    with review.writing() as writer:
        keys = dismissed_keys(writer.state)
        stamps = {each.stamp for lead in leads for each in lead.findings if each.is_among(keys)}
        marks = [
            *(_mark(x, True) for x in sorted(stamps)),
            *(_mark(x, False) for x in sorted(keys)),
        ]
        writer.add(review.store.marks, *marks)


def dismissed_keys(state: State) -> set[str]:
    return {each for each in state.dismissed_leads if ":" in each}  # a stamp has no colon


def _mark(item: str, on: bool) -> ReviewerMark:
    return ReviewerMark(mark="dismissed", item=item, on=on)


def ask_to_fix(review: Review, change: Change, lead: Lead) -> str:
    """Sends one comment, however often it is tapped. Returns its id."""
    anchor = Anchor(kind="file", file=lead.file if lead.file in change.by_path else None)
    if anchor.file and lead.line:
        anchor = Anchor(file=lead.file, side=lead.side, from_line=lead.line)
    body = lead.fix or _FIX
    # The comment's own place says which code is meant, if it has one and there are no others.
    if lead.parts or not lead.line:
        listed = [_described(each) for each in lead.findings[:_PLACES]]
        listed += [f"and {len(lead.parts) - _PLACES:,} more"] * (len(lead.parts) > _PLACES)
        body += "\n" + "".join(f"\n    {line}" for line in listed)  # indented, so it stays text
    return add_comment(review, change, anchor, body, once=_send_key(review.state(), lead))


def is_fix_asked(state: State, lead: Lead) -> bool:
    return _send_key(state, lead) in state.send_keys


def _send_key(state: State, lead: Lead) -> str:
    """Deleting the comment makes way for another."""
    keys = (f"fix-{lead.stamp}-{number}" for number in count())
    sent = ((key, state.find(state.send_keys.get(key, ""), Item)) for key in keys)
    return next(key for key, comment in sent if not (comment and comment.dismissed))


def _described(lead: Lead) -> str:
    return " ".join(f"{lead.place}: {lead.summary}".split())
