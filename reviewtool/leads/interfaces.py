"""Reads what others rely on: modules, exported names, options, and the fields of data."""

import re
from collections.abc import Iterator

from reviewtool.diff import file_roles
from reviewtool.leads.excerpts import FileSide, Passage
from reviewtool.leads.facts import Fact, fact
from reviewtool.leads.lexer import squeezed
from reviewtool.leads.signatures import CONSTRUCTORS

_OPTIONS = re.compile(r"(?:Options?|Opts|Config|Configuration|Settings|Args|Flags)$")
_SERIALIZED = re.compile(
    r"`\w+:\"(?!-\")|\b(?:Des|S)erialize\b|@(?:Json|Column|SerializedName|Entity)"
    r"|= (?:\w+\.)*(?:\w+Field|Column|mapped_column|ForeignKey)\("
)
_SENDS = re.compile(r"(?i)json|dict$|serializ|to_h|payload|response|dump|render")
_PRIVATE = re.compile(r"(?:^|/)(?:_(?!_init__\.)|\.|internal/|cmd/|scripts?/)")


def is_public_module(side: FileSide) -> bool:
    """In most languages, a file offers only what it marks."""
    marks = side.language not in ("python", "ruby", "other")
    return is_offered(side.path) and (not marks or any(any(exports(x)) for x in side.whole))


def is_offered(path: str) -> bool:
    return file_roles.is_source(path) and not _PRIVATE.search(path)


def exports(passage: Passage) -> Iterator[Fact]:
    side = passage.side
    for each in passage.declarations:
        is_plain_variable = each.kind == "variable" and side.language in ("python", "ruby")
        if each.is_public and each.name not in CONSTRUCTORS and not is_plain_variable:
            # What goes with its class or its file is told of with that.
            is_quiet = not side.is_on_both_sides(each.owner) or "@Override" in each.marks
            is_quiet |= side.name == "new" and each.kind not in ("function", "method", "class")
            lines = range(each.header.start, each.lines.stop)[:40]
            body = (squeezed(passage.line(n)) for n in lines if side.changed_in(each.header))
            yield fact(
                passage,
                each.header[:1],
                each.name,
                identity=each.name,
                is_quiet=is_quiet,
                callee=f"{each.owner_name}.{each.name}",
                detail=(each.kind, {line.replace(each.name, "") for line in body if len(line) > 3}),
            )
    for export in passage.constructs("export"):
        name = export.parts["name"]
        is_quiet = not side.is_on_both_sides(None)
        yield fact(passage, export.lines, name, identity=name, is_quiet=is_quiet, callee=name)


def renaming(old: Fact, new: Fact) -> str | None:
    if not (old.detail and new.detail) or old.detail[0] != new.detail[0]:
        return None
    before, after = old.detail[1], new.detail[1]
    is_same = 3 * len(before & after) >= max(len(before), len(after))
    return f"{old.name} → {new.name}" if is_same else None


def options(passage: Passage) -> Iterator[Fact]:
    for each in passage.declarations:
        if (
            each.kind == "variable"
            and _OPTIONS.search(each.owner_name)
            and (each.is_public or passage.side.language == "javascript")
        ):
            is_quiet = not passage.side.is_on_both_sides(each.owner)
            yield fact(passage, each.header, each.name, identity=each.name, is_quiet=is_quiet)


def data_fields(passage: Passage) -> Iterator[Fact]:
    """Of types that are stored or sent, and of maps that are."""
    side = passage.side
    for each in passage.declarations:
        said = f"{each.owner.marks if each.owner else ''} {each.marks} {each.text}"
        if each.kind == "variable" and each.owner and _SERIALIZED.search(said):
            shown = re.sub(r"help_text=.*", "", each.text.partition(each.name)[2].strip(" :=;"))
            yield fact(
                passage,
                each.lines,
                each.name,
                shown=shown,
                identity=(each.name, squeezed(shown)),
                key=(each.owner_name, each.name),
                is_quiet=side.name == "old" and not side.is_on_both_sides(each.owner),
            )
    for pair in passage.constructs("binding"):
        outer, scope = pair.outer, pair.scope
        user = outer.parts.get("name", "") if outer else scope.name if scope else ""
        if "key" in pair.parts and _SENDS.search(user):
            is_whole_map = outer and len(side.changed_in(outer.lines)) == len(outer.lines) > 1
            is_quiet = bool(is_whole_map) or not side.is_on_both_sides(scope)
            name = pair.parts["name"].strip("\"':")
            yield fact(passage, pair.head, name, identity=name, is_quiet=is_quiet)
