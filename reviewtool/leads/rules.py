"""The tables of rules."""

import re
from collections.abc import Callable, Iterable
from dataclasses import dataclass

from reviewtool.diff.change import FileDiff
from reviewtool.leads import (
    assertions,
    file_roles,
    manifests,
    patterns,
    signatures,
    silencers,
    values,
)
from reviewtool.leads.excerpts import Passage, cuts_a_list
from reviewtool.leads.facts import Fact


@dataclass(frozen=True, eq=False)
class Rule:
    """Reads facts from both sides. A summary starts with `gained`, `lost` or `changed`, and
    a difference that has no such words is not a lead."""

    name: str
    applies: Callable[[str], object]  # to a path
    read: Callable[[Passage], Iterable[Fact]]
    gained: str = ""
    lost: str = ""
    changed: str = ""
    needs_whole_text: Callable[[FileDiff], bool] = lambda _: False
    excuses: Callable[[Fact, Fact], bool] | None = None  # a lost fact, and a gained one
    sort_of: Callable[[Fact], str] | None = None  # what a lead over many files counts by


_CI = (
    r"(?:^|/)(?:\.github/(?:workflows|actions)/|\.circleci/|\.buildkite/|\.?ci/|\.woodpecker"
    r"|\.gitlab-ci\b|Jenkinsfile|(?:\.travis|\.drone|\.?appveyor|azure-pipelines"
    r"|bitbucket-pipelines|cloudbuild|\.pre-commit-config)\.ya?ml$)"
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
    return bool(_SETTINGS.search(path)) and not file_roles.is_test(path)


def _may_set_permissions(path: str) -> bool:
    return file_roles.is_source(path) or (
        bool(_DEPLOYED.search(path)) and not file_roles.is_test(path)
    )


RULES = (
    Rule(
        "dependency",
        manifests.is_manifest,
        manifests.dependencies,
        gained="Dependency added",
        changed="Dependency changed",
        needs_whole_text=lambda _: True,
    ),
    Rule(
        "constant",
        file_roles.is_source,
        values.constants,
        changed="Constant changed",
        needs_whole_text=cuts_a_list,
    ),
    Rule(
        "default",
        file_roles.is_source,
        values.defaults,
        changed="Default changed",
        needs_whole_text=signatures.reach_past_hunks,
    ),
    Rule("default", _is_settings, values.settings, changed="Setting changed"),
    Rule(
        "signature",
        file_roles.is_source,
        signatures.signatures,
        changed="Public signature changed",
        needs_whole_text=signatures.reach_past_hunks,
    ),
    Rule("test-deleted", file_roles.may_hold_tests, assertions.tests, lost="Test deleted"),
    Rule("test-skipped", file_roles.may_hold_tests, patterns.skips, gained="Test skipped"),
    Rule(
        "assertion-removed",
        file_roles.may_hold_tests,
        assertions.assertions,
        lost="Assertion removed",
    ),
    Rule(
        "error-swallowed", file_roles.is_source, patterns.swallowed_errors, gained="Error swallowed"
    ),
    Rule(
        "check-silenced",
        file_roles.is_code,
        patterns.silenced_checks,
        gained="Check silenced",
        excuses=silencers.is_narrower,
        sort_of=silencers.directive,
    ),
    Rule(
        "check-silenced",
        _CHECK_SETTINGS.search,
        patterns.loosened_settings,
        gained="Check turned off",
    ),
    Rule("permissions", _may_set_permissions, patterns.permissions, gained="Permissions set"),
    Rule("permissions", file_roles.is_source, patterns.guards, lost="Access check removed"),
)

# Files in which any change is a lead: the rule, its paths, and what a summary calls such a file.
PATH_RULES = (
    ("ci", re.compile(_CI), "CI configuration"),
    (
        "migration",
        re.compile(
            r"(?:^|/)(?:migrations?|db/migrate|alembic/versions|db/changelog)/"
            r"(?:.*/)?(?:[Vv]?\d[^/]*\.(?:py|rb|[jt]s|go|php|xml|ya?ml)|[^/]+\.sql)$"
            r"|(?:^|/)(?:alembic|migrations)/versions/[^/]+\.py$"
        ),
        "Migration",
    ),
    (
        "permissions",
        re.compile(
            r"(?:^|/)(?:CODEOWNERS|sudoers|(?:permissions?|rbac|acl|iam)\.(?!md|rst|txt|html)\w+"
            r"|[^/]+\.entitlements|app/policies/[^/]+\.rb)$"
        ),
        "Permissions file",
    ),
)
