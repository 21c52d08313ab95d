"""The reviewer's actions on a warning about a risky edit: dismiss it, or ask for a fix."""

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
    """Dismisses or restores a risky-edit warning. A dismissal lasts until that code is edited."""
    with review.writing() as writer:
        dismissed = writer.state.dismissed_leads
        digests = (each.digest for each in lead.findings if (each.digest in dismissed) != on)
        writer.add(review.store.marks, *(_mark(digest, on) for digest in digests))


def pin_dismissals(review: Review, leads: list[Lead]) -> None:
    """Converts dismissed warnings from their old identifier, `Lead.key`, to a content hash."""
    with review.writing() as writer:
        keys = dismissed_keys(writer.state)
        digests = {each.digest for lead in leads for each in lead.findings if each.is_among(keys)}
        marks = [
            *(_mark(x, True) for x in sorted(digests)),
            *(_mark(x, False) for x in sorted(keys)),
        ]
        writer.add(review.store.marks, *marks)


def dismissed_keys(state: State) -> set[str]:
    # Old releases stored a dismissed warning by a key containing ":". Newer ones store a hash.
    return {each for each in state.dismissed_leads if ":" in each}


def _mark(item: str, on: bool) -> ReviewerMark:
    return ReviewerMark(mark="dismissed", item=item, on=on)


def ask_to_fix(review: Review, change: Change, lead: Lead) -> str:
    """Adds a comment asking the agent to fix a risky edit, only once, and returns its id."""
    anchor = Anchor(kind="file", file=lead.file if lead.file in change.by_path else None)
    if anchor.file and lead.line:
        anchor = Anchor(file=lead.file, side=lead.side, from_line=lead.line)
    body = lead.fix or _FIX
    # A comment attaches to one line, so list the locations if the warning has several, or no line.
    if lead.parts or not lead.line:
        listed = [_described(each) for each in lead.findings[:_PLACES]]
        listed += [f"and {len(lead.parts) - _PLACES:,} more"] * (len(lead.parts) > _PLACES)
        # the indent makes a Markdown code block
        body += "\n" + "".join(f"\n    {line}" for line in listed)
    return add_comment(review, change, anchor, body, once=_send_key(review.state(), lead))


def is_fix_asked(state: State, lead: Lead) -> bool:
    return _send_key(state, lead) in state.send_keys


def _send_key(state: State, lead: Lead) -> str:
    return one_tap_key(state, f"fix-{lead.digest}", lambda comment: comment.dismissed)


def _described(lead: Lead) -> str:
    return " ".join(f"{lead.place}: {lead.summary}".split())
