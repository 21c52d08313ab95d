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
    r"|conftest\.py|Cargo\.toml|pom\.xml|build\.gradle(?:\.kts)?)$"
)
_CHECKER = re.compile(
    r"(?<![\w.@-])(?:pytest|tox|nox|mypy|pyright|ruff|flake8|pylint|bandit"
    r"|jest|vitest|mocha|eslint|biome|tsc|rspec|rubocop|brakeman|golangci-lint(?:-action)?|staticcheck"
    r"|govulncheck|shellcheck"
    r"|rake$|mvnw? .*\bpackage"
    r"|(?!cd |cp |mv |rm |mkdir |run\b)[a-z][\w.-]*(?: [^\s&|;]+){0,6}? "
    r"(?:[\w:-]*[:-])?"
    r"(?:tests?|nextest|lint|vet|clippy|check|typecheck|verify|spec|audit|coverage)\b[\w:-]*"
    r"|scripts?/(?:test|lint|check)\w*)(?![\w.=<>/:-])"
)
_NOT_A_RUN = re.compile(
    r"^(?:- )?(?:name|description|key|repo):|install|\b(?:add|get)\b"
    r"|setup-|echo |\": \"[\^~\d]|^[\w-]+:$"
)
# These make a run check less, or pass whatever it finds.
_EXCUSE = re.compile(
    r"\|\| *(?:true|:|echo|exit 0)|; *(?:true|exit 0)|-Dmaven\.test\.\w+|-DskipTests|-x test|^-\w"
    r"|(?<![^\s\"])--?(?:deselect|ignore|skip|exclude|testPathIgnore\w+)\b(?!-(?:scripts|engines))"
    r"|-[km] [\"']not |--tag ~|--lib\b"
)
_PATH = re.compile(r"(?<= )[\w.][\w./-]*")
# A floor that may be lowered, a ceiling that may be raised, and a rule's level.
_LEVEL = re.compile(
    r"\b(?:(?P<floor>fail[_-]under|minimum\w*|lines|branches|functions|statements|target|threshold)"
    r"|(?P<ceiling>[Mm]ax(?:-warnings|-complexity)?|retries))[\"']?[ :=>]+(?P<number>\d+(?:\.\d+)?)"
    r"|(?P<rule>[\w@/-]+)[\"']? ?[:=] ?\[?[\"'](?P<word>error|forbid|deny|warn|off|allow)[\"']"
)
_LEVELS = {"error": 2, "forbid": 2, "deny": 2, "warn": 1, "off": 0, "allow": 0}
_LIST = re.compile(r"[\"']?(?P<key>[\w-]+)[\"']? ?[:=](?P<rest>.*)")
_TURNS_OFF = re.compile(r"(?i)(?:extend-|collect_|testPath)?(?:ignore\w*|disable\w*|exclude|omit)")
_TURNS_ON = re.compile(r"(?:extend-)?select|enable|needs|envlist|check")
_LIST_LINES = 60


def holds_checks(path: str) -> bool:
    return bool(_RUNS_CHECKS.search(path) or _SETTINGS.search(path))


def demands(passage: Passage) -> Iterator[Fact]:
    """What it is a lead to lose: a checker's run, or an entry in a list of what is on."""
    for span, line in passage.changed_lines():
        for name in _runs(passage, line):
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
        names = [f"{x} is left out" for x in _entries(passage, span.start, _TURNS_OFF)]
        names = names if _SETTINGS.search(side.path) else []
        is_run = _runs(passage, line) or "addopts" in line
        if is_run or side.keeps(span.start, re.split("[|;]| -D", line)[0]):
            names += _EXCUSE.findall(line)
        if is_run:  # `pytest tests` became `pytest tests/unit`
            wider = _PATH.findall(side.opposite(span.start))
            paths = set(_PATH.findall(line))
            names += [
                x for x in paths for y in set(wider) - paths if x.startswith(f"{y.strip('/')}/")
            ]
        for name in names:
            yield fact(passage, span, name, kind=kind, identity=name, trace=line)
        for match in _LEVEL.finditer(line):
            name, value = match["floor"] or match["ceiling"] or match["rule"], match["word"]
            level = _LEVELS[value] if value else float(match["number"])
            yield fact(
                passage,
                span,
                name,
                kind=kind if value and not level else "",
                shown=value or match["number"],
                identity=(name, level),
                key=name,
                detail=-level if match["ceiling"] else level,
            )


def swapping(old: Fact, new: Fact) -> str | None:
    """One checker put in the place of another."""
    return "" if old.kind == new.kind == "ci/removed" else None


def lowering(old: Fact, new: Fact) -> str | None:
    if new.key is None:
        return None
    return "ci" if new.detail < old.detail else ""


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
