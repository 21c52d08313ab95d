"""Counts the functions that a refactoring left unchanged, where that can be known exactly."""

from collections import Counter, defaultdict
from collections.abc import Iterator
from functools import cache
from weakref import WeakKeyDictionary

from msgspec import Struct
from msgspec.structs import replace

from reviewtool.base.text import counted
from reviewtool.diff.align import common_ends
from reviewtool.diff.change import Change, FileDiff, Side
from reviewtool.diff.file_roles import is_code, language_of
from reviewtool.diff.moves.finder import find_moves
from reviewtool.diff.moves.move import Moves
from reviewtool.leads.moved_functions import (
    FileFunction,
    FunctionPair,
    PairedFunctions,
    functions_in,
    pair_functions,
)
from reviewtool.syntax.grammars import parsed_language
from reviewtool.syntax.spacing import Tokens, lines_agree, tokens_of

MOST_FILES = 300
MOST_LINES = 200_000  # the most lines, old plus new, that are parsed to compare functions
_SIDES: tuple[Side, Side] = ("old", "new")
# In these languages, defining a function twice silently replaces the first one.
_REDEFINING = ("python", "javascript", "typescript", "ruby")
_LANGUAGE_NAMES = {"javascript": "JavaScript", "typescript": "TypeScript"}


class FunctionPlace(Struct, frozen=True):
    label: str
    file: str
    side: Side
    line: int


class Refactor(Struct, frozen=True):
    total: int  # the number of functions that the changed files had before the change
    languages: str  # e.g. "Go and Rust" if only those languages' functions were counted, else ""
    changed: list[FunctionPlace]
    respaced: list[FunctionPlace]  # functions that were only reformatted
    missing: list[FunctionPlace]
    twice: list[FunctionPlace]  # functions now defined twice in the same scope
    rehomed: list[FunctionPlace]  # the methods that moved to another class
    new: list[FunctionPlace]
    gained: int
    lost: int

    @property
    def unchanged(self) -> int:
        return self.total - len(self.changed) - len(self.respaced) - len(self.missing)

    @property
    def is_intact(self) -> bool:
        return not (self.changed or self.missing or self.twice)

    @property
    def headline(self) -> str:
        functions = f"{self.total:,} {self.languages} functions".replace("  ", " ")
        if self.unchanged == self.total:
            return f"All {functions} are unchanged"
        return (
            f"{self.unchanged:,} of {functions} {'is' if self.unchanged == 1 else 'are'} unchanged"
        )

    @property
    def lists(self) -> dict[str, list[FunctionPlace]]:
        """Map headings such as "Missing" to their functions, worst first, omitting empty lists."""
        lists = {
            "Missing": self.missing,
            "Defined twice": self.twice,
            "Changed": self.changed,
            "Only reformatted": self.respaced,
            "New": self.new,
            "Changes of class": self.rehomed,
        }
        return {title: mentions for title, mentions in lists.items() if mentions}

    @property
    def outside(self) -> str:
        counts = {"new": self.gained, "gone": self.lost}
        said = [f"{counted(count, 'line')} {word}" for word, count in counts.items() if count]
        return f"Outside functions: {', '.join(said)}" if said else ""


_known: WeakKeyDictionary[Change, Refactor | None] = WeakKeyDictionary()


def refactor_of(change: Change) -> Refactor | None:
    """Summarise which functions the change altered. None unless it mostly moves code."""
    if change not in _known:
        _known[change] = _refactor(change)
    return _known[change]


def _refactor(change: Change) -> Refactor | None:
    moves = find_moves(change).where(lambda move: not move.in_place)
    size = sum(file.added + file.removed for file in change.files if not file.generated)
    moved = moves.total.moved_in + moves.total.moved_out
    if change.unread or 2 * moved <= size:
        return None
    files = [file for file in change.files if _languages(file)]
    if not _can_read(change, files):
        return None
    found = pair_functions(change, files)
    total = len(found.pairs) + len(found.missing)
    if total < 2 or not _is_mostly_functions(moves, found):
        return None
    before, after = (Counter(_outside(change, files, side)) for side in _SIDES)
    label = _Labels(found)
    differing: dict[bool, list[FunctionPlace]] = {True: [], False: []}
    for pair, is_respaced in _differing(change, found):
        differing[is_respaced].append(_at_first_edit(pair, label))
    return Refactor(
        total=total,
        languages=_named(files) if any(_is_other_code(x, moves) for x in change.files) else "",
        changed=differing[False],
        respaced=differing[True],
        missing=[label.mention(each, "old") for each in found.missing],
        twice=[label.mention(each, "new") for each in _defined_twice(found)],
        rehomed=list(_rehomed(found)),
        new=[label.mention(each, "new") for each in found.new],
        gained=(after - before).total(),
        lost=(before - after).total(),
    )


def _languages(file: FileDiff) -> set[str]:
    paths = filter(None, (file.path, file.old_path))
    names = (parsed_language(path) or language_of(path) for path in paths)
    return {name for name in names if name and name != "other"}


def _can_read(change: Change, files: list[FileDiff]) -> bool:
    if len(files) > MOST_FILES:
        return False
    lines = 0
    for file, side in ((file, side) for file in files for side in _SIDES if file.has_side(side)):
        text = change.text(file, side)
        lines += len(text.lines) if text else 0
        if lines > MOST_LINES or functions_in(change, file, side) is None:
            return False
    return True


def _is_mostly_functions(moves: Moves, found: PairedFunctions) -> bool:
    """Whether most of the moved lines are inside functions that could be parsed."""
    for each in found.missing:
        move = moves.at(each.path, "old", each.function.line)
        if move and not parsed_language(move.target.file):
            return False
    old = (*found.missing, *(pair.old for pair in found.pairs))
    within = sum(bool(moves.at(each.path, "old", n)) for each in old for n in each.function.lines)
    return 2 * within > sum(move.source.size for move in moves)


def _is_other_code(file: FileDiff, moves: Moves) -> bool:
    return not _languages(file) and (is_code(file.path) or moves.touches(file.path))


def _named(files: list[FileDiff]) -> str:
    languages = sorted({language for file in files for language in _languages(file)})
    return " and ".join(_LANGUAGE_NAMES.get(each, each.capitalize()) for each in languages)


def _outside(change: Change, files: list[FileDiff], side: Side) -> Iterator[str]:
    for file in files:
        if file.has_side(side) and not (side == "old" and file.status == "copied"):
            text, read = change.text(file, side), functions_in(change, file, side)
            within = {n for function in (read.all if read else ()) for n in function.lines}
            lines = enumerate(text.lines if text else (), 1)
            yield from (line.strip() for n, line in lines if n not in within and line.strip())


def _in_order(pairs: list[FunctionPair]) -> list[FunctionPair]:
    return sorted(pairs, key=lambda pair: (pair.new.path, pair.new.function.line))


class _Labels:
    def __init__(self, found: PairedFunctions) -> None:
        paired = (pair.new for pair in found.pairs if not pair.is_merged)
        everyone = [*paired, *found.missing, *found.new]
        self._counts = Counter(label for each in everyone for label in set(self._choices(each)))

    def mention(self, placed: FileFunction, side: Side) -> FunctionPlace:
        choices = self._choices(placed)
        label = next((each for each in choices if self._counts[each] == 1), choices[-1])
        return FunctionPlace(label, placed.path, side, placed.function.line)

    @staticmethod
    def _choices(placed: FileFunction) -> list[str]:
        path, function = placed.path, placed.function
        if function.owner:
            return [function.name, f"{function.owner}.{function.name}"]
        return [function.name, f"{function.name} in {path.rpartition('/')[2]}"]


def _differing(change: Change, found: PairedFunctions) -> Iterator[tuple[FunctionPair, bool]]:
    """Yield each changed function, and whether it was only reformatted."""

    @cache
    def in_file(path: str, side: Side) -> Tokens:
        text = change.text(change.by_path[path], side)
        return (text and tokens_of(path, text.lines)) or {}

    def tokens(placed: FileFunction, side: Side) -> list[list[str]]:
        by_line = in_file(placed.path, side)
        return [by_line[number] for number in placed.function.lines if number in by_line]

    for pair in (pair for pair in _in_order(found.pairs) if not pair.is_same):
        old, new = pair.old.function, pair.new.function
        could_be = old.visibility == new.visibility and lines_agree(
            pair.new.path, old.text, new.text
        )
        yield pair, could_be and [] != tokens(pair.old, "old") == tokens(pair.new, "new")


def _at_first_edit(pair: FunctionPair, labels: _Labels) -> FunctionPlace:
    old, new = pair.old.function, pair.new.function
    mention = labels.mention(pair.new, "new")
    same, _ = common_ends(old.text, new.text)
    line = new.line if old.text == new.text else new.lines[min(same, len(new.text) - 1)]
    label = mention.label if old.name == new.name else f"{old.name} → {mention.label}"
    return replace(mention, label=label + " (merged)" * pair.is_merged, line=line)


def _defined_twice(found: PairedFunctions) -> Iterator[FileFunction]:
    origins: dict[tuple[str, str, str], set[tuple[str, str]]] = defaultdict(set)
    for pair in _in_order(found.pairs):
        old, new = pair.old, pair.new
        sources = origins[new.path, new.function.owner, new.function.name]
        is_second = bool(sources) and (old.path, old.function.owner) not in sources
        sources.add((old.path, old.function.owner))
        if is_second and not pair.is_merged and parsed_language(new.path) in _REDEFINING:
            yield new


def _rehomed(found: PairedFunctions) -> Iterator[FunctionPlace]:
    """Yield the unedited methods that moved to another class, grouped by old and new class."""
    routes = defaultdict(list)
    for pair in _in_order(found.pairs):
        if pair.is_same and pair.old.function.owner != pair.new.function.owner:
            owners = (each.function.owner or "top level" for each in (pair.old, pair.new))
            routes[" to ".join(owners)].append(pair.new)
    for route, (first, *rest) in routes.items():
        what = f"{len(rest) + 1:,}" if rest else first.function.name
        yield FunctionPlace(f"{what} moved from {route}", first.path, "new", first.function.line)
