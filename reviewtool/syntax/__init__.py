"""Parses source code with tree-sitter, which is imported lazily and by this package only."""

from reviewtool.syntax.declarations import Declaration
from reviewtool.syntax.grammars import parsed_language
from reviewtool.syntax.names import Definition, Kind, definitions, identifier_lines
from reviewtool.syntax.structure import Construct, Structure, structure_of

__all__ = [
    "Construct",
    "Declaration",
    "Definition",
    "Kind",
    "Structure",
    "definitions",
    "identifier_lines",
    "parsed_language",
    "structure_of",
]
