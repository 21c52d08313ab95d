"""Where a file defines names, and where it uses them."""

from collections.abc import Callable, Iterator
from typing import TYPE_CHECKING, Literal

from msgspec import Struct

from reviewtool.syntax.trees import Match, Tree, lines_of, parse

if TYPE_CHECKING:
    from tree_sitter import Node

Kind = Literal["function", "method", "class", "type", "module", "constant", "variable"]

_KINDS: dict[str, Kind] = {
    "definition.function": "function",
    "definition.macro": "function",
    "definition.method": "method",
    "definition.class": "class",
    "definition.interface": "type",
    "definition.type": "type",
    "definition.module": "module",
    "definition.constant": "constant",
    "definition.variable": "variable",
    "scope": "class",  # a block such as Rust's `impl Cart`, which holds methods but defines no name
}
_DECORATED = ("decorated_definition", "export_statement")


class Definition(Struct, frozen=True):
    name: str
    kind: Kind
    line: int  # the line of the defined name
    first_line: int  # the definition's first line, including its decorators
    last_line: int
    enclosing: str | None  # the name of the class, module or function around the definition


def definitions(path: str, text: str) -> list[Definition] | None:
    tree = parse(path, text)
    return [definition for definition, _ in defined_in(tree)] if tree else None


def identifier_lines(path: str, text: str, name: str) -> list[int] | None:
    """Return the lines that use `name` outside comments and strings. None if unparsable."""
    tree = parse(path, text)
    if tree is None:
        return None
    nodes = (match["name"] for match in tree.matches("identifiers"))
    wanted = _bare(name)
    return sorted({lines_of(node).start for node in nodes if _bare(tree.text(node)) == wanted})


def defined_in(
    tree: Tree, is_wanted: Callable[[range], bool] = bool
) -> Iterator[tuple[Definition, "Node"]]:
    # If two query patterns match the same name, `reversed` makes the earlier pattern win.
    by_name = {match["name"].id: match for match in reversed(tree.matches("definitions"))}
    around: list[tuple[Definition, Node]] = []
    for match in sorted(by_name.values(), key=lambda match: match["name"].start_byte):
        tag = next(tag for tag in match if tag in _KINDS)
        node = match[tag]
        if not is_wanted(tree.numbered(lines_of(node))):
            continue
        # Pop ended scopes, and siblings: in `a, b = ...` both names have the same syntax node.
        while around and (around[-1][1].end_byte <= node.start_byte or around[-1][1] == node):
            around.pop()
        definition = _definition(tree, match, tag, around[-1][0] if around else None)
        around.append((definition, node))
        if tag != "scope":
            yield definition, node


def _definition(tree: Tree, match: Match, tag: str, outer: Definition | None) -> Definition:
    name, kind, node = tree.text(match["name"]), _KINDS[tag], match[tag]
    if kind == "function" and outer and outer.kind in ("class", "type"):
        kind = "method"
    elif kind == "variable" and name.isupper():
        kind = "constant"
    lines = lines_of(node.parent if node.parent and node.parent.type in _DECORATED else node)
    enclosing = tree.text(match["owner"]) if "owner" in match else outer.name if outer else None
    return Definition(name, kind, lines_of(match["name"]).start, lines[0], lines[-1], enclosing)


def _bare(name: str) -> str:
    return name.lstrip("#:@")
