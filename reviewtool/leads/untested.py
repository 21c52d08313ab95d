"""Tells whether source changed in substance while no test did."""

import re
from collections import Counter
from collections.abc import Mapping
from itertools import groupby
from typing import NamedTuple

from reviewtool.base.text import counted
from reviewtool.diff.change import FileDiff, Line
from reviewtool.diff.file_roles import is_test
from reviewtool.leads.excerpts import LINE_CHARS, FileSide
from reviewtool.leads.lead import Lead
from reviewtool.leads.lexer import is_comment, squeezed, without_comments

_NO_LOGIC = re.compile(
    r"(?:import|from|use|package|require|require_relative|mod) |[\W_]*$|(?i:_*version_*) ="
)
_WORD = re.compile(r"[A-Za-z_]\w*")
_DECLARED = re.compile(
    r"\b(?:def|class|fn|func|function|let|const|var|for|as|type|struct|void) (\w+)"
    r"|\b(\w+)(?: :?= |: )"
)
_PARAMETERS = re.compile(r"\b(?:def|fn|func|function)\b[^(]*\(([^()]*)")


class Logic(NamedTuple):
    """The lines of a file that changed in more than layout."""

    removed: list[str]
    added: list[str]


def logic_of(file: FileDiff, old: FileSide, new: FileSide) -> Logic:
    logic = Logic([], [])
    for hunk in file.hunks:
        for is_context, run in groupby(hunk.lines, lambda line: line.kind == "context"):
            lines = (
                []
                if is_context
                else [x for x in run if x.old not in old.prose and x.new not in new.prose]
            )
            removed, added = _code(lines, "removed"), _code(lines, "added")
            if _unwrapped(removed) != _unwrapped(added):
                logic.removed.extend(line for line in removed if not _NO_LOGIC.match(line))
                logic.added.extend(line for line in added if not _NO_LOGIC.match(line))
    return logic


def changes_a_test(file: FileDiff) -> bool:
    if is_test(file.path):
        return True
    return file.path.endswith(".rs") and any(
        line.kind != "context" and re.search(r"#\[(?:\w+::)?test\b|\bassert\w*!", line.text)
        for hunk in file.hunks
        for line in hunk.lines
    )


def untested_lead(sources: Mapping[FileDiff, Logic]) -> Lead | None:
    """One lead for the whole change, at the file that changed most."""
    removed = Counter(line for logic in sources.values() for line in logic.removed)
    added = Counter(line for logic in sources.values() for line in logic.added)
    if _only_renames(removed - added, added - removed):
        return None
    sizes = {
        file: size
        for file, logic in sources.items()
        if (size := len(logic.removed) + len(logic.added))
    }
    if all(file.status == "deleted" for file in sizes):
        return None
    file = max(sizes, key=sizes.__getitem__)
    others = f" and {counted(len(sizes) - 1, 'other file')}" if len(sizes) > 1 else ""
    summary = f"No test changed, though {file.path.rpartition('/')[2]}{others} did"
    return Lead("untested", file.path, None, "new" if file.has_side("new") else "old", summary)


def _code(lines: list[Line], kind: str) -> list[str]:
    texts = (line.text[:LINE_CHARS] for line in lines if line.kind == kind)
    return [" ".join(without_comments(text).split()) for text in texts if not is_comment(text)]


def _unwrapped(lines: list[str]) -> str:
    return squeezed("".join(line.removesuffix(";") for line in lines))


def _only_renames(removed: Counter[str], added: Counter[str]) -> bool:
    """Whether the lines are the same but for names that they themselves declare."""
    if removed.total() != added.total():
        return False
    old_names, new_names = _declared(removed), _declared(added)
    return _masked(removed, old_names - new_names) == _masked(added, new_names - old_names)


def _declared(lines: Counter[str]) -> set[str]:
    text = "\n".join(lines)
    names = {keyworded or assigned for keyworded, assigned in _DECLARED.findall(text)}
    parameters = (match[1] for line in lines if (match := _PARAMETERS.search(line)))
    return names.union(*(re.findall(r"(?:^|, )(\w+)", listed) for listed in parameters))


def _masked(lines: Counter[str], names: set[str]) -> Counter[str]:
    return Counter(
        _WORD.sub(lambda word: "_" if word[0] in names else word[0], line)
        for line in lines.elements()
    )
