"""The tables of rules."""

import re
import tomllib
from collections.abc import Callable, Iterable, Iterator, Mapping
from functools import partial
from importlib.resources import files

from msgspec import Struct

from reviewtool.diff.file_roles import is_code, is_source, is_test, may_hold_tests
from reviewtool.leads import (
    assertions,
    branches,
    interfaces,
    manifests,
    patterns,
    signatures,
    statements,
    values,
)
from reviewtool.leads.contrasts import value_contrast
from reviewtool.leads.excerpts import Passage
from reviewtool.leads.facts import Contrast, Fact


class Rule(Struct, frozen=True, eq=False):
    """Reads facts from both sides. A summary starts with `gained`, `lost` or `changed`, and
    a difference that has no such words is not a lead."""

    id: str  # its name, then "/" and a word if others share the name. Stored keys rest on it
    read: Callable[[Passage], Iterable[Fact]]
    gained: str = ""
    lost: str = ""
    changed: str = ""
    applies: Callable[[str], object] = is_source  # to a path
    contrast: Contrast = value_contrast
    apart: int = 2  # more findings than this in a file are one lead
    gives_way: bool = False  # to an earlier rule's finding on the same line
    weights: Mapping[str, float] = {}  # of the findings that compete for a place, by event
    sort_of: Callable[[Fact], str] | None = None  # what a lead over many files counts by

    @property
    def name(self) -> str:
        return self.id.partition("/")[0]


_CI = (
    r"(?:^|/)(?:\.github/(?:workflows|actions)/|\.circleci/|\.buildkite/|\.?ci/|\.woodpecker"
    r"|\.gitlab-ci\b|Jenkinsfile|(?:\.travis|\.drone|\.?appveyor|azure-pipelines"
    r"|bitbucket-pipelines|cloudbuild|\.pre-commit-config)\.ya?ml$)"
)
_MIGRATION = (
    r"(?:^|/)(?:migrations?|db/migrate|alembic/versions|db/changelog)/"
    r"(?:.*/)?(?:[Vv]?\d[^/]*\.(?:py|rb|[jt]s|go|php|xml|ya?ml)|[^/]+\.sql)$"
    r"|(?:^|/)(?:alembic|migrations)/versions/[^/]+\.py$"
)
_PERMISSIONS = (
    r"(?:^|/)(?:CODEOWNERS|sudoers|(?:permissions?|rbac|acl|iam)\.(?!md|rst|txt|html)\w+"
    r"|[^/]+\.entitlements|app/policies/[^/]+\.rb)$"
)
_CHECK_SETTINGS = re.compile(
    rf"{_CI}|(?:^|/)(?:[jt]sconfig[^/]*\.json|\.eslintrc[^/]*|(?:eslint|next)\.config\.\w+"
    r"|\.?mypy\.ini|pyproject\.toml|setup\.cfg|\.rubocop[^/]*\.yml)$"
)
_SETTINGS = re.compile(
    r"(?:^|/)(?:(?:config|settings)/[^.]+|config|settings|defaults|application|values)"
    r"(?:[.-]\w+)?\.(?:ya?ml|toml|json|ini|cfg|properties)$"
)
_DEPLOYED = re.compile(r"(?:\.(?:ya?ml|sql|sh|xml|tf)|Dockerfile)$")


def _is_settings(path: str) -> bool:
    return bool(_SETTINGS.search(path)) and not is_test(path)


def _may_set_permissions(path: str) -> bool:
    return is_source(path) or (bool(_DEPLOYED.search(path)) and not is_test(path))


def _pattern_rules() -> Iterator[Rule]:
    paths: dict[str, Callable[[str], object]] = {
        "source": is_source,
        "tests": may_hold_tests,
        "code": is_code,
        "check settings": _CHECK_SETTINGS.search,
        "deployed": _may_set_permissions,
    }
    for id, row in tomllib.loads((files(__package__) / "patterns.toml").read_text("utf-8")).items():
        read = patterns.Patterns(row.pop("match"), row.pop("places", "code"))
        if id == "check-silenced":
            row |= {"contrast": patterns.narrowing, "sort_of": patterns.directive}
        elif id == "security/check":
            row["contrast"] = lambda old, new: ""  # one check put in the place of another
        yield Rule(id, read, applies=paths[row.pop("applies", "source")], **row)


_test_rule = partial(Rule, applies=may_hold_tests, apart=0)
_minor_rule = partial(Rule, gives_way=True)
RULES = (
    Rule(
        "dependency",
        manifests.dependencies,
        "Dependency added",
        changed="Dependency changed",
        applies=manifests.formats_of,
    ),
    Rule("constant", values.constants, changed="Constant changed"),
    _minor_rule("default", values.defaults, changed="Default changed"),
    Rule("default/setting", values.settings, changed="Setting changed", applies=_is_settings),
    Rule(
        "signature",
        signatures.signatures,
        changed="Signature changed",
        contrast=signatures.contrast,
    ),
    _test_rule("test-deleted", assertions.tests, lost="Test deleted"),
    _test_rule(
        "assertion-removed",
        assertions.assertions,
        lost="Assertion removed",
        contrast=assertions.replacement,
    ),
    _test_rule(
        "assertion-changed",
        assertions.assertions,
        changed="Assertion changed",
        contrast=assertions.contrast,
    ),
    Rule("error-swallowed", branches.handlers, "Error {}"),
    *_pattern_rules(),
    _minor_rule("option/field", interfaces.options, "Option added", "Option removed", apart=0),
    _minor_rule(
        "format",
        interfaces.data_fields,
        "Data field added",
        "Data field removed",
        "Data field changed",
        apart=0,
    ),
    _minor_rule("limit", values.limits, "New {}", changed="Limit changed"),
    _minor_rule(
        "export",
        interfaces.exports,
        "Export added",
        "Export removed",
        "Export renamed",
        applies=interfaces.is_offered,
        contrast=interfaces.renaming,
        weights={"gained": 1.2},
        apart=0,
    ),
    _minor_rule(
        "condition",
        branches.conditions,
        "Now {}",
        "No longer {}",
        "Condition changed",
        contrast=branches.contrast,
        weights={"gained": 1.1, "lost": 0.5, "changed": 0.5},
    ),
    _minor_rule(
        "behaviour",
        statements.statements,
        "New step",
        "Step removed",
        "Step changed",
        contrast=statements.contrast,
        weights={"gained": 0.6, "lost": 0.2, "changed": 0.1},
    ),
    _minor_rule(
        "behaviour/order",
        statements.places,
        changed="Order changed",
        contrast=statements.reordering,
        weights={"changed": 0.3},
    ),
)

# Files in which any change is a lead: the rule, its paths, and what a summary calls such a file.
PATH_RULES = (
    ("ci", _CI, "CI configuration"),
    ("migration", _MIGRATION, "Migration"),
    ("format", r"\.(?:proto|avsc|thrift|prisma|graphqls?)$|schema\.(?:sql|json)$", "Schema"),
    ("permissions", _PERMISSIONS, "Permissions file"),
)
