"""Extracts a file's functions as unindented text, so that a moved one can be compared."""

import re
from collections.abc import Iterator
from typing import TYPE_CHECKING

from msgspec import Struct

from reviewtool.syntax.declarations import first_decorator
from reviewtool.syntax.names import defined_in
from reviewtool.syntax.trees import Tree, lines_of, parse

if TYPE_CHECKING:
    from tree_sitter import Node

_BODILESS = re.compile(r"alias|method_elem|\w*signature\w*")
_WRAPPERS = ("decorated_definition", "export_statement")
_DECLARATIONS = ("lexical_declaration", "variable_declaration")
_STRINGS = re.compile(r"(?:raw_|template_)?string(?:_literal)?|heredoc_body")
_OWNERS = re.compile(
    r"(?:class|interface|enum|record|abstract_class)_(?:definition|declaration)|enum_constant"
    r"|(?:singleton_)?class|(?:internal_)?module|(?:impl|trait|mod)_item|variable_declarator|pair"
)
_NAMED_BY = {"impl_item": ("trait", "type"), "singleton_class": ("value",)}
_VISIBILITIES = (b"private", b"protected", b"public", b"module_function")


class Function(Struct, frozen=True):
    """An outermost function or method. Nested functions are part of its text."""

    name: str
    owner: str  # the function's class, module or object, as in "Cart.Line"; "" at the top level
    line: int  # the line of the function's name
    lines: range  # the function's lines, including its decorators or attributes
    text: tuple[str, ...]  # the function's lines, without its own indentation
    visibility: str  # in Ruby, the keyword (such as `private`) that applies to the method


class Functions(Struct, frozen=True):
    all: list[Function]
    prose: frozenset[int]  # the numbers of docstring lines, and of a block comment's later lines


def functions_of(path: str, text: str) -> Functions | None:
    tree = parse(path, text)
    if tree is None or tree.root.has_error:
        return None
    verbatim, prose = _strings_and_prose(tree)
    visibility = _RubyVisibility()
    functions: list[Function] = []
    end = 0
    for found, node in defined_in(tree):
        is_function = found.kind in ("function", "method") and not _BODILESS.fullmatch(node.type)
        if not is_function or node.start_byte < end:
            continue
        last = _wrapped(node)
        first, end = first_decorator(last), last.end_byte
        lines = range(lines_of(first).start, lines_of(last).stop)
        owners = [*_owners(tree, node)][::-1] or [found.enclosing or ""]
        functions.append(
            Function(
                name=found.name,
                owner=".".join(owners).replace("::", "."),
                line=found.line,
                lines=lines,
                text=_unindented(tree, first, last, verbatim),
                visibility=visibility.above(last) if tree.grammar.language == "ruby" else "",
            )
        )
    return Functions(functions, frozenset(prose))


def _wrapped(node: "Node") -> "Node":
    """Widen a function's node to include `export const`, a decorator or Ruby's `private`."""
    while parent := node.parent:
        if parent.type == "argument_list" and node.type.endswith("method") and parent.parent:
            return parent.parent
        is_alone = parent.type in _DECLARATIONS and parent.named_child_count == 1
        if not (is_alone or parent.type in _WRAPPERS):
            break
        node = parent
    return node


def _owners(tree: Tree, node: "Node") -> Iterator[str]:
    while parent := node.parent:
        node = parent
        if _OWNERS.fullmatch(node.type):
            fields = _NAMED_BY.get(node.type, ("name", "key"))
            if names := [tree.code(each) for each in map(node.child_by_field_name, fields) if each]:
                yield " for ".join(names)


class _RubyVisibility:
    def __init__(self) -> None:
        self._keywords: dict[int, list[Node]] = {}

    def above(self, node: "Node") -> str:
        if (body := node.parent) is None:
            return ""
        if body.id not in self._keywords:
            names = (each for each in body.children if each.type == "identifier")
            self._keywords[body.id] = [each for each in names if _text(each) in _VISIBILITIES]
        above = [
            _text(each) for each in self._keywords[body.id] if each.start_byte < node.start_byte
        ]
        return above[-1].decode() if above and above[-1] != b"public" else ""


def _text(node: "Node") -> bytes:
    return node.text or b""


def _strings_and_prose(tree: Tree) -> tuple[set[int], set[int]]:
    """Return the numbers of the lines inside multi-line strings, and of documentation lines."""
    verbatim: set[int] = set()
    prose: set[int] = set()
    language, nodes = tree.grammar.language, [tree.root]
    while nodes:
        node = nodes.pop()
        lines = lines_of(node)
        if language == "python" and _is_docstring(node):
            prose.update(lines)
        elif len(lines) == 1:
            continue
        elif _STRINGS.fullmatch(node.type):
            verbatim.update(() if _unindents_itself(tree, node) else lines[1:])
        elif "comment" in node.type:
            prose.update(lines[1:])
        else:
            nodes += node.named_children
    return verbatim, prose


def _is_docstring(node: "Node") -> bool:
    is_lone = node.type == "expression_statement" and node.child_count == 1
    return is_lone and node.children[0].type == "string"


def _unindents_itself(tree: Tree, string: "Node") -> bool:
    """Whether the language strips this string's indentation (Java text blocks, Ruby's `<<~`)."""
    opening = tree.data[tree.data.rfind(b"\n", 0, string.start_byte) + 1 : string.start_byte]
    return tree.grammar.language == "java" or (string.type == "heredoc_body" and b"<<~" in opening)


def _unindented(tree: Tree, first: "Node", last: "Node", verbatim: set[int]) -> tuple[str, ...]:
    row, column = first.start_point
    before = tree.data[first.start_byte - column : first.start_byte]
    margin = before[: len(before) - len(before.lstrip())].decode()
    lines = tree.data[first.start_byte : last.end_byte].decode("utf-8", "replace").split("\n")
    return tuple(
        line if number in verbatim else line.removeprefix(margin) if line.strip() else ""
        for number, line in enumerate(lines, row + 1)
    )
