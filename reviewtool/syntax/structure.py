"""Finds declarations, branches, calls and error handlers in code, in any supported language."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from itertools import chain, islice
from typing import TYPE_CHECKING

from msgspec import Struct

from reviewtool.syntax.declarations import Declaration, declarations
from reviewtool.syntax.fragments import completions, scripts_of, without_unwanted_bodies
from reviewtool.syntax.grammars import parsed_language
from reviewtool.syntax.trees import Match, Tree, lines_of, parse

if TYPE_CHECKING:
    from tree_sitter import Node

# Longer text is not parsed for its structure, since it is probably generated.
READ_CHARS = 300_000
_KINDS = ("branch", "call", "handler")
_COMPONENTS = (".vue", ".svelte")


class Construct(Struct, frozen=True, eq=False):
    """A branch, a call or an error handler, as matched by queries/LANGUAGE/constructs.scm.

    `parts` maps capture names to code. A branch has `condition`, `body`, and `negated` for
    `unless`. A call has `name`, `arguments` (`asserted` for Python's `assert`) and perhaps
    `receiver`. A handler has `body`, and `caught` if it names the errors.
    """

    kind: str
    text: str  # the branch, call or handler's code, on one line and without comments
    parts: Mapping[str, str]
    lines: range
    head: range  # the lines from the start of a branch or call through its condition or called name
    outer: "Construct | None"


class Structure(Struct, frozen=True):
    declarations: Sequence[Declaration]
    constructs: Mapping[str, Sequence[Construct]]  # keyed by "branch", "call" or "handler"
    prose: frozenset[int]  # the line numbers inside docstrings, multi-line strings and comments


def structure_of(
    path: str,
    text: str,
    is_wanted: Callable[[range], bool],
    *,
    is_edited: Callable[[range], bool] | None = None,
    start: int = 0,
    heading: str = "",
) -> Structure | None:
    """Parse the declarations, branches, calls and handlers on the wanted lines, or return None.

    To save time, `is_edited` can narrow the lines for all but declarations. If `text` is a hunk,
    `start` is its first line's number, and `heading` is the text after its @@ marker.
    """
    if path.endswith(_COMPONENTS):
        path, text = f"{path}.ts", scripts_of(text)
    language = parsed_language(path)
    if language is None:
        return None
    attempts = (
        (before + text + after, max(start - 1, 0) - before.count("\n"))
        for before, after in completions(text, language, heading)
    )
    # A whole file (`start` is 0) is usually valid, so try it first without a prefix or suffix.
    as_it_is = (
        () if start else dict.fromkeys(((without_unwanted_bodies(text, is_wanted), 0), (text, 0)))
    )
    tree = _best_parse(path, chain(as_it_is, islice(attempts, None if start else 1)))
    return _read(tree, is_wanted, is_edited or is_wanted) if tree else None


def _best_parse(path: str, attempts: Iterable[tuple[str, int]]) -> Tree | None:
    trees = []
    for text, shift in attempts:
        tree = parse(path, text, shift) if len(text) <= READ_CHARS else None
        if tree is None:
            break
        if not tree.root.has_error:
            return tree
        trees.append(tree)
    return min(trees, key=Tree.broken_bytes, default=None)


def _read(
    tree: Tree, is_wanted: Callable[[range], bool], is_edited: Callable[[range], bool]
) -> Structure:
    tagged: defaultdict[str, list[Match]] = defaultdict(list)
    for match in tree.matches("constructs"):
        tag = next((kind for kind in _KINDS if kind in match), None) or next(iter(match))
        tagged[tag].append(match)
    tree.blank(match["comment"] for match in tagged["comment"])
    # If two query patterns match the same node, `reversed` makes the earlier pattern win.
    wanted = {
        match[kind].id: (kind, match)
        for kind in _KINDS
        for match in reversed(tagged[kind])
        if is_edited(tree.numbered(lines_of(match[kind])))
    }
    constructs: dict[str, list[Construct]] = {kind: [] for kind in _KINDS}
    for construct in _nested(tree, list(wanted.values())):
        constructs[construct.kind].append(construct)
    prose = (
        tree.numbered(lines_of(match[tag]))[inner]
        for tag, inner in (
            ("docstring", slice(None)),
            ("string", slice(1, -1)),
            ("comment", slice(1, None)),
        )
        for match in tagged[tag]
        if tag == "docstring" or match[tag].start_point[0] != match[tag].end_point[0]
    )
    declared = list(declarations(tree, is_wanted))
    return Structure(declared, constructs, frozenset().union(*prose))


def _nested(tree: Tree, found: list[tuple[str, Match]]) -> Iterator[Construct]:
    found.sort(key=lambda each: (each[1][each[0]].start_byte, -each[1][each[0]].end_byte))
    outers: list[tuple[Construct, Node]] = []
    for kind, match in found:
        node = match[kind]
        while outers and outers[-1][1].end_byte < node.end_byte:
            outers.pop()
        lines = tree.numbered(lines_of(node))
        leading = match.get("condition") or match.get("name")
        construct = Construct(
            kind=kind,
            text=tree.code(node),
            parts={name: tree.code(part) for name, part in match.items() if name != kind},
            lines=lines,
            head=range(lines.start, tree.numbered(lines_of(leading)).stop)
            if leading
            else lines[:1],
            outer=outers[-1][0] if outers else None,
        )
        outers.append((construct, node))
        yield construct
