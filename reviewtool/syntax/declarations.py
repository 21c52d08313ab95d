"""Definitions as their callers see them: whether they are public, and what they take."""

import re
from collections.abc import Callable, Container, Iterator
from typing import TYPE_CHECKING, Literal, NamedTuple

from msgspec import Struct

from reviewtool.syntax.names import Definition, Kind, defined_in
from reviewtool.syntax.trees import Tree, lines_of

if TYPE_CHECKING:
    from tree_sitter import Node

_ATTRIBUTES = 20


class Parameter(NamedTuple):
    name: str
    type: str
    default: str
    is_optional: bool
    passed_by: Literal["position", "name", "either"]
    lines: range


class Declaration(Struct, frozen=True, eq=False):
    name: str
    kind: Kind
    owner: "Declaration | None"
    owner_name: str  # known also for a method that stands apart from its type
    lines: range
    header: range  # from the name to the last parameter or the result
    marks: str  # decorators, attributes and modifiers
    text: str  # of a constant or a variable
    is_public: bool
    parameters: tuple[Parameter, ...]
    result: str


def declarations(
    tree: Tree,
    is_wanted: Callable[[range], bool],
    exported: Container[str],
    private_from: dict[int, int],
) -> Iterator[tuple[Declaration, "Node"]]:
    """`private_from` maps the id of a Ruby class's body to the place of its `private`."""
    around: list[tuple[Declaration, Node]] = []
    for found, node in defined_in(tree, is_wanted):
        lines = tree.numbered(range(found.first_line, found.last_line + 1))
        while around and (around[-1][1].end_byte <= node.start_byte or around[-1][1] == node):
            around.pop()
        owner = around[-1][0] if around else None
        function = _field(node, "value", "right") or node
        is_function = found.kind in ("function", "method")
        listed = _field(function, "parameters", "parameter") if is_function else None
        result = _field(function, "return_type", "result", "type") if is_function else None
        last = max(found.line, *(lines_of(each)[-1] if each else 0 for each in (listed, result)))
        marks = _marks(tree, node, function, found.name)
        parent = node.parent
        is_hidden = bool(parent and private_from.get(parent.id, node.end_byte) < node.start_byte)
        is_hidden |= tree.data.endswith(b"private ", 0, node.start_byte)
        # In a hunk, only its indentation may show that a function is within another.
        is_hidden |= tree.grammar.language == "python" and node.start_point[1] > 4
        is_public = not is_hidden and _is_public(tree, found, marks, owner, found.name in exported)
        declaration = Declaration(
            name=found.name,
            kind=found.kind,
            owner=owner,
            owner_name=found.enclosing or "",
            lines=lines,
            header=tree.numbered(range(found.line, last + 1)),
            marks=marks,
            text=tree.code(node) if found.kind in ("constant", "variable") else "",
            is_public=is_public,
            parameters=tuple(_parameters(tree, listed)) if listed else (),
            result=_result(tree, result) if result else "",
        )
        around.append((declaration, node))
        yield declaration, node


def _field(node: "Node", *names: str) -> "Node | None":
    return next(filter(None, map(node.child_by_field_name, names)), None)


def _marks(tree: Tree, node: "Node", function: "Node", name: str) -> str:
    outer = node
    while outer.parent and outer.parent.type in (
        "decorated_definition",
        "export_statement",
        "ambient_declaration",
        "lexical_declaration",
        "variable_declaration",
    ):
        outer = outer.parent
    if tree.grammar.language == "rust":
        for _ in range(_ATTRIBUTES):
            before = outer.prev_named_sibling
            if before is None or before.type not in ("attribute_item", "line_comment"):
                break
            outer = before
    named = _field(_field(node, "declarator") or node, "name", "key", "left") or node
    marks = tree.code_between(outer.start_byte, named.start_byte)
    if node.type == "assignment_expression":
        marks += " " + tree.code(named).removesuffix(name)
    if function != node and tree.data.startswith(b"async", function.start_byte):
        marks += " async"
    return marks


def _is_public(
    tree: Tree, found: Definition, marks: str, owner: Declaration | None, is_exported: bool
) -> bool:
    name, language = found.name, tree.grammar.language
    if name.startswith(("_", "#")) and name not in ("__init__", "__call__"):
        return False
    # The owner that mends a hunk is called `_`, and may well be public.
    if owner and owner.name != "_":
        is_script_class = language == "javascript" and owner.kind == "class" and not owner.owner
        if owner.kind in ("function", "method") or not (owner.is_public or is_script_class):
            return False
    if language == "go":
        return name[0].isupper() and not (found.enclosing or "")[:1].islower()
    if language == "rust":
        return bool(re.search(r"\bpub(?: |$)", marks))
    if language == "java":
        return "public" in marks.split() or bool(owner and owner.kind == "type")
    if language in ("python", "ruby"):
        return "overload" not in marks
    if owner:
        return "private" not in marks.split()
    return is_exported or marks.startswith(("export", "declare")) or "." in marks


def _parameters(tree: Tree, listed: "Node") -> Iterator[Parameter]:
    language = tree.grammar.language
    nodes = [each for each in listed.named_children if not each.is_extra] or (
        [listed] if listed.type == "identifier" else []
    )
    slash = next((n for n, each in enumerate(nodes) if each.type == "positional_separator"), -1)
    after_star = False
    for index, node in enumerate(nodes):
        text = tree.code(node)
        if node.type not in ("positional_separator", "keyword_separator"):
            by_name = after_star or node.type == "keyword_parameter" or text.startswith("**")
            either = language == "python" and index > slash and not text.startswith("*")
            yield from _declared(
                tree, node, "name" if by_name else "either" if either else "position"
            )
        after_star |= language == "python" and text.startswith("*")


def _declared(
    tree: Tree, node: "Node", passed_by: Literal["position", "name", "either"]
) -> Iterator[Parameter]:
    """One node can declare several: Go's `a, b int`, or JavaScript's `{a, b = 1}`."""
    text, lines = tree.code(node), tree.numbered(lines_of(node))
    default = None if node.type == "pair_pattern" else _field(node, "value", "right")
    pattern = _field(node, "pattern", "left", "name", "key")
    if (fields := pattern or node).type == "object_pattern":
        for each in (each for each in fields.named_children if not each.is_extra):
            yield from _declared(tree, each, "name")
        return
    typed = None if tree.grammar.language == "python" else _field(node, "type")
    type_ = tree.code(typed).lstrip(": ") if typed else ""
    is_rest = text.startswith(("*", "...", "&")) and not typed and "self" not in text
    is_rest |= node.type.startswith(("variadic", "spread")) or text.startswith("...")
    is_optional = bool(default) or is_rest or node.type == "optional_parameter"
    names = node.children_by_field_name("name") or [pattern or node]
    for name in (tree.code(each).partition(":")[0] for each in names):
        value = tree.code(default) if default else ""
        yield Parameter(
            name, f"...{type_}" if is_rest else type_, value, is_optional, passed_by, lines
        )


def _result(tree: Tree, node: "Node") -> str:
    """Only where a caller cannot compile without matching it."""
    if node.type == "parameter_list":
        return ", ".join(each.type for each in _parameters(tree, node))
    return tree.code(node) if tree.grammar.language in ("go", "rust", "java") else ""
