"""Finds edits to CI and to linter or test settings that make the checks less strict."""

import re
from collections.abc import Iterator

from reviewtool.diff.file_roles import is_test
from reviewtool.leads.excerpts import Excerpt
from reviewtool.leads.facts import Fact, fact

_RUNS_CHECKS = re.compile(
    r"""(?x) (?:^|/) (?: \.github/(?:workflows|actions)/ | \.(?:circleci|buildkite|husky)/ | \.?ci/
    | \.woodpecker | \.gitlab-ci\b | Jenkinsfile | (?:scripts?|bin)/(?:test|lint|check|ci)[^/]*$
    | (?: \.travis | \.drone | \.?appveyor | \w+-pipelines | cloudbuild | \.pre-commit-config )
      \.ya?ml$
    | (?: (?:Make|[Jj]ust|Rake)file | package\.json | tox\.ini | noxfile\.py )$ )"""
)
_SETTINGS = re.compile(
    r"""(?x) (?:^|/) (?: \.?codecov\.ya?ml | \.pre-commit-config\.yaml
    | [jt]sconfig[^/]*\.json | \.(?:eslint|nycrc)[^/]* | biome\.jsonc?                # JavaScript
    | (?:eslint|next|jest|vitest|playwright)\.config\.\w+
    | \.?(?:mypy|pytest|tox)\.ini | (?:\.?ruff|pyproject)\.toml | setup\.cfg          # Python
    | \.flake8 | \.coveragerc | \.?pylintrc | pyrightconfig\.json | conftest\.py
    | \.(?:rubocop|golangci|standard)[^/]*\.(?:ya?ml|toml) | \.simplecov | \.rspec    # Ruby and Go
    | (?:spec|test)_helper\.rb | Cargo\.toml | pom\.xml | build\.gradle(?:\.kts)? )$"""
)
_CHECKER = re.compile(
    r"""(?x) (?<![\w.@-]) (?: pytest | [tn]ox | mypy | pyright | ruff | flake8 | pylint | bandit
    | jest | vitest | mocha | eslint | biome | tsc | xo | ava | rspec | rubocop | brakeman | rake$
    | golangci-lint(?:-action)? | staticcheck | govulncheck | gosec | shellcheck | semgrep | trivy
    | codeql-action/analyze | gradlew\ build | mvnw?\ .*\bpackage | scripts?/(?:test|lint|check)\w*
    # Any other command with a task such as `test` among its first arguments.
    | (?!(?:cd|cp|mv|rm|mkdir)\ |run\b) [a-z][\w.-]* (?:\ [^\s&|;]+){0,6}? \ (?:[\w:-]*[:-])?
      (?:tests?|nextest|lint|vet|clippy|check|typecheck|verify|spec|audit|coverage)\b[\w:-]*
    ) (?![\w.=<>/:-])"""
)
_TESTER = re.compile(
    r"test|spec|jest|mocha|ava|[tn]ox|rake|verify|package|build|cov|(?:make|w) check"
)
_NOT_A_RUN = re.compile(
    r"^(?:- )?(?:name|description|key|repo):|install|\b(?:add|get)\b"
    r"|setup-|echo |\": \"[\^~\d]|^[\w-]+:$"
    r"|:(?: [\w-]+@\d\S*)+$"  # matches a list of pinned versions, as in `tools: a@1 b@2`
)
# Options and shell idioms that make a command skip checks or ignore their failure.
_RELAXATION = re.compile(
    r"""(?x) \|\|\ *(?:true|:|echo|exit\ 0) | ;\ *(?:true|exit\ 0) | ^-\w  # a failure is ignored
    | -D[\w.]*(?:[sS]kip|[iI]gnore|test=)\w*                              # Maven's options
    | (?<![^\s"]) (?: -k\  | -m\ ["']not\  | -x\ (?:test|check\w*)\b | grep\ -v | -A\ \w | --tag\ ~
      | --?(?: deselect | ignore | skip | exclude | only | no-cov | fail-level | testPath\w+ | short
        | run(?=\ \w) | no-run | collect-only | reruns | retries | grep | lib | issues-exit-code
        | audit-level=(?:high|critical) )\b (?!-(?:scripts|engines)) )"""
)
_PATH = re.compile(r"(?<= )[\w.][\w./-]*")
# Matches a minimum (such as coverage), a maximum (such as warnings), or a lint rule's severity.
_LEVEL = re.compile(
    r"""(?x) \b(?: (?P<floor> fail[_-]under | minimum\w* | lines | branches | functions | statements
      | target | threshold ) | (?P<ceiling> [Mm]ax(?:-warnings|-complexity)? | retry | retries ) )
      ["']?[\ :=>]+ (?P<number> \d+(?:\.\d+)? )
    | (?P<rule> [\w@/-]+ ) ["']?\ ?[:=]\ ?\[?["']?
      (?P<word> (?:error|forbid|deny|strict|warn|basic|off|allow)(?=["'])
      | (?<=["']:\ )[012](?=[,\]]|$) )"""
)
# Ranks a lint rule's severity, to detect that it was lowered. Any other, such as "error", ranks 2.
_LEVELS = {"warn": 1, "basic": 1, "1": 1, "off": 0, "allow": 0, "0": 0}
_LIST = re.compile(r"([\"']?)(?P<key>[\w*./-]+)\1 ?[:=](?P<rest>.*)")
_TURNS_OFF = re.compile(
    r"(?i)(?:(?!transform|watch|module)[\w-]*ignore\w*|disable\w*|(?:extend-)?exclude|omit|.*(?:\.py|\*))"
)
_TURNS_ON = re.compile(r"(?:extend-)?select|enable|needs|envlist|check|testpaths")
# Matches the names of lint rules about style, which may be turned off without a warning.
OF_STYLE = re.compile(
    r"""(?x) \b(?:[DNWIQ]\d|E[23]|UP\d|COM\d)\d\d | import/ | unicorn/ | unused" | rawtypes
    | (?i: naming | (?<!check)style | layout | deprecat | too.many | excessive | complex | metrics
      | max- | unnecessary | useless | prefer- | sort- | stylistic )"""
)
_LIST_LINES = 60


def holds_checks(path: str) -> bool:
    return bool(_RUNS_CHECKS.search(path) or _SETTINGS.search(path))


def required_checks(excerpt: Excerpt) -> Iterator[Fact]:
    """Yield the checks that a CI or settings file runs, so that removing one can be reported."""
    for span, line in excerpt.changed_lines():
        is_merged = "ruff" in excerpt.side.opposite_words and re.search("flake|isort|black", line)
        is_still_run = excerpt.side.already_has(f" {line.removeprefix('- ')}\n")
        for name in () if is_merged or is_still_run else _runs(excerpt, line):
            same = re.findall(r"[\w-]+", name)[-1]
            yield fact(excerpt, span, name, kind="ci/removed", identity=same, trace=line)
        for name in _entries(excerpt, span.start, _TURNS_ON):
            if excerpt.side.opposite(span.start) or not line.startswith("needs"):
                yield fact(excerpt, span, name, kind="ci", identity=name, trace=name)


def relaxations(excerpt: Excerpt) -> Iterator[Fact]:
    """Yield the exclusions, skip options and thresholds in a CI or linter settings file."""
    side = excerpt.side
    for span, line in excerpt.changed_lines():
        # Do not warn about a wholly new CI job: however lenient, it only adds checks.
        kind = "" if side.is_new_block(span.start) else "ci"
        left_out = _entries(excerpt, span.start, _TURNS_OFF) if _SETTINGS.search(side.path) else []
        # Excluding test files from RuboCop only relaxes style, so it gets no warning.
        if ".rubocop" in side.path:
            left_out = [x for x in left_out if not is_test(x)]
        names = [f"{x} is left out" for x in left_out if not OF_STYLE.match(x)]
        is_run = _runs(excerpt, line) or "addopts" in line or side.path.endswith(".rspec")
        if is_run or side.keeps(span.start, re.split("[|;]| -D", line)[0]):
            names += _RELAXATION.findall(line)
        names += _narrower_paths(line, side.opposite(span.start)) if is_run else []
        for name in names:
            yield fact(excerpt, span, name, kind=kind, identity=name, trace=line)
        for match in _LEVEL.finditer(line):
            above = excerpt.line(span.start - 1) if match["ceiling"] else ""
            if OF_STYLE.match(above) or OF_STYLE.search(match["rule"] or ""):
                continue
            name, value = match["floor"] or match["ceiling"] or match["rule"], match["word"]
            level = _LEVELS.get(value, 2) if value else float(match["number"])
            yield fact(
                excerpt,
                span,
                name,
                kind=kind if value in ("off", "allow") or (level and "retr" in name) else "",
                shown=value or match["number"],
                identity=(name, level),
                key=name,
                detail=-level if match["ceiling"] else level,
            )


def _narrower_paths(line: str, before: str) -> list[str]:
    """Return the paths in `line` that narrow the command `before`, as in `pytest tests/unit`."""
    paths, wider = set(_PATH.findall(line)), set(_PATH.findall(before))
    stems = tuple(f"{each.strip('/.') or '.'}/" for each in wider - paths)
    return [
        x for x in paths - wider if x.startswith(stems) or ("/" in x and line == f"{before} {x}")
    ]


def swapping(old: Fact, new: Fact) -> str | None:
    is_alike = _TESTER.search(new.name) or not _TESTER.search(old.name)
    return "" if old.kind == new.kind and is_alike else None


def lowering(old: Fact, new: Fact) -> str | None:
    return None if new.key is None else "ci" if new.detail < old.detail else ""


def _runs(excerpt: Excerpt, line: str) -> list[str]:
    is_run = _RUNS_CHECKS.search(excerpt.side.path) and not _NOT_A_RUN.search(line)
    return _CHECKER.findall(line) if is_run else []


def _entries(excerpt: Excerpt, number: int, keys: re.Pattern[str]) -> list[str]:
    """Return the list items on line `number` of a settings file, if their key matches `keys`."""
    entries = excerpt.code([number])
    is_listed = keys is _TURNS_OFF and excerpt.side.path.endswith("ignore")
    for above in range(number, number - _LIST_LINES, -1):
        code = excerpt.code([above])
        if match := _LIST.match(code):
            entries = match["rest"] if above == number else entries
            is_listed = bool(keys.fullmatch(match["key"]))
        if match or code.startswith(("[", "]")):
            break
    is_list = is_listed and not re.search(r"(?i)true|false|Warning|\{|\w+ \w+ \w", entries)
    return re.findall(r"[\w*][\w*./-]*", entries) if is_list else []
