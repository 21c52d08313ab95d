"""Reads the dependencies that a manifest declares, less those that it marks as for development.

This reads text and not a parsed document, since a lead needs a line number and a patch shows only
part of a file. Where the section may be out of sight, a dependency is known by its version.
"""

import re
from collections.abc import Iterator
from typing import NamedTuple

from reviewtool.diff.file_roles import is_example, is_test
from reviewtool.leads.excerpts import Passage
from reviewtool.leads.facts import Fact, fact
from reviewtool.leads.lexer import STRING, without_comments


class _Format(NamedTuple):
    paths: str
    entry: str  # its groups are the name and the version
    section: str = ""  # opens those that hold entries, up to its bracket's end or the next heading


_REQUIREMENT = r"([A-Za-z0-9][\w.-]*|[\w+]+://\S+) *((?:[\[(<>=!~;@].*?)?)"
_QUOTED = rf"""(?<![^\s,\[(])(?<!= )(?:"(?=[^"\n]*")|'){_REQUIREMENT}["'](?=\s*[,\])]| *(?:#|$))"""
_TOML = r"pyproject\.toml|Pipfile|Cargo\.toml"
_FORMATS = (
    _Format(
        r"requirements(?:[-/](?:base|prod\w*|common|default|main))?\.(?:txt|in)",
        rf"^(?:-e )?{_REQUIREMENT}(?: *\\| +#.*)?$",
    ),
    _Format(
        r"pyproject\.toml|setup\.py",
        _QUOTED,
        r"(?<!-)\b(?:dependencies|install_requires|extras_require)"
        r"\"? ?[=:] ?[\[{(]|^\[project\.optional-dependencies\]",
    ),
    _Format(
        _TOML,
        r'^"?([\w.-]+?)(?:\.workspace)?"? *= *(?!\[)(.+)',
        r"^\[(?!.*(?:dev|test))(?:(?:.*[.-])?dependencies|packages|patch\..*)\]",
    ),
    _Format(_TOML, r"^\[.*dependencies\.([\w-]+)\]\n(?:\w.*\n){0,5}?(?:version|git|path) = (.+)"),
    _Format(r"package\.json", r'"([^"\n]+)" ?: ?"(.*?)"', r'(?<!dev)[dD]ependencies" ?: ?\{'),
    _Format(
        r"go\.mod", r"^(?:require |replace |\s+)([\w-]+\.\S+) ((?:v\d|=>).*+)(?<!// indirect)$"
    ),
    _Format(
        r"(?<!/)Gemfile|gems\.rb|[^/]+\.gemspec",
        r"^(?:gem(?!.*group)|[ \t]*\w+\.add_(?:runtime_)?dependency)[ (]+"
        r"""(?:["']|%q<)([\w.-]+)["'>](.*)""",
    ),
    _Format(
        r"pom\.xml",
        r"<dependency>\s*(?:<groupId>.*\s*)?<artifactId>([^<$]+)</artifactId>"
        r"(?!(?:\s*<(?!/dep).*){0,3}\s*<scope>test)"
        r"(?:\s*<version>([^<]+))?",
    ),
    _Format(
        r"build\.gradle(?:\.kts)?",
        r"""^[ \t]*(?!test)\w+[ (]+(?:platform\()?["']([\w.-]+:[\w.-]+)(?::([^"'\n]+))?["']""",
    ),
)
# A library's Gemfile, or a list that has its test runner, is of tools to work on it with.
_FOR_TOOLS = re.compile(r"^(?:gemspec\b|pytest(?:[=>]=|$))", re.M)
_TO_HEADING = re.compile(r"(?:(?!\n\[)(?s:.))*+")
_TO_BRACKET = re.compile(rf"(?:{STRING}|#.*|\[(?:{STRING}|[^\[\]])*+\]|[^\])}}])*+")
_VERSION = re.compile(r"(?:\[.*\])?(?:[\^~<>=]+ ?\d|\d+\.[\dx]|workspace:|npm:)|\{ ?version")
_ABOUT_ITSELF = re.compile(r"(?:.*[-_])?(?:version|python)|minversion|node|npm|edition")


def is_manifest(path: str) -> bool:
    """Of what the project ships, and not of its tools, examples or tests."""
    return bool(formats_of(path)) and not (is_test(path) or is_example(path))


def formats_of(path: str) -> list[_Format]:
    return [each for each in _FORMATS if re.search(rf"(?:^|/)(?:{each.paths})$", path)]


def dependencies(passage: Passage) -> Iterator[Fact]:
    if _FOR_TOOLS.search(passage.text):
        return
    for each in formats_of(passage.side.path):
        listed = {n for section in _sections(passage, each.section) for n in section}
        for match in re.finditer(rf"^[ \t]*#.*|{each.entry}", passage.text, re.M):
            if not (name := match[1]):
                continue  # a comment
            span = passage.span(match.start(1), match.end())
            version = re.sub(r"[\"']|\.freeze", "", without_comments(match[2] or "")).strip(" ,()")
            is_versioned = _VERSION.match(version) and not _ABOUT_ITSELF.fullmatch(name)
            is_entry = not each.section or span.start in listed
            if is_entry or (passage.start > 1 and is_versioned):
                key = re.sub(r"[-_.]+", "-", re.sub(r"/v\d+$", "", name.lower()))
                yield fact(passage, span, name, kind="dependency", identity=key, trace=name)


def _sections(passage: Passage, opening: str) -> Iterator[range]:
    text, end = passage.text, 0
    while opening and (match := re.compile(opening, re.M).search(text, end)):
        rest = _TO_BRACKET if match[0].endswith(tuple("[{(")) else _TO_HEADING
        end = match.end() + len(next(rest.finditer(text, match.end()))[0])
        yield passage.span(match.start(), end)
