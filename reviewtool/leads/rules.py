"""The table of rules that detect risky edits, with the files that each rule applies to."""

import re
import tomllib
from collections.abc import Callable, Iterable, Iterator
from functools import partial
from importlib.resources import files
from typing import Any, Literal

from msgspec import Struct

from reviewtool.diff.file_roles import is_code, is_source, is_test, may_hold_tests
from reviewtool.leads import (
    assertions,
    checks,
    guards,
    handlers,
    manifests,
    patterns,
    removals,
    secrets,
    test_cases,
    values,
)
from reviewtool.leads.excerpts import Excerpt
from reviewtool.leads.facts import Contrast, Fact

KINDS: dict[str, dict[str, Any]] = tomllib.loads(
    (files(__package__) / "kinds.toml").read_text("utf-8")
)
_MIGRATION = re.compile(
    r"(?:^|/)(?:migrations?|db/migrate|alembic/versions|db/changelog)/"
    r"(?:.*/)?(?:[Vv]?\d[^/]*\.(?:py|rb|[jt]s|go|php|xml|ya?ml)|[^/]+\.sql)$"
    r"|(?:^|/)(?:alembic|migrations)/versions/[^/]+\.py$"
)
_SETTINGS = re.compile(
    r"^(?!.*fixtures/)(?:.*/)?(?:(?:config|settings)(?:/[^.]+)?|defaults|application|values)"
    r"(?:[.-]\w+)?\.(?:ya?ml|toml|json|ini|cfg|properties)$"
)
_DEPLOYED = re.compile(r"(?:\.(?:ya?ml|sql|sh|xml|tf)|Dockerfile)$")


class Rule(Struct, frozen=True, eq=False):
    """Detects one kind of risky edit, by running `read` on a file's old and new text."""

    read: Callable[[Excerpt], Iterable[Fact]]
    event: Literal["gained", "lost"]  # whether to report code that was added, or removed
    # Functions that compare the old and new version of matched code and return a kind of warning.
    contrasts: tuple[Contrast, ...] = ()
    applies: Callable[[str], object] = is_source  # whether the rule checks the file at a path
    reads_hunks: bool = False  # True if the rule needs only the hunks, not the whole file
    reads_deleted: bool = False


def wording(kind: str) -> dict[str, str]:
    """Return the `heading`, `note` and `fix` texts for a kind of warning, from kinds.toml."""
    return KINDS[KINDS[kind].get("like", kind)] | KINDS[kind]


def is_migration(path: str) -> bool:
    return bool(_MIGRATION.search(path)) and not is_test(path)


def _is_source_or_test(path: str) -> bool:
    return is_source(path) or (is_code(path) and is_test(path))


def _source_or(pattern: re.Pattern[str]) -> Callable[[str], bool]:
    return lambda path: is_source(path) or (bool(pattern.search(path)) and not is_test(path))


def _pattern_rules() -> Iterator[Rule]:
    paths = {
        "source": is_source,
        "tests": may_hold_tests,
        "checks": checks.holds_checks,
        "deployed": _source_or(_DEPLOYED),
    }
    for kind, table in KINDS.items():
        if "match" in table:
            fields = {x: table[x] for x in patterns.Patterns.__struct_fields__ if x in table}
            read, event = patterns.Patterns(kind, **fields), table.get("event", "gained")
            rule = partial(Rule, applies=paths[table.get("applies", "source")], reads_hunks=True)
            if kind == "check-silenced":
                yield rule(partial(patterns.silencers, read), event, (patterns.narrowing,))
            else:
                yield rule(read, event)


# Order matters: if several rules flag one line, only the first rule's warning is shown.
RULES = (
    Rule(secrets.secrets, "gained", applies=bool, reads_hunks=True),
    Rule(test_cases.skips, "gained", applies=may_hold_tests),
    Rule(test_cases.tests, "lost", (test_cases.renaming,), may_hold_tests, reads_deleted=True),
    Rule(test_cases.empty_tests, "gained", applies=may_hold_tests),
    Rule(
        assertions.assertions, "lost", (assertions.contrast, assertions.replacement), may_hold_tests
    ),
    Rule(test_cases.rows, "lost", applies=may_hold_tests, reads_hunks=True),
    Rule(
        checks.required_checks, "lost", (checks.swapping,), checks.holds_checks, reads_deleted=True
    ),
    Rule(checks.relaxations, "gained", (checks.lowering,), checks.holds_checks),
    Rule(guards.guards, "lost", (guards.contrast,)),
    Rule(handlers.handlers, "gained", (handlers.contrast,), _is_source_or_test),
    Rule(handlers.discards, "gained", reads_hunks=True),
    *_pattern_rules(),
    Rule(removals.removals, "lost", reads_hunks=True),
    Rule(values.values, "lost", (values.contrast,), _source_or(_SETTINGS), reads_hunks=True),
    Rule(manifests.dependencies, "gained", applies=manifests.is_manifest),
)
