"""Reads what CI and the settings of checkers demand, to find where they now demand less."""

import re
from collections.abc import Iterator

from reviewtool.leads.excerpts import Passage
from reviewtool.leads.facts import Fact, fact
from reviewtool.leads.lead import shortened

CI = (
    r"(?:^|/)(?:\.github/(?:workflows|actions)/|\.circleci/|\.buildkite/|\.?ci/|\.woodpecker"
    r"|\.gitlab-ci\b|Jenkinsfile|(?:\.travis|\.drone|\.?appveyor|azure-pipelines"
    r"|bitbucket-pipelines|cloudbuild|\.pre-commit-config)\.ya?ml$)"
)
_RUNS_CHECKS = re.compile(
    rf"{CI}|(?:^|/)(?:(?:Make|[Jj]ust|Rake)file|package\.json|tox\.ini|noxfile\.py|\.husky/[^/]+"
    r"|(?:scripts?|bin)/(?:test|lint|check|ci)[^/]*)$"
)
_SETTINGS = re.compile(
    r"(?:^|/)(?:[jt]sconfig[^/]*\.json|\.eslint[^/]*|biome\.jsonc?|\.nycrc[^/]*|\.?codecov\.ya?ml"
    r"|(?:eslint|next|jest|vitest|playwright)\.config\.\w+|\.?(?:mypy|pytest)\.ini|\.?ruff\.toml"
    r"|pyproject\.toml|setup\.cfg|\.flake8|\.coveragerc|\.?pylintrc|pyrightconfig\.json"
    r"|\.(?:rubocop|golangci|standard)[^/]*\.(?:ya?ml|toml)|\.simplecov|(?:spec|test)_helper\.rb"
    r"|\.rspec|tox\.ini|\.pre-commit-config\.yaml|conftest\.py|Cargo\.toml|pom\.xml|build\.gradle(?:\.kts)?)$"
)
_CHECKER = re.compile(
    r"(?<![\w.@-])(?:pytest|tox|nox|mypy|pyright|ruff|flake8|pylint|bandit"
    r"|jest|vitest|mocha|eslint|biome|tsc|rspec|rubocop|brakeman|golangci-lint(?:-action)?|staticcheck"
    r"|govulncheck|shellcheck|xo|ava|codeql-action/analyze|gradlew build|semgrep|gosec|trivy"
    r"|rake$|mvnw? .*\bpackage"
    r"|(?!cd |cp |mv |rm |mkdir |run\b)[a-z][\w.-]*(?: [^\s&|;]+){0,6}? "
    r"(?:[\w:-]*[:-])?"
    r"(?:tests?|nextest|lint|vet|clippy|check|typecheck|verify|spec|audit|coverage)\b[\w:-]*"
    r"|scripts?/(?:test|lint|check)\w*)(?![\w.=<>/:-])"
)
_TESTER = re.compile(
    r"test|spec|jest|mocha|ava|[tn]ox|rake|verify|package|build|cov|(?:make|w) check"
)
_NOT_A_RUN = re.compile(
    r"^(?:- )?(?:name|description|key|repo):|install|\b(?:add|get)\b"
    r"|setup-|echo |\": \"[\^~\d]|^[\w-]+:$"
)
# These make a run check less, or pass whatever it finds.
_EXCUSE = re.compile(
    r"\|\| *(?:true|:|echo|exit 0)|; *(?:true|exit 0)|-D[\w.]*(?:[sS]kip|[iI]gnore|test=)\w*|^-\w"
    r"|(?<![^\s\"])(?:-k |-m [\"']not |-x (?:test|check\w*)\b|grep -v|-A \w|--tag ~"
    r"|--?(?:deselect|ignore|skip|exclude|only|no-cov|fail-level"
    r"|testPath\w+|short|run(?= \w)|no-run|collect-only|reruns|retries|grep|lib|issues-exit-code"
    r"|audit-level=(?:high|critical))\b(?!-(?:scripts|engines)))"
)
_PATH = re.compile(r"(?<= )[\w.][\w./-]*")
# A floor that may be lowered, a ceiling that may be raised, and a rule's level.
_LEVEL = re.compile(
    r"\b(?:(?P<floor>fail[_-]under|minimum\w*|lines|branches|functions|statements|target|threshold)"
    r"|(?P<ceiling>[Mm]ax(?:-warnings|-complexity)?|retry|retries))[\"']?[ :=>]+"
    r"(?P<number>\d+(?:\.\d+)?)"
    r"|(?P<rule>[\w@/-]+)[\"']? ?[:=] ?\[?[\"']?"
    r"(?P<word>(?:error|forbid|deny|strict|warn|basic|off|allow)(?=[\"'])"
    r"|(?<=[\"']: )[012](?=[,\]]|$))"
)
_LEVELS = {"warn": 1, "basic": 1, "1": 1, "off": 0, "allow": 0, "0": 0}  # the rest are 2
_LIST = re.compile(r"[\"']?(?P<key>[\w*./-]+)[\"']? ?[:=](?P<rest>.*)")
_TURNS_OFF = re.compile(
    r"(?i)(?:(?!transform|watch|module)[\w-]*ignore\w*|disable\w*|(?:extend-)?exclude|omit|.*(?:\.py|\*))"
)
_TURNS_ON = re.compile(r"(?:extend-)?select|enable|needs|envlist|check|testpaths")
_OF_STYLE = re.compile(r"(?:[DNWIQ]\d|E[23]|UP\d|COM\d)\d\d")
_LIST_LINES = 60


def holds_checks(path: str) -> bool:
    return bool(_RUNS_CHECKS.search(path) or _SETTINGS.search(path))


def demands(passage: Passage) -> Iterator[Fact]:
    """What it is a lead to lose: a checker's run, or an entry in a list of what is on."""
    for span, line in passage.changed_lines():
        is_merged = "ruff" in passage.side.opposite_words and re.search("flake|isort|black", line)
        for name in () if is_merged else _runs(passage, line):
            same = re.findall(r"[\w-]+", name)[-1]
            yield fact(passage, span, shortened(name), kind="ci/removed", identity=same, trace=line)
        for name in _entries(passage, span.start, _TURNS_ON):
            if passage.side.opposite(span.start) or not line.startswith("needs"):
                yield fact(passage, span, name, kind="ci", identity=name, trace=name)


def excuses(passage: Passage) -> Iterator[Fact]:
    """What it is a lead to gain, or to lower."""
    side = passage.side
    for span, line in passage.changed_lines():
        # A job that is new demands more than there was, however lenient it is.
        kind = "" if side.is_new_block(span.start) else "ci"
        left_out = _entries(passage, span.start, _TURNS_OFF) if _SETTINGS.search(side.path) else []
        names = [f"{x} is left out" for x in left_out if not _OF_STYLE.match(x)]
        is_run = _runs(passage, line) or "addopts" in line or side.path.endswith(".rspec")
        if is_run or side.keeps(span.start, re.split("[|;]| -D", line)[0]):
            names += _EXCUSE.findall(line)
        names += _narrower_paths(line, side.opposite(span.start)) if is_run else []
        for name in names:
            yield fact(passage, span, name, kind=kind, identity=name, trace=line)
        for match in _LEVEL.finditer(line):
            name, value = match["floor"] or match["ceiling"] or match["rule"], match["word"]
            level = _LEVELS.get(value, 2) if value else float(match["number"])
            yield fact(
                passage,
                span,
                name,
                kind=kind if value in ("off", "allow") or (level and "retr" in name) else "",
                shown=value or match["number"],
                identity=(name, level),
                key=name,
                detail=-level if match["ceiling"] else level,
            )


def _narrower_paths(line: str, before: str) -> list[str]:
    """`pytest` or `pytest tests` became `pytest tests/unit`."""
    paths, wider = set(_PATH.findall(line)), set(_PATH.findall(before))
    stems = tuple(f"{each.strip('/.') or '.'}/" for each in wider - paths)
    return [
        x for x in paths - wider if x.startswith(stems) or ("/" in x and line == f"{before} {x}")
    ]


def swapping(old: Fact, new: Fact) -> str | None:
    """One checker put in the place of another, unless tests made way for a linter."""
    is_alike = _TESTER.search(new.name) or not _TESTER.search(old.name)
    return "" if old.kind == new.kind == "ci/removed" and is_alike else None


def lowering(old: Fact, new: Fact) -> str | None:
    return None if new.key is None else "ci" if new.detail < old.detail else ""


def _runs(passage: Passage, line: str) -> list[str]:
    is_run = _RUNS_CHECKS.search(passage.side.path) and not _NOT_A_RUN.search(line)
    return _CHECKER.findall(line) if is_run else []


def _entries(passage: Passage, number: int, keys: re.Pattern[str]) -> list[str]:
    """Those on this line, if it is in a list whose key is one of `keys`."""
    entries = passage.code([number])
    is_listed = keys is _TURNS_OFF and passage.side.path.endswith("ignore")
    for above in range(number, number - _LIST_LINES, -1):
        code = passage.code([above])
        if match := _LIST.match(code):
            entries = match["rest"] if above == number else entries
            is_listed = bool(keys.fullmatch(match["key"]))
        if match or code.startswith(("[", "]")):
            break
    is_list = is_listed and not re.search(r"(?i)true|false|\{|\w+ \w+ \w", entries)
    return re.findall(r"[\w*][\w*./-]*", entries) if is_list else []
