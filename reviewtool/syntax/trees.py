"""Parses source with tree-sitter and queries the tree, with limits on time and size."""

from collections.abc import Iterable, Iterator
from time import thread_time
from typing import TYPE_CHECKING

from reviewtool.syntax.grammars import Grammar, compiled, grammar_of, loaded

if TYPE_CHECKING:
    from tree_sitter import Node

PARSED_BYTES = 1_000_000
# The base time limit for a parse, since tree-sitter's error recovery can take quadratic time.
_SECONDS = 0.2
_SECONDS_PER_BYTE = 3e-6
_CHUNK_BYTES = 1_024
# Discard a parse if an error node has more tokens than this, since queries take quadratic time.
_STRAY_TOKENS = 2_000
_DEPTH = 200
_OPEN_MATCHES = 256
# A node's text is cut to this size, or deeply nested nodes would use quadratic memory.
_CODE_BYTES = 4_000

Match = dict[str, "Node"]


class Tree:
    def __init__(self, grammar: Grammar, data: bytes, root: "Node", shift: int) -> None:
        self.grammar, self.data, self.root = grammar, data, root
        self._shift = shift
        self._code = bytearray(data)

    def matches(self, query: str) -> list[Match]:
        """Run the named query. Each match maps its capture names to their first nodes."""
        from tree_sitter import QueryCursor

        cursor = QueryCursor(compiled(self.grammar, query), match_limit=_OPEN_MATCHES)
        cursor.set_max_start_depth(_DEPTH)
        found = sorted(cursor.matches(self.root), key=lambda match: match[0])
        return [{name: nodes[0] for name, nodes in captures.items()} for _, captures in found]

    def text(self, node: "Node") -> str:
        return self.data[node.start_byte : node.end_byte].decode("utf-8", "replace")

    def blank(self, comments: Iterable["Node"]) -> None:
        """Replace these comments with spaces in the text that `code` returns."""
        for node in comments:
            self._code[node.start_byte : node.end_byte] = b" " * (node.end_byte - node.start_byte)

    def code(self, node: "Node") -> str:
        """Return the node's text on one line, cut off if it is very long."""
        return self.code_between(node.start_byte, node.end_byte)

    def code_between(self, start: int, end: int) -> str:
        code = self._code[start : min(end, start + _CODE_BYTES)]
        return " ".join(code.decode("utf-8", "replace").split())

    def numbered(self, lines: range) -> range:
        """Convert line numbers in the parsed text, which may be a hunk, to those in the file."""
        return range(lines.start + self._shift, lines.stop + self._shift)

    def broken_bytes(self) -> int:
        return sum(node.end_byte - node.start_byte for node in _errors(self.root))


def parse(path: str, text: str, shift: int = 0) -> Tree | None:
    """Parse the text. None for an unknown language, a huge text, a timeout or many errors."""
    grammar = grammar_of(path)
    if grammar is None or len(data := text.encode("utf-8", "replace")) > PARSED_BYTES:
        return None
    from tree_sitter import Parser

    parser = Parser(loaded(grammar))
    deadline: float | None = thread_time() + _SECONDS + _SECONDS_PER_BYTE * len(data)

    def is_late() -> bool:
        return deadline is not None and thread_time() > deadline

    # tree-sitter has no timeout, so stop the parse by faking the end of the text once time is up.
    tree = parser.parse(lambda at, _: b"" if is_late() else data[at : at + _CHUNK_BYTES])
    strays = (node.child_count - node.named_child_count for node in _errors(tree.root_node))
    if is_late() or max(strays, default=0) > _STRAY_TOKENS:
        return None
    deadline = None
    return Tree(grammar, data, tree.root_node, shift)


def lines_of(node: "Node") -> range:
    """Return the numbers of the node's lines, counted from 1."""
    (first, _), (last, column) = node.start_point, node.end_point
    return range(first + 1, max(first + 1, last + bool(column)) + 1)


def _errors(root: "Node") -> Iterator["Node"]:
    broken = [root] if root.has_error else []
    while broken:
        node = broken.pop()
        if node.is_error:
            yield node
        broken += (child for child in node.children if child.has_error)
