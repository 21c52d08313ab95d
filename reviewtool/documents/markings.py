"""Computes the word diff of one Markdown block, with notes on changes of style or structure."""

from collections.abc import Iterator
from itertools import groupby

from msgspec import Struct
from msgspec.structs import replace

from reviewtool.diff.align import gaps, matching_runs
from reviewtool.diff.tokens import is_unspaced, tokens_of
from reviewtool.documents.blocks import Block, Container
from reviewtool.documents.comparison import BlockEntry, DocumentComparison
from reviewtool.documents.words import EMPHASES, Word, words_of

_NAMES = {
    "alert": "the title of an alert",
    "rule": "a rule",
    "header": "the header of a table",
    "row": "a table row",
    "fence": "the start of a code block",
    "code": "code",
    "html": "HTML",
    "definition": "a link definition",
    "output": "an output",
    "metadata": "metadata",
}
_PLACES = {"item": "a list", "footnote": "a footnote", "quote": "a quote"}


class Marked(Struct, frozen=True):
    cells: list[list[Word]]
    notes: list[str]
    markup: list[Word]  # a word diff of the Markdown source, if the rendered text is unchanged


def marked(comparison: DocumentComparison, entry: BlockEntry) -> Marked:
    block, was = entry.block, entry.was
    cells = words_of(comparison.drafts[entry.side], block)
    if entry.state != "edited" or was is None:
        return Marked(cells if entry.state != "kept" else _without_unchanged_urls(cells), [], [])
    before = words_of(comparison.drafts["old"], was)
    cells = [_merged(old, new) for old, new in _paired_cells(before, cells)]
    notes = [*_structure(was, block), *dict.fromkeys(_restyled(cells))]
    is_shown = any(word.mark for cell in cells for word in cell)
    if is_shown or notes or renumbered(was, block):
        return Marked(_without_unchanged_urls(cells), notes, [])
    old, new = ([Word(token) for token in tokens_of(each.source)] for each in (was, block))
    return Marked(_without_unchanged_urls(cells), ["Only the markup changed"], _merged(old, new))


def renumbered(was: Block, block: Block) -> dict[int, Container]:
    pairs = enumerate(zip(was.nesting, block.nesting, strict=False))
    return {depth: old for depth, (old, new) in pairs if old.written != new.written}


def _without_unchanged_urls(cells: list[list[Word]]) -> list[list[Word]]:
    """Drop the words of link and image URLs that are unchanged, so only edited URLs show."""

    def shown(cell: list[Word]) -> Iterator[Word]:
        for is_url, group in groupby(cell, lambda word: word.role == "target"):
            run = list(group)
            if not is_url or any(word.mark for word in run):
                yield from run

    return [list(shown(cell)) for cell in cells]


def _paired_cells(
    old: list[list[Word]], new: list[list[Word]]
) -> Iterator[tuple[list[Word], list[Word]]]:
    """Pair a table row's old cells with its new. A deleted cell's words join a neighbour's."""
    if len(old) == len(new):
        yield from zip(old, new, strict=True)
        return
    texts = (["".join(word.text for word in cell) for cell in side] for side in (old, new))
    runs = matching_runs(*texts)
    sources = {run.new + step: [run.old + step] for run in runs for step in range(run.size)}
    for removed, added in gaps(runs, len(old), len(new)):
        for step, index in enumerate(removed):
            sources.setdefault(max(min(added.start + step, added.stop - 1), 0), []).append(index)
    for index, cell in enumerate(new):
        words = [word for i in sorted(sources.get(index, ())) for word in (Word(" "), *old[i])]
        yield words[1:], cell


def _merged(old: list[Word], new: list[Word]) -> list[Word]:
    changes: list[tuple[range, range]] = []
    runs = matching_runs(*([_key(word) for word in side] for side in (old, new)))
    for removed, added in gaps(runs, len(old), len(new)):
        if changes and _is_slight(new[changes[-1][1].stop : added.start]):
            earlier = changes.pop()
            removed, added = (
                range(earlier[0].start, removed.stop),
                range(earlier[1].start, added.stop),
            )
        changes.append((removed, added))
    words, at = [], 0
    for removed, added in changes:
        words += new[at : added.start]
        words += (replace(old[index], mark="del", at=None) for index in removed)
        words += (replace(new[index], mark="ins") for index in added)
        at = added.stop
    return words + new[at:]


def _key(word: Word) -> str:
    return f"{word.role} {word.emphases} {word.link is None} {word.text}"


def _is_slight(between: list[Word]) -> bool:
    text = "".join(word.text for word in between).strip()
    is_chance = len(between) == len(text) == 1 and (
        between[0].role == "target" or is_unspaced(text)
    )
    return not text or is_chance


def _restyled(cells: list[list[Word]]) -> Iterator[str]:
    for cell in cells:
        for _, run in groupby(cell, lambda word: bool(word.mark)):
            words = [word for word in run if word.role == "text"]
            old, new = ([word for word in words if word.mark == mark] for mark in ("del", "ins"))
            if old and [word.text for word in old] == [word.text for word in new]:
                before, after = (
                    {name for word in side for name in word.emphases} for side in (old, new)
                )
                yield from (f"Now {EMPHASES[name]}" for name in sorted(after - before))
                yield from (f"No longer {EMPHASES[name]}" for name in sorted(before - after))


def _structure(was: Block, block: Block) -> Iterator[str]:
    if was.level and block.level and was.level != block.level:
        yield f"Heading level {was.level} → {block.level}"
    elif (was.kind, _shape(was)) != (block.kind, _shape(block)):
        yield f"Was {_described(was)}"
    if _box(was) != _box(block):
        ticked = {True: "Ticked", False: "Unticked", None: "No longer a task"}[_box(block)]
        yield "Now a task" if (_box(was), _box(block)) == (None, False) else ticked
    if was.kind == block.kind == "header":
        if len(was.aligns) != len(block.aligns):
            yield f"Columns: {len(was.aligns)} → {len(block.aligns)}"
        elif was.aligns != block.aligns:
            old, new = (", ".join(a or "default" for a in each.aligns) for each in (was, block))
            yield f"Alignment: {old} → {new}"


def _box(block: Block) -> bool | None:
    return next((each.ticked for each in block.nesting if each.ticked is not None), None)


def _shape(block: Block) -> list[tuple[str, bool, bool]]:
    return [each.shape for each in block.nesting]


def _described(block: Block) -> str:
    name = (
        f"a level {block.level} heading" if block.level else _NAMES.get(block.kind, "a paragraph")
    )
    names = [name]
    for each in reversed(block.nesting):
        place = _PLACES.get(each.kind, "an alert")
        if each.marker:
            noun = "item" if each.kind == "item" else "footnote"
            place = f"{noun} {each.written}" if each.marker not in "•+" else "a bullet"
        names.append(place)
    is_item = block.kind == "paragraph" and block.nesting and block.nesting[-1].marker
    return " in ".join(names[1:] if is_item else names)
