"""Definitions, with their headers and the decorators or attributes that mark them."""

from collections.abc import Callable, Iterator
from typing import TYPE_CHECKING

from msgspec import Struct

from reviewtool.syntax.names import Kind, defined_in
from reviewtool.syntax.trees import Tree, lines_of

if TYPE_CHECKING:
    from tree_sitter import Node

_ATTRIBUTES = 20


class Declaration(Struct, frozen=True, eq=False):
    name: str
    kind: Kind
    lines: range
    header: range  # from the name to the last parameter
    marks: str  # decorators, attributes and modifiers


def declarations(tree: Tree, is_wanted: Callable[[range], bool]) -> Iterator[Declaration]:
    for found, node in defined_in(tree, is_wanted):
        function = _field(node, "value", "right") or node
        is_function = found.kind in ("function", "method")
        listed = _field(function, "parameters", "parameter") if is_function else None
        last = max(found.line, lines_of(listed)[-1] if listed else 0)
        start = _start(tree, node)
        named = _field(_field(node, "declarator") or node, "name", "key", "left") or node
        first = min(found.first_line, lines_of(start).start)
        yield Declaration(
            name=found.name,
            kind=found.kind,
            lines=tree.numbered(range(first, found.last_line + 1)),
            header=tree.numbered(range(found.line, last + 1)),
            marks=tree.code_between(start.start_byte, named.start_byte),
        )


def _field(node: "Node", *names: str) -> "Node | None":
    return next(filter(None, map(node.child_by_field_name, names)), None)


def _start(tree: Tree, node: "Node") -> "Node":
    """Where its decorators or attributes begin."""
    if node.parent and node.parent.type == "decorated_definition":
        return node.parent
    first = node
    for _ in range(_ATTRIBUTES if tree.grammar.language == "rust" else 0):
        before = node.prev_named_sibling
        if before is None or before.type not in ("attribute_item", "line_comment"):
            break
        node = before
        first = node if node.type == "attribute_item" else first
    return first
