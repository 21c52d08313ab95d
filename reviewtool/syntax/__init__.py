"""Reads the structure of code. Nothing else knows tree-sitter, which loads at the first parse."""

from reviewtool.syntax.grammars import language_of
from reviewtool.syntax.names import Definition, Kind, definitions, identifier_lines

__all__ = ["Definition", "Kind", "definitions", "identifier_lines", "language_of"]
