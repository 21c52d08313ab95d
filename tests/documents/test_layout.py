from reviewtool.documents.layout import BlockFold, layout
from tests.documents.drafts import compare

LONG = "".join(f"Paragraph {number}.\n\n" for number in range(1, 501))


def shape(comparison, opened=()):
    """First lines of blocks, and the state and size of each fold, part by part."""
    entries = comparison.entries
    return [
        [
            (entries[each.indexes[0]].state, len(each.indexes))
            if isinstance(each, BlockFold)
            else entries[each].block.first
            for each in part
        ]
        for part in layout(comparison, opened)
    ]


def test_what_is_far_from_a_change_folds_and_opens_by_its_lines():
    comparison = compare(LONG, LONG.replace("Paragraph 100.\n\nParagraph 101.\n\n", ""))
    assert shape(comparison) == [[("kept", 97), 195, 197, ("removed", 2), 199, 201, ("kept", 397)]]
    [part] = shape(comparison, [("new", 4, 5), ("old", 202, 202)])
    assert part[:8] == [("kept", 1), 3, 5, ("kept", 94), 195, 197, ("removed", 1), 201]


def test_a_long_document_is_cut_into_parts_that_opening_does_not_move():
    comparison = compare(LONG, LONG + LONG.replace("Paragraph", "Step"))
    closed, opened = shape(comparison), shape(comparison, [("new", 1, 400)])
    assert max(map(len, closed)) == 50
    assert closed[1:] == opened[1:]
