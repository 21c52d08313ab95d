"""The languages that can be parsed, with their tree-sitter grammars and queries."""

from functools import cache
from importlib import import_module
from importlib.resources import files
from typing import TYPE_CHECKING

from msgspec import Struct

if TYPE_CHECKING:
    from tree_sitter import Language, Query


class Grammar(Struct, frozen=True):
    language: str
    suffixes: str
    folders: tuple[str, ...]  # the folders in queries/ that hold the language's tree-sitter queries
    entry: str = "language"  # the name of the function that loads the grammar from its package
    # Whether to use the tags.scm query shipped with the grammar. For some grammars it is too slow.
    uses_wheel_tags: bool = False

    @property
    def wheel(self) -> str:
        return f"tree_sitter_{self.language}"


_TYPESCRIPT = ("javascript", "typescript")
_GRAMMARS = (
    Grammar("python", "py pyi", ("python",), uses_wheel_tags=True),
    Grammar("javascript", "js jsx mjs cjs", ("javascript",)),
    Grammar("typescript", "ts mts cts", _TYPESCRIPT, "language_typescript", uses_wheel_tags=True),
    Grammar("typescript", "tsx", _TYPESCRIPT, "language_tsx", uses_wheel_tags=True),
    Grammar("go", "go", ("go",)),
    Grammar("rust", "rs", ("rust",), uses_wheel_tags=True),
    Grammar("ruby", "rb rake", ("ruby",)),
    Grammar("java", "java", ("java",), uses_wheel_tags=True),
)
_BY_SUFFIX = {suffix: grammar for grammar in _GRAMMARS for suffix in grammar.suffixes.split()}


def grammar_of(path: str) -> Grammar | None:
    _, dot, suffix = path.rpartition(".")
    return _BY_SUFFIX.get(suffix) if dot else None


def parsed_language(path: str) -> str | None:
    grammar = grammar_of(path)
    return grammar.language if grammar else None


@cache
def loaded(grammar: Grammar) -> "Language":
    from tree_sitter import Language

    return Language(getattr(import_module(grammar.wheel), grammar.entry)())


@cache
def compiled(grammar: Grammar, query: str) -> "Query":
    from tree_sitter import Query

    own = files(__package__) / "queries"
    parts = [own / folder / f"{query}.scm" for folder in grammar.folders]
    if query == "definitions" and grammar.uses_wheel_tags:
        parts.append(files(grammar.wheel) / "queries" / "tags.scm")
    source = "\n".join(part.read_text("utf-8") for part in parts if part.is_file())
    patterns = Query(loaded(grammar), source)
    # A grammar's tags.scm query also matches every call, which is slow. Disable those patterns.
    for index in range(patterns.pattern_count):
        start, end = patterns.start_byte_for_pattern(index), patterns.end_byte_for_pattern(index)
        if b"@reference." in source.encode()[start:end]:
            patterns.disable_pattern(index)
    return patterns
