"""Finds declarations, such as functions and classes, with their headers and decorators."""

from collections.abc import Callable, Iterator
from typing import TYPE_CHECKING

from msgspec import Struct

from reviewtool.syntax.names import Kind, defined_in
from reviewtool.syntax.trees import Tree, lines_of

if TYPE_CHECKING:
    from tree_sitter import Node

_ATTRIBUTES = ("attribute_item", "decorator")


class Declaration(Struct, frozen=True, eq=False):
    name: str
    kind: Kind
    lines: range
    header: range  # the lines of the declaration's signature, from its name to its last parameter
    modifiers: str  # the text before the name: decorators, attributes and modifiers


def declarations(tree: Tree, is_wanted: Callable[[range], bool]) -> Iterator[Declaration]:
    for found, node in defined_in(tree, is_wanted):
        function = _field(node, "value", "right") or node
        is_function = found.kind in ("function", "method")
        listed = _field(function, "parameters", "parameter") if is_function else None
        last = max(found.line, lines_of(listed)[-1] if listed else 0)
        start = first_decorator(node)
        named = _field(_field(node, "declarator") or node, "name", "key", "left") or node
        first = min(found.first_line, lines_of(start).start)
        yield Declaration(
            name=found.name,
            kind=found.kind,
            lines=tree.numbered(range(first, found.last_line + 1)),
            header=tree.numbered(range(found.line, last + 1)),
            modifiers=tree.code_between(start.start_byte, named.start_byte),
        )


def _field(node: "Node", *names: str) -> "Node | None":
    return next(filter(None, map(node.child_by_field_name, names)), None)


def first_decorator(node: "Node") -> "Node":
    """Return the first of a node's decorators, attributes or Go directives, or else the node."""
    if node.parent and node.parent.type == "decorated_definition":
        return node.parent
    first = node
    while before := node.prev_named_sibling:
        is_directive = before.is_extra and (before.text or b"").startswith(b"//go:")
        if before.type in _ATTRIBUTES or is_directive:
            first = before
        elif not before.is_extra:
            break
        node = before
    return first
