"""Things that a pattern alone can find: skips, swallowed errors, silenced checks, permissions."""

import re
from collections.abc import Iterator, Mapping

from reviewtool.leads.excerpts import Passage
from reviewtool.leads.facts import Fact, fact
from reviewtool.leads.lead import shortened
from reviewtool.leads.lexer import enclosure, squeezed, without_comments


class Patterns:
    """Reads a fact from each match. The table is by language, with "*" for any file."""

    def __init__(self, table: Mapping[str, tuple[str, ...]], *, in_comments: bool = False) -> None:
        self._table = table
        self._places = ("code", "comment") if in_comments else ("code",)

    def __call__(self, passage: Passage) -> Iterator[Fact]:
        for pattern in (*self._table.get(passage.language, ()), *self._table.get("*", ())):
            for match in re.finditer(pattern, passage.text, re.M):
                if enclosure(passage.text, match.start()) not in self._places:
                    continue
                span = passage.span(*match.span())
                found = match[0] if "comment" in self._places else without_comments(match[0])
                yield fact(
                    passage,
                    span,
                    shortened(found),
                    identity=squeezed("".join(map(passage.line, span))),
                    likeness=squeezed(found),
                )


skips = Patterns(
    {
        "python": (
            r"pytest\.mark\.(?:skip|skipif|xfail)\b",
            r"pytest\.(?:skip|xfail)(?=\()",
            r"@(?:unittest\.)?(?:skip|skipIf|skipUnless|expectedFailure)\b",
            r"self\.skipTest\b|raise (?:unittest\.)?SkipTest\b",
        ),
        "javascript": (
            r"\b(?:it|test|describe|suite|context|this|t)(?:\.\w+)?\.(?:skip|skipIf|fixme|only)\b",
            r"(?<![.\w])(?:xit|xtest|xdescribe|fdescribe)(?=\()",
        ),
        "go": (r"\b[tb]\.Skip(?:f|Now)?(?=\()",),
        "rust": (r"#\[ignore\b[^\]\n]*\]",),
        "ruby": (
            r"^[ \t]*(?:skip|pending|xit|xdescribe|xcontext|xspecify)\b(?![ \t]*[=.:])",
            r"\bskip: (?:true|[\"'])",
        ),
        "java": (r"@(?:Disabled\w*|Ignore)\b", r"@Test\(enabled ?= ?false\)"),
    }
)

_HASH_GAP = r"(?:\s++|#.*+)*+"
_SLASH_GAP = r"(?:\s++|//.*+|/\*(?:[^*]|\*(?!/)){0,400}+\*/)*+"
_NOTHING = r"""(?:None|False|null|undefined|false|nil|0|\[\]|\{\}|""|'')"""
# These steer a program and report no fault.
_SIGNAL = (
    r"(?:\w+\.)*(?:ImportError|ModuleNotFoundError|Stop(?:Async)?Iteration|KeyboardInterrupt"
    r"|CancelledError|GeneratorExit)"
)
_EMPTY_CATCH = (
    rf"catch\s*(?:\([^()]{{0,200}}\)\s*)?\{{{_SLASH_GAP}"
    rf"(?:(?:return(?: {_NOTHING})?|continue);?{_SLASH_GAP})?\}}"
)
swallowed_errors = Patterns(
    {
        "python": (
            rf"except\b(?! {_SIGNAL}:)[^:\n]*:{_HASH_GAP}(?:pass\b|\.\.\.)",
            rf"except(?: (?:Base)?Exception(?: as \w+)?)?:{_HASH_GAP}"
            rf"(?:continue|return(?: {_NOTHING})?)(?=[ \t]*(?:#|$))",
            rf"suppress\((?<!\wsuppress\()(?!{_SIGNAL}\))[\w., ]*(?:Error|Exception)[\w., ]*\)",
        ),
        "javascript": (
            _EMPTY_CATCH,
            rf"\.catch\(\s*(?:(?:(?:\(\w*\)|\w+) ?=>|function ?\(\w*\))\s*"
            rf"(?:\{{{_SLASH_GAP}\}}|null|undefined)|noop)\s*\)",
        ),
        "go": (
            r"\t_(?:, _)* = (?!fmt\.)(?:err\b|[\w.]+\(.*)(?<!Close\(\))$",
            rf"err != nil \{{{_SLASH_GAP}(?:(?:return nil|continue){_SLASH_GAP})?\}}",
        ),
        "rust": (
            r"let _ = [\w.:]+\(.*",
            r"^[ \t]*(?!let |return )[\w:][^=\n]*\)\.ok\(\);",
            r"Err\(_\w*\) => (?:\{\s*\}|\(\))",
        ),
        "ruby": (
            r"rescue nil\b",
            rf"rescue\b(?! LoadError| nil).*+{_HASH_GAP}(?:nil\b{_HASH_GAP})?end\b",
        ),
        "java": (_EMPTY_CATCH,),
    }
)

silenced_checks = Patterns(
    {
        "python": (
            r"# ?(?:(?:ruff|flake8): ?)?(?i:noqa)\b(?:: ?[A-Z]+\d+(?:, ?[A-Z]+\d+)*)?",
            r"# ?(?:type|pyright|ty|mypy|ruff): ?ignore(?:-errors)?(?:\[[^\]\n]*\])?",
            r"# ?(?:pylint: ?(?:disable[\w=, -]*|skip-file)|nosec\b)",
        ),
        "javascript": (
            r"(?://|/\*) ?(?:(?:es|ox)lint-disable|tslint:disable|biome-ignore)[\w@/, -]*",
            r"(?://|/\*) ?@ts-(?:ignore|nocheck|expect-error)",
        ),
        "go": (r"// ?(?:nolint\b[:\w,]*|lint:(?:file-)?ignore \w+|#nosec\b)",),
        "rust": (r"#!?\[(?:allow|expect)\([^()]{0,200}\)\]",),
        "ruby": (r"# ?(?:(?:rubocop|standard): ?(?:disable|todo)[\w/, ]*|typed: ignore)",),
        "java": (
            r"@Suppress(?:FB)?Warnings\([^()]{0,200}\)",
            r"// ?(?:NOSONAR|NOPMD|CHECKSTYLE:OFF)",
        ),
        "other": (r"// ?NOLINT\w*|#pragma warning ?\(?disable|@Suppress\(|swiftlint:disable",),
    },
    in_comments=True,
)

# For the settings of linters, type checkers and CI.
loosened_settings = Patterns(
    {
        "*": (
            r"\"?\b(?:strict\w*|noImplicit\w+|noUnused\w+|disallow_\w+|check_untyped_defs)\"?"
            r" ?[:=] ?[Ff]alse",
            r"\b(?:ignore_errors|ignore_missing_imports|continue-on-error|allow_failure"
            r"|ignoreBuildErrors|ignoreDuringBuilds) ?[:=] ?[Tt]rue",
            r"^[ \t]*[\"']?[\w@/-]+[\"']?: ?\[?[\"']off[\"']",
            r"^[ \t]*Enabled: false",
        ),
    }
)

permissions = Patterns(
    {
        "*": (
            r"(?:[Cc]hmod(?:Sync)?|chown|::set_permissions)[ (].*",
            r"(?:GRANT|REVOKE) [A-Z, ]+ ON .*",
            r"<uses-permission\b.*",
            r"(?:permission_classes|authentication_classes) = .*",
            r"(?:privileged|allowPrivilegeEscalation): true",
            r"@(?:csrf_exempt|PermitAll)\b|\.permitAll\(\)",
            r"skip_before_action :(?:auth|verify|require)\w+",
        ),
        "": (r"^[ \t]*[a-z-]+: write(?:-all)?[ \t]*$",),
    }
)

# A new guard is routine; the loss of one is not.
guards = Patterns(
    {
        "python": (r"@(?:\w+\.)?(?:login|permission|staff_member|admin|auth|jwt)_required\b.*",),
        "javascript": (r"@(?:UseGuards|Roles)\(.*",),
        "ruby": (r"(?<!\w)before_action :(?:authenticate|authorize|require_)\w+",),
        "java": (r"@(?:PreAuthorize|Secured|RolesAllowed)\(.*",),
    }
)
