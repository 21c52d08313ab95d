"""Finds the runtime dependencies in manifests such as package.json and pyproject.toml.

It uses regular expressions, since a warning needs a line number and a patch shows only part of a
file. If a hunk lacks the section's heading, a dependency is recognised by its version number.
"""

import re
from collections.abc import Iterator

from msgspec import Struct

from reviewtool.diff.file_roles import is_example, is_test
from reviewtool.leads.excerpts import Excerpt
from reviewtool.leads.facts import Fact, fact
from reviewtool.leads.lexer import STRING, without_comments


class _Format(Struct, frozen=True):
    paths: str
    entry: str  # a regex for one dependency, whose groups are its name and version
    section: str = ""  # a regex for the start of a section that lists dependencies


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
        r'^(?!.*\b(?:workspace = true|path = ))"?([\w.-]+)"? *= *+(?!\[)(.+)',
        r"^\[(?!.*(?:dev|test))(?:(?:.*[.-])?dependencies|packages|patch\.[^.\n]*)\]",
    ),
    _Format(
        _TOML,
        r"^\[(?:.*dependencies|patch\.[\w-]+)\.([\w-]+)\]\n"
        r"(?:\w.*\n){0,5}?(?:version|git|path) = (.+)",
    ),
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
        r"<dependency>\s*(?:<groupId>.*\s*)?<artifactId>([^<$]+)(?<!-bom)</artifactId>"
        r"(?!(?:\s*<(?!/dep).*){0,3}\s*<scope>test)"
        r"(?:\s*<version>([^<]+))?",
    ),
    _Format(
        r"build\.gradle(?:\.kts)?",
        r"""^[ \t]*(?!test)\w+[ (]+(?:platform\()?["']([\w.-]+:[\w.-]+)(?::([^"'\n]+))?["']""",
    ),
)
# Matches a dependency file that is only for development: a gem's Gemfile, or one listing pytest.
_FOR_TOOLS = re.compile(r"^(?:gemspec\b|pytest(?:[=>]=|$))", re.M)
_TO_HEADING = re.compile(r"(?:(?!\n\[)(?s:.))*+")
_TO_BRACKET = re.compile(rf"(?:{STRING}|#.*|\[(?:{STRING}|[^\[\]])*+\]|[^\])}}])*+")
_VERSION = re.compile(r"(?:\[.*\])?(?:[\^~<>=]+ ?\d|\d+\.[\dx]|workspace:|npm:)|\{ ?version")
_ABOUT_ITSELF = re.compile(r"(?:.*[-_])?(?:version|python)|minversion|node|npm|edition")


def is_manifest(path: str) -> bool:
    return bool(formats_of(path)) and not (is_test(path) or is_example(path))


def formats_of(path: str) -> list[_Format]:
    return [each for each in _FORMATS if re.search(rf"(?:^|/)(?:{each.paths})$", path)]


def dependencies(excerpt: Excerpt) -> Iterator[Fact]:
    if _FOR_TOOLS.search(excerpt.text):
        return
    for each in formats_of(excerpt.side.path):
        listed = {n for section in _sections(excerpt, each.section) for n in section}
        for match in re.finditer(rf"^[ \t]*#.*|{each.entry}", excerpt.text, re.M):
            if not (name := match[1]):
                continue
            span = excerpt.span(match.start(1), match.end())
            version = re.sub(r"[\"']|\.freeze", "", without_comments(match[2] or "")).strip(" ,()")
            is_versioned = _VERSION.match(version) and not _ABOUT_ITSELF.fullmatch(name)
            is_entry = not each.section or span.start in listed
            if is_entry or (excerpt.start > 1 and is_versioned):
                key = re.sub(r"[-_.]+", "-", re.sub(r"/v\d+$", "", name.lower()))
                yield fact(excerpt, span, name, kind="dependency", identity=key, trace=name)


def _sections(excerpt: Excerpt, opening: str) -> Iterator[range]:
    text, end = excerpt.text, 0
    while opening and (match := re.compile(opening, re.M).search(text, end)):
        rest = _TO_BRACKET if match[0].endswith(tuple("[{(")) else _TO_HEADING
        end = match.end() + len(next(rest.finditer(text, match.end()))[0])
        yield excerpt.span(match.start(), end)
