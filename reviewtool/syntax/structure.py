"""The declarations and constructs in some lines of a file, in the same terms for each language."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from functools import cache
from itertools import chain, islice, zip_longest
from typing import TYPE_CHECKING

from msgspec import Struct

from reviewtool.syntax.declarations import Declaration, declarations
from reviewtool.syntax.fragments import hollowed, mendings, scripts_of
from reviewtool.syntax.grammars import parsed_language
from reviewtool.syntax.trees import Match, Tree, lines_of, parse

if TYPE_CHECKING:
    from tree_sitter import Node

# Of the blocks that are wanted. More than this is data or machine output.
READ_CHARS = 300_000
_KINDS = ("binding", "branch", "call", "export", "handler")
_COMPONENTS = (".vue", ".svelte")


class Construct(Struct, frozen=True, eq=False):
    """What a pattern in queries/LANGUAGE/constructs.scm finds. Its parts, by its kind:

    binding  `name`, `value`; `constant` if it is declared one; `key` in a literal map
    branch   `condition`; `body`, unless it is a loop's or is returned; `negated` for `unless`
    call     `name`, `arguments`; `receiver` where that is not part of the name
    export   `name`
    handler  `body`, and `caught` if it says which errors

    A `statement`, from statements.scm, has no parts. Its text and head end where the first
    statement within it starts.
    """

    kind: str
    text: str  # like its parts, on one line and without comments
    parts: Mapping[str, str]
    lines: range
    head: range  # the lines up to the end of its condition or name
    outer: "Construct | None"
    scope: Declaration | None

    @property
    def function(self) -> Declaration | None:
        """The outermost one that it is in."""
        scope, function = self.scope, None
        while scope:
            function = scope if scope.kind in ("function", "method") else function
            scope = scope.owner
        return function


class Structure(Struct, frozen=True):
    declarations: Sequence[Declaration]
    constructs: Mapping[str, Sequence[Construct]]  # by kind
    statements: Callable[[], Sequence[Construct]]  # read on demand
    prose: frozenset[int]  # the lines of docstrings, and those within a string or a comment


def structure_of(
    path: str,
    text: str,
    is_wanted: Callable[[range], bool],
    *,
    is_edited: Callable[[range], bool] | None = None,
    start: int = 0,
    heading: str = "",
) -> Structure | None:
    """What overlaps the wanted lines. None if the text cannot be parsed.

    `is_edited` narrows that further for constructs, which are most of the cost.
    For a hunk of a patch, `start` is the number of its first line and `heading` is git's.
    """
    if path.endswith(_COMPONENTS):
        path, text = f"{path}.ts", scripts_of(text)
    language = parsed_language(path)
    if language is None:
        return None
    attempts = (
        (before + text + after, max(start - 1, 0) - before.count("\n"))
        for before, after in mendings(text, language, heading)
    )
    # A whole file needs mending only in the middle of an edit.
    as_it_is = () if start else dict.fromkeys(((hollowed(text, is_wanted), 0), (text, 0)))
    tree = _soundest(path, chain(as_it_is, islice(attempts, None if start else 1)))
    return _read(tree, is_wanted, is_edited or is_wanted) if tree else None


def _soundest(path: str, attempts: Iterable[tuple[str, int]]) -> Tree | None:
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
    exported = {tree.code(match["name"]) for match in tagged["export"]}
    private = (match["private"] for match in reversed(tagged["private"]))
    private_from = {node.parent.id: node.start_byte for node in private if node.parent}
    declared = list(declarations(tree, is_wanted, exported, private_from))
    # Where two patterns find one node, the first holds.
    wanted = {
        match[kind].id: (kind, match)
        for kind in _KINDS
        for match in reversed(tagged[kind])
        if is_edited(tree.numbered(lines_of(match[kind])))
    }
    constructs: dict[str, list[Construct]] = {kind: [] for kind in _KINDS}
    for construct in _nested(tree, list(wanted.values()), declared):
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
    statements = cache(lambda: list(_nested(tree, _statements(tree, is_edited), declared)))
    return Structure([x for x, _ in declared], constructs, statements, frozenset().union(*prose))


def _statements(tree: Tree, is_wanted: Callable[[range], bool]) -> list[tuple[str, Match]]:
    nodes = {match["statement"].id: match["statement"] for match in tree.matches("statements")}
    ordered = sorted(
        (node for node in nodes.values() if not node.is_extra),
        key=lambda node: (node.start_byte, -node.end_byte),
    )
    return [
        ("statement", {"statement": node} | ({"inner": after} if is_within else {}))
        for node, after in zip_longest(ordered, ordered[1:])
        if is_wanted(tree.numbered(lines_of(node)))
        for is_within in [after and after.start_byte < node.end_byte]
    ]


def _nested(
    tree: Tree, found: list[tuple[str, Match]], declared: list[tuple[Declaration, "Node"]]
) -> Iterator[Construct]:
    found.sort(key=lambda each: (each[1][each[0]].start_byte, -each[1][each[0]].end_byte))
    waiting = declared[::-1]
    scopes: list[tuple[Declaration, Node]] = []
    outers: list[tuple[Construct, Node]] = []
    for kind, match in found:
        node = match[kind]
        while waiting and waiting[-1][1].start_byte <= node.start_byte:
            scopes.append(waiting.pop())
        for stack in (scopes, outers):
            while stack and stack[-1][1].end_byte < node.end_byte:
                stack.pop()
        lines = tree.numbered(lines_of(node))
        leading = match.get("condition") or match.get("name")
        inner = match.pop("inner", None)
        if inner:
            head = lines[: max(1, inner.start_point[0] - node.start_point[0])]
        elif leading:
            head = range(lines.start, tree.numbered(lines_of(leading)).stop)
        else:
            head = lines if kind == "statement" else lines[:1]
        construct = Construct(
            kind=kind,
            text=tree.code_between(node.start_byte, inner.start_byte if inner else node.end_byte),
            parts={name: tree.code(part) for name, part in match.items() if name != kind},
            lines=lines,
            head=head,
            outer=outers[-1][0] if outers else None,
            scope=scopes[-1][0] if scopes else None,
        )
        outers.append((construct, node))
        yield construct
