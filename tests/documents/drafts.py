"""Two drafts compared, and spelled out as text."""

from itertools import groupby

from reviewtool.diff.change import Text
from reviewtool.documents.comparison import compared
from reviewtool.documents.markings import marked

_BRACKETS = {"": "{}", "del": "[-{}-]", "ins": "{{+{}+}}"}


def text(source):
    return Text(tuple(source.removesuffix("\n").split("\n")) if source else ())


def compare(old, new):
    return compared(text(old), text(new))


def spelled(words):
    runs = groupby(words, lambda word: word.mark)
    return "".join(_BRACKETS[mark].format("".join(w.text for w in run)) for mark, run in runs)


def changes(old, new):
    """Each block that is not kept, as its state, its words and its notes."""
    comparison, found = compare(old, new), []
    for entry in comparison.entries:
        if entry.state != "kept":
            marks = marked(comparison, entry)
            notes = [*marks.notes, spelled(marks.markup)]
            found.append((entry.state, "|".join(map(spelled, marks.cells)), *filter(None, notes)))
    return found
