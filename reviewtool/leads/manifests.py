"""Reads the dependencies that a manifest declares.

These read lines and not parsed documents, since a lead needs a line number and a patch shows only
part of a file. Where the section is out of sight, a dependency is known by its version.
"""

import re
from collections.abc import Callable, Iterator

from reviewtool.leads.excerpts import Passage
from reviewtool.leads.facts import Fact, fact
from reviewtool.leads.lexer import STRING, end_of, squeezed, without_comments

# The name, the version and the lines of each.
Declared = Iterator[tuple[str, str, range]]

_REQUIREMENT = re.compile(r"([A-Za-z0-9][\w.-]*) *((?:[\[(<>=!~;@].*)?)")
_VERSION = re.compile(r"""["']?(?:[\^~<>=]+ ?\d|\d+\.[\dx]|workspace:|npm:)|\{ ?version""")
_ABOUT_ITSELF = re.compile(r"(?:.*[-_])?(?:version|python)|minversion|node|npm|edition")
_REQUIREMENT_LIST = re.compile(
    r"\b(?:[\w-]*dependencies|(?:install_|setup_)?requires|(?:extras|tests)_require)"
    r"\"? ?[=:] ?[\[{(]"
)
_LIST_TABLE = re.compile(r"project\.optional-dependencies|dependency-groups")
_NAME_TABLE = re.compile(r"(?:.*[.-])?dependencies|(?:dev-)?packages|patch\..*")


def dependencies(passage: Passage) -> Iterator[Fact]:
    read = _reader_of(passage.side.path)
    for name, version, span in read(passage) if read else ():
        key = re.sub(r"[-_.]+", "-", name.lower())
        identity = (key, tuple(sorted(squeezed(version).split(","))))
        yield fact(passage, span, name, shown=version, identity=identity, key=key)


def is_manifest(path: str) -> bool:
    return _reader_of(path) is not None


def _reader_of(path: str) -> Callable[[Passage], Declared] | None:
    return next((read for pattern, read in _READERS if pattern.search(path)), None)


def _lines(passage: Passage) -> Iterator[tuple[str, range]]:
    for number, line in enumerate(passage.text.split("\n")[:-1], passage.start):
        yield without_comments(line).rstrip(), range(number, number + 1)


def _requirements(passage: Passage) -> Declared:
    for line, span in _lines(passage):
        line = line.strip(" \t\\").removeprefix("-e ")
        if match := _REQUIREMENT.fullmatch(line):
            yield match[1], match[2], span
        elif re.match(r"[\w+]+://", line):
            yield line, "", span


def _setup_cfg(passage: Passage) -> Declared:
    section = key = ""
    for line, span in _lines(passage):
        if line.startswith("["):
            section = line
        elif line[:1].isalpha():
            key = line.partition("=")[0].strip()
        elif match := _REQUIREMENT.fullmatch(line.strip()):
            listed = "extras_require" in section or key.endswith(("_requires", "_require"))
            if listed or (not key and match[2]):
                yield match[1], match[2], span


def _quoted_requirements(passage: Passage, start: int, end: int) -> Declared:
    for string in re.compile(rf"#.*|(?P<text>{STRING})(?P<key> ?:)?").finditer(
        passage.text, start, end
    ):
        named = string["text"] and not string["key"]
        if named and (match := _REQUIREMENT.fullmatch(string["text"][1:-1])):
            yield match[1], match[2], passage.span(*string.span())


def _requirement_lists(passage: Passage) -> Declared:
    text, end = passage.text, 0
    starts_inside_a_list = passage.start > 1 and passage.lines[0].lstrip().startswith(("'", '"'))
    if starts_inside_a_list:
        end = end_of(text, 0, reach=len(text)) or len(text)
        inside = _quoted_requirements(passage, 0, end)
        yield from (found for found in inside if re.search(r"[<>=~]=? ?\d", found[1]))
    while opening := _REQUIREMENT_LIST.search(text, end):
        end = end_of(text, opening.end(), reach=len(text)) or len(text)
        yield from _quoted_requirements(passage, opening.end(), end)


def _toml(passage: Passage) -> Declared:
    yield from _requirement_lists(passage)
    table = None if passage.start > 1 else ""
    offset = 0
    for (line, span), whole in zip(_lines(passage), passage.text.split("\n"), strict=False):
        name, _, value = (part.strip() for part in line.partition("="))
        if header := re.fullmatch(r"\[+([^\[\]]+)\]+", line):
            table = header[1]
        elif table and _LIST_TABLE.fullmatch(table):
            if "include-group" not in line and not _REQUIREMENT_LIST.search(line):
                yield from _quoted_requirements(passage, offset, offset + len(line))
        elif value and re.fullmatch(r'[\w."-]+', name):
            parent, _, own = (table or "").rpartition(".")
            if _NAME_TABLE.fullmatch(parent) and name in ("version", "git", "path"):
                yield own, value.strip("\"'"), span
            elif _NAME_TABLE.fullmatch(table) if table is not None else _is_versioned(name, value):
                yield name.strip('"').removesuffix(".workspace"), value.strip("\"'"), span
        offset += len(whole) + 1


def _is_versioned(name: str, value: str) -> bool:
    return bool(_VERSION.match(value)) and not _ABOUT_ITSELF.fullmatch(name)


def _package_json(passage: Passage) -> Declared:
    section = None if passage.start > 1 else ""
    for match in re.finditer(r'"([^"\n]+)"\s*:\s*(?:"((?:[^"\\\n]|\\.)*)"|\{)|\}', passage.text):
        name, version = match.groups()
        if version is None:
            section = name or ""
        elif (
            _is_versioned(name, version)
            if section is None
            else section.lower().endswith(("dependencies", "overrides", "resolutions"))
        ):
            yield name, version, passage.span(*match.span())


def _pom(passage: Passage) -> Declared:
    coordinates = r"<artifactId>([^<]+)</artifactId>(?:\s*<version>([^<]+)</version>)?"
    for match in re.finditer(coordinates, passage.text):
        before = passage.text[max(0, match.start() - 300) : match.start()]
        owners = re.findall(r"<(/?(?:dependency|plugin|parent|exclusion|modelVersion))>", before)
        if owners[-1:] in (["dependency"], ["plugin"]):
            yield match[1], match[2] or "", passage.span(*match.span())
    for match in re.finditer(r"<([\w.-]+[.-]version)>([^<]+)<", passage.text):
        yield match[1], match[2], passage.span(*match.span())


def _matching(pattern: str) -> Callable[[Passage], Declared]:
    def read(passage: Passage) -> Declared:
        for match in re.finditer(pattern, passage.text, re.M):
            version = re.sub(r"[\"']|\.freeze", "", without_comments(match[2] or ""))
            yield match[1], version.strip(" ,()[]"), passage.span(*match.span())

    return read


_go_mod = _matching(
    r"^(?:require |replace |\t| +)([\w-]+\.[^\s]+) ((?:v\d|=>).*+)(?<!// indirect)$"
)
_gems = _matching(r"""^[ \t]*(?:gem|\w+\.add_\w*dependency)[ (]+(?:["']|%q<)([\w.-]+)["'>](.*)""")
_gradle = _matching(r"""^[ \t]*\w+[ (]+(?:platform\()?["']([\w.-]+:[\w.-]+)(?::([^"'\n]+))?["']""")

_READERS = tuple(
    (re.compile(rf"(?:^|/)(?:{name})$"), read)
    for name, read in (
        (r"[^/]*(?:requirements|constraints)[^/]*\.(?:txt|in)", _requirements),
        (r"requirements/[^/]+\.(?:txt|in)", _requirements),
        (r"pyproject\.toml|Pipfile|Cargo\.toml", _toml),
        (r"setup\.py", _requirement_lists),
        (r"setup\.cfg", _setup_cfg),
        (r"package\.json", _package_json),
        (r"go\.mod", _go_mod),
        (r"Gemfile|gems\.rb|[^/]+\.gemspec", _gems),
        (r"pom\.xml", _pom),
        (r"build\.gradle(?:\.kts)?", _gradle),
    )
)
