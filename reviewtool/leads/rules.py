"""The table of rules: what each reads, from which files, and how it compares the two sides."""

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
    secrets,
    test_cases,
    values,
)
from reviewtool.leads.excerpts import Passage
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
    r"(?:^|/)(?:(?:config|settings)/[^.]+|config|settings|defaults|application|values)"
    r"(?:[.-]\w+)?\.(?:ya?ml|toml|json|ini|cfg|properties)$"
)
_DEPLOYED = re.compile(r"(?:\.(?:ya?ml|sql|sh|xml|tf)|Dockerfile)$")


class Rule(Struct, frozen=True, eq=False):
    """Reads facts from both sides of a file. Those that both hold cancel."""

    read: Callable[[Passage], Iterable[Fact]]
    event: Literal["gained", "lost"]  # which of the facts that are left over can be leads
    contrasts: tuple[Contrast, ...] = ()  # each pairs up what those before it left
    applies: Callable[[str], object] = is_source  # to a path
    reads_hunks: bool = False  # and not the whole text
    reads_deleted: bool = False


def wording(kind: str) -> dict[str, str]:
    """Its `heading`, `note` and `fix`."""
    return KINDS[KINDS[kind].get("like", kind)]


def is_migration(path: str) -> bool:
    return bool(_MIGRATION.search(path)) and not is_test(path)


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
                yield rule(read, event, (patterns.swapping,) if event == "lost" else ())


# A line gets the lead of the first rule that finds one there.
RULES = (
    Rule(secrets.secrets, "gained", applies=bool, reads_hunks=True),
    Rule(test_cases.skips, "gained", applies=may_hold_tests),
    Rule(test_cases.tests, "lost", (test_cases.renaming,), may_hold_tests, reads_deleted=True),
    Rule(test_cases.empty_tests, "gained", applies=may_hold_tests),
    Rule(
        assertions.assertions, "lost", (assertions.contrast, assertions.replacement), may_hold_tests
    ),
    Rule(checks.demands, "lost", (checks.swapping,), checks.holds_checks, reads_deleted=True),
    Rule(checks.excuses, "gained", (checks.lowering,), checks.holds_checks),
    Rule(guards.guards, "lost", (guards.contrast,)),
    Rule(
        handlers.handlers,
        "gained",
        (handlers.contrast,),
        lambda x: is_source(x) or (is_code(x) and is_test(x)),
    ),
    *_pattern_rules(),
    Rule(values.values, "lost", (values.contrast,), _source_or(_SETTINGS), reads_hunks=True),
    Rule(manifests.dependencies, "gained", applies=manifests.is_manifest),
)
